"""Join two symbols that are the parts of one character."""

import tensorflow as tf

from glyphtf.graph import vectors
from glyphtf.graph.tables import KeyTable
from glyphtf.reading.steps.base import DROPPED, Changes, Knowledge, around, probability, supported


class Join:
    """Of two joins that want one symbol, the likelier gets it."""

    def __init__(self, knowledge: Knowledge):
        self._entries = KeyTable.of_places(knowledge.arrays.join_keys)

    def __call__(self, knowledge: Knowledge, symbols: tf.Tensor) -> Changes:
        wide = tf.cast(symbols, tf.int64)
        entries = self._entries.lookup(wide[:-1] * len(knowledge.arrays.characters) + wide[1:])
        at = vectors.positions_of(entries >= 0)
        entries = vectors.take(entries, at)
        joined = knowledge.look_up("join_symbols", entries)
        first, second = vectors.take(symbols, at), vectors.take(symbols, at + 1)
        left, right = around(symbols, at, width=2)

        def boost(before: tf.Tensor, after: tf.Tensor) -> tf.Tensor:
            # One below 1 only says that the neighbours may join too.
            return tf.maximum(knowledge.boost(before, after), 1)

        apart = boost(left, first) * boost(second, right)
        together = boost(left, joined) * boost(joined, right)
        odds = knowledge.look_up("join_odds", entries) * together / apart
        odds = supported(knowledge, symbols, at, odds, knowledge.settings.lone_join_prior)

        rival_before, rival_after = around(vectors.spread(odds, at, tf.size(symbols)), at)
        wins = (odds > tf.maximum(rival_before, 1)) & (odds >= rival_after)
        at, joined, sure = vectors.select(wins, at, joined, probability(odds))
        dropped = tf.fill(tf.shape(at), DROPPED)
        return Changes(
            at=tf.concat([at, at + 1], 0),
            symbols=tf.concat([joined, dropped], 0),
            probabilities=tf.concat([sure, sure], 0),
        )
