"""What the steps share."""

from typing import NamedTuple

import tensorflow as tf

from glyphtf.graph import vectors
from glyphtf.graph.tables import constant
from glyphtf.reading.alphabet import BOUNDARY
from glyphtf.reading.pair_table import PairTable
from glyphtf.reading.tables import Settings, Tables

DROPPED = -1
# Windows multiply their values by this, and add them up as whole numbers. A small one would turn a
# difference in a float's last digit, which follows the batch, into a difference in the answer.
_FIXED_POINT = 2**20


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
        self.boost = PairTable(tables.pair_slots)
        self._tensors: dict[str, tf.Tensor] = {}

    def look_up(self, name: str, rows: tf.Tensor) -> tf.Tensor:
        """Rows of one of the tables."""
        return vectors.take(self.table(name), rows)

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
    return vectors.take(padded, at), vectors.take(padded, at + (width + 1))


class Windows:
    """Sums of a number for each symbol, over windows that stop at boundaries."""

    def __init__(self, symbols: tf.Tensor, values: tf.Tensor, at: tf.Tensor):
        is_boundary = symbols <= BOUNDARY
        edges = tf.concat([vectors.positions_of(is_boundary), [tf.size(symbols)]], 0)
        # The first symbol is a boundary, so every position has one at or before it.
        stretches = vectors.take(vectors.running_count(is_boundary), at)
        self._at = at
        self._first, self._last = vectors.take(edges, stretches - 1), vectors.take(edges, stretches)
        # In whole numbers, so that rounding cannot depend on the texts before this one.
        self._totals = tf.cumsum(tf.pad(tf.cast(values * _FIXED_POINT, tf.int64), [[1, 0]]))

    def bounds(self, reach: float) -> tuple[tf.Tensor, tf.Tensor]:
        """Where each window starts and stops."""
        starts = tf.maximum(self._at - int(reach), self._first)
        stops = tf.minimum(self._at + int(reach + 1), self._last)
        return starts, stops

    def sums(self, reach: float) -> tf.Tensor:
        starts, stops = self.bounds(reach)
        sums = vectors.take(self._totals, stops) - vectors.take(self._totals, starts)
        return tf.cast(sums, tf.float32) / _FIXED_POINT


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
    windows = Windows(symbols, vectors.spread(votes, at, tf.size(symbols)), at)
    support = windows.sums(settings.support_reach) - votes  # none speaks for itself
    prior = lone_prior + settings.support_gain * support * support
    return odds * tf.minimum(prior, settings.most_prior)
