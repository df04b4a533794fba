"""Join two symbols that are the parts of one character."""

import numpy as np
import tensorflow as tf

from glyphtf.graph import vectors
from glyphtf.graph.tables import KeyTable
from glyphtf.reading.steps.base import (
    DROPPED,
    Changes,
    Knowledge,
    around,
    probability,
    spread,
    supported,
)


class Join:
    """Of two joins that want one symbol, the likelier gets it."""

    def __init__(self, knowledge: Knowledge):
        keys = knowledge.arrays.join_keys.astype("int64")
        self._entries = KeyTable(keys, np.arange(len(keys), dtype="int32"), default=-1)

    def __call__(self, knowledge: Knowledge, symbols: tf.Tensor) -> Changes:
        wide = tf.cast(symbols, tf.int64)
        entries = self._entries.lookup(wide[:-1] * len(knowledge.arrays.characters) + wide[1:])
        at = vectors.positions_of(entries >= 0)
        entries = tf.gather(entries, at)
        joined = knowledge.look_up("join_symbols", entries)
        first, second = tf.gather(symbols, at), tf.gather(symbols, at + 1)
        left, right = around(symbols, at, width=2)
        # A boost below 1 only says that the neighbours may join too.
        apart = tf.maximum(knowledge.boost(left, first), 1) * tf.maximum(
            knowledge.boost(second, right), 1
        )
        together = tf.maximum(knowledge.boost(left, joined), 1) * tf.maximum(
            knowledge.boost(joined, right), 1
        )
        odds = knowledge.look_up("join_odds", entries) * together / apart
        odds = supported(knowledge, symbols, at, odds, knowledge.settings.lone_join_prior)

        rival_before, rival_after = around(spread(odds, at, symbols), at)
        wins = (odds > tf.maximum(rival_before, 1)) & (odds >= rival_after)
        at, joined, sure = vectors.select(wins, at, joined, probability(odds))
        dropped = tf.fill(tf.shape(at), DROPPED)
        return Changes(
            *(tf.concat(pair, 0) for pair in ([at, at + 1], [joined, dropped], [sure, sure]))
        )
