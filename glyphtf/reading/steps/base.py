"""What the steps share."""

from typing import NamedTuple

import tensorflow as tf

from glyphtf.graph import vectors
from glyphtf.graph.tables import constant
from glyphtf.reading.alphabet import BOUNDARY
from glyphtf.reading.pair_table import PackedPairs, PairTable
from glyphtf.reading.tables import Settings, Tables

DROPPED = -1


class Changes(NamedTuple):
    """What a step reads otherwise: at distinct positions, new symbols or `DROPPED`."""

    at: tf.Tensor
    symbols: tf.Tensor
    probabilities: tf.Tensor


class Knowledge:
    """A reader's `Tables` in the graph."""

    def __init__(self, tables: Tables):
        self.arrays = tables
        self.settings = Settings(*tables.settings.tolist())
        self.boost = PairTable(
            PackedPairs(tables.pair_offsets, tables.pair_owners, tables.pair_slots)
        )
        self._tensors: dict[str, tf.Tensor] = {}

    def look_up(self, name: str, rows: tf.Tensor) -> tf.Tensor:
        """Rows of one of the tables."""
        return tf.gather(self.table(name), rows)

    def table(self, name: str) -> tf.Tensor:
        if name not in self._tensors:
            self._tensors[name] = constant(getattr(self.arrays, name))
        return self._tensors[name]

    def fit(self, left: tf.Tensor, symbols: tf.Tensor, right: tf.Tensor) -> tf.Tensor:
        """How much the language favours these symbols between those two."""
        return self.boost(left, symbols) * self.boost(symbols, right)


def around(symbols: tf.Tensor, at: tf.Tensor, width: int = 1) -> tuple[tf.Tensor, tf.Tensor]:
    """The symbols just before and just after the `width` that start at each position."""
    padded = tf.pad(symbols, [[1, max(width, 1)]], constant_values=BOUNDARY)
    return tf.gather(padded, at), tf.gather(padded, at + (width + 1))


def windows(symbols: tf.Tensor, at: tf.Tensor, reach: float) -> tf.Tensor:
    """[2 · reach + 1, len(at)]: the positions around each, with 0 for any past a boundary.

    Position 0 is itself a boundary, so nothing is ever found there.
    """
    stretches = tf.pad(vectors.running_count(symbols <= BOUNDARY), [[0, int(reach)]])
    offsets = tf.constant([[offset] for offset in range(-int(reach), int(reach) + 1)])
    positions = tf.maximum(at + offsets, 0)
    return tf.where(
        tf.equal(tf.gather(stretches, positions), tf.gather(stretches, at)), positions, 0
    )


def spread(values: tf.Tensor, at: tf.Tensor, like: tf.Tensor) -> tf.Tensor:
    """A vector as long as `like` with `values` added at their positions, and zeros elsewhere."""
    return tf.math.unsorted_segment_sum(values, at, tf.size(like))


def probability(odds: tf.Tensor) -> tf.Tensor:
    return odds / (1 + odds)


def supported(
    knowledge: Knowledge,
    symbols: tf.Tensor,
    at: tf.Tensor,
    odds: tf.Tensor,
    lone_prior: float,
    witnesses: tf.Tensor | None = None,
) -> tf.Tensor:
    """Multiply each disguise's odds by a prior that grows with the others of its kind nearby.

    Args:
        witnesses: Which of them speak for their neighbours, as 0 or 1. By default, all.
    """
    settings = knowledge.settings
    votes = probability(settings.support_prior * odds)
    votes = votes if witnesses is None else votes * witnesses
    nearby = tf.gather(spread(votes, at, symbols), windows(symbols, at, settings.support_reach))
    support = tf.reduce_sum(nearby, axis=0) - votes
    return odds * tf.minimum(lone_prior + settings.support_gain * support * support, settings.most_prior)
