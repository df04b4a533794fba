"""From normalised texts to one sequence of what they were meant to say."""

from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np
import tensorflow as tf

from glyphtf.graph import vectors
from glyphtf.graph.branches import when
from glyphtf.graph.tables import constant
from glyphtf.reading import latin_words, scripts
from glyphtf.reading.reader import AS_TYPED, Reader, Reading
from glyphtf.reading.scripts import MARK
from glyphtf.reading.substitutions import Phrases, Substituter
from glyphtf.reading.tables import Tables
from glyphtf.reading.variants import CODE_POINT_LIMIT
from glyphtf.storage.arrays import Arrays, prefixed, under

_WHITE_SPACE = "\t\n\v\f\r\x1c\x1d\x1e\x1f \x85\u1680\u2028\u2029\u2800"  # as normalising leaves it
# A character is kept if its rule is above the times that it repeats the one before, 0 or 1.
_NEVER, _ONCE, _ALWAYS = range(3)


class ReadTexts(NamedTuple):
    """A batch's texts end to end, each after a `MARK`."""

    points: tf.Tensor
    rows: tf.Tensor
    """Each position's text."""
    certainty: tf.Tensor
    """For each position, the probability that it is what was meant."""
    disguise: tf.Tensor
    """For each text, the share of it that was read as something else."""


class Trace(NamedTuple):
    """What each stage did, for following a position back to what was typed."""

    kept: tf.Tensor
    """The positions, among the marked texts, that are not padding."""
    substituted: tf.Tensor
    """The code points that the reader is given."""
    splits: tf.Tensor
    """Where in `substituted` each kept position's characters begin."""
    replaced: tf.Tensor
    """The kept positions that hold a foreign letter, or part of a phrase that the user gave."""
    reading: Reading


def padding_rule() -> np.ndarray:
    """By code point: white space is never kept, and a repeated mark only once."""
    rule = np.full(CODE_POINT_LIMIT, _ALWAYS, "int8")
    rule[scripts.marks()] = _ONCE
    rule[list(map(ord, _WHITE_SPACE))] = _NEVER
    return rule


class Pipeline:
    """Drops padding, makes the user's substitutions, and reads disguises. Each part is optional."""

    def __init__(
        self,
        padding: np.ndarray | None = None,
        phrases: Phrases | None = None,
        tables: Tables | None = None,
    ):
        self.padding, self.phrases, self.tables = padding, phrases, tables

    @staticmethod
    def from_arrays(arrays: Mapping[str, np.ndarray]) -> "Pipeline":
        phrases, tables = under("phrases", arrays), under("reader", arrays)
        return Pipeline(
            arrays.get("padding"),
            Phrases(**phrases) if phrases else None,
            Tables(**tables) if tables else None,
        )

    def to_arrays(self) -> Arrays:
        arrays = {} if self.padding is None else {"padding": self.padding}
        for name, part in ("phrases", self.phrases), ("reader", self.tables):
            arrays |= prefixed(name, part._asdict()) if part else {}
        return arrays

    def __call__(self, texts: tf.RaggedTensor) -> ReadTexts:
        trace = self.trace(texts)
        points, reading = trace.substituted, trace.reading
        rows = vectors.running_count(tf.equal(points, MARK)) - 1
        count = tf.size(texts.row_splits) - 1
        as_typed = ReadTexts(
            points, rows, certainty=tf.ones_like(points, tf.float32), disguise=tf.zeros([count])
        )
        if not (self.tables or self.phrases):
            return as_typed
        replaced = trace.replaced
        if self.phrases:
            # Each replaced character counts as a change, at the last one that stands in its place.
            replaced = vectors.take(trace.splits, replaced + 1) - 1
        has_changes = tf.size(replaced) + tf.size(reading.at) > 0
        return ReadTexts(*when(has_changes, _as_read, [*as_typed, replaced, *reading], [*as_typed]))

    def truncated(self, texts: tf.RaggedTensor, length: int) -> tf.RaggedTensor:
        """The first `length` characters of each text. Dropped white space does not count."""
        if self.padding is not None:
            rule = vectors.take(self._padding, tf.minimum(texts.flat_values, MARK - 1))
            is_kept = tf.cast(rule, tf.int32) > _NEVER
            texts = vectors.ragged(*vectors.filtered(is_kept, texts.flat_values, texts.row_splits))
        return vectors.truncated(texts, length)

    def trace(self, texts: tf.RaggedTensor) -> Trace:
        points = _marked(texts)
        if self.padding is None:
            kept = tf.range(tf.size(points))
        else:
            repeats = tf.cast(tf.equal(points, vectors.previous(points)), tf.int32)
            allowed = tf.cast(vectors.take(self._padding, points), tf.int32)
            kept = vectors.positions_of(allowed > repeats)
            points = vectors.take(points, kept)
        points, splits, replaced = self._replace(points, kept)
        reading = self._reader(points) if self.tables else Reading.nothing()
        return Trace(kept, points, splits, replaced, reading)

    def _replace(self, points: tf.Tensor, kept: tf.Tensor) -> tuple[tf.Tensor, ...]:
        """Make the changes that need no guess. Returns three of the columns of a `Trace`."""
        foreign = letters = tf.zeros([0], tf.int32)
        if self.tables:
            foreign, letters = latin_words.read(self._foreign_letters, points, kept)
        if not self.phrases:
            points = vectors.replaced(points, foreign, letters) if self.tables else points
            return points, tf.range(tf.size(points) + 1), foreign
        points, splits, is_in_phrase = self._substituter(points)
        foreign, letters = vectors.select(~vectors.take(is_in_phrase, foreign), foreign, letters)
        points = vectors.replaced(points, vectors.take(splits, foreign), letters)
        return points, splits, tf.concat([vectors.positions_of(is_in_phrase), foreign], 0)

    @cached_property
    def _padding(self) -> tf.Tensor:
        return constant(self.padding)

    @cached_property
    def _foreign_letters(self) -> tf.Tensor:
        assert self.tables
        return constant(self.tables.foreign_letters)

    @cached_property
    def _substituter(self) -> Substituter:
        assert self.phrases
        return Substituter(self.phrases)

    @cached_property
    def _reader(self) -> Reader:
        assert self.tables
        return Reader(self.tables)


def _marked(texts: tf.RaggedTensor) -> tf.Tensor:
    # Each text takes one place more, the one before it, which its mark then fills.
    places, splits = vectors.ranges(texts.row_splits[:-1], texts.row_splits[1:] + 1)
    points = vectors.take(tf.pad(tf.minimum(texts.flat_values, MARK - 1), [[1, 0]]), places)
    starts = splits[:-1]
    return vectors.replaced(points, starts, tf.fill(tf.shape(starts), MARK))


def _as_read(
    points: tf.Tensor,
    rows: tf.Tensor,
    certainty: tf.Tensor,
    disguise: tf.Tensor,
    replaced: tf.Tensor,
    *reading: tf.Tensor,
) -> list[tf.Tensor]:
    """The columns of `ReadTexts`, with the changes of a `Reading` made and counted."""
    at, meant, probabilities = reading
    count = tf.size(disguise)
    changed, meant = vectors.select(meant > AS_TYPED, at, meant)
    lengths = vectors.counts_of(rows, count) - 1  # without the mark
    changes = vectors.counts_of(vectors.take(rows, tf.concat([changed, replaced], 0)), count)
    disguise = tf.minimum(changes / tf.maximum(lengths, 1), 1)
    points = vectors.replaced(points, changed, meant)
    certainty = vectors.replaced(certainty, at, probabilities)
    is_kept = points > 0
    return [*vectors.select(is_kept, points, rows, certainty), disguise]
