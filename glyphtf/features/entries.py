"""A batch's n-grams as a flat list of weighted entries, and what is made from such a list."""

from typing import NamedTuple

import tensorflow as tf

from glyphtf.graph import vectors

_ROW_STEP = 2**40  # above any id, and any pair of characters


class Entries(NamedTuple):
    ids: tf.Tensor
    weights: tf.Tensor
    rows: tf.Tensor


def repeats(keys: tf.Tensor, rows: tf.Tensor) -> tf.Tensor:
    """How often each position's key occurs in its own text."""
    _, groups, counts = tf.unique_with_counts(_within_texts(keys, rows))
    return vectors.take(tf.cast(counts, tf.float32), groups)


def merged(entries: Entries) -> Entries:
    """Without unknown n-grams, and with one entry for each n-gram of a text."""
    ids, weights, rows = vectors.select(entries.ids > 0, *entries)
    distinct, groups, _ = tf.unique_with_counts(_within_texts(ids, rows))
    rows = distinct // _ROW_STEP
    weights = tf.math.unsorted_segment_sum(weights, groups, tf.size(distinct))
    return Entries(tf.cast(distinct - rows * _ROW_STEP, tf.int32), weights, tf.cast(rows, tf.int32))


def summed(entries: Entries, codes: tf.Tensor, scales: tf.Tensor, count: tf.Tensor) -> tf.Tensor:
    """For each of `count` texts, the weighted sum of its entries' rows of a quantised table."""
    ids, weights, rows = merged(entries)
    rows_of_table = tf.cast(vectors.take(codes, ids), tf.float32)
    weighted = rows_of_table * tf.expand_dims(weights * vectors.take(scales, ids), 1)
    return tf.math.unsorted_segment_sum(weighted, rows, count)


def by_label(entries: Entries, starts: tf.Tensor, labels: tf.Tensor, label_count: int) -> Entries:
    """An entry for each label that each n-gram has a weight for.

    Its id is that weight's place, and its row is text · `label_count` + label.

    Args:
        starts: By id, where its labels begin in `labels`; then the end.
    """
    ids, weights, rows = merged(entries)
    places, splits = vectors.ranges(vectors.take(starts, ids), vectors.take(starts, ids + 1))
    # The entry that each place came from is the number of ranges that have ended by then.
    endings = vectors.counts_of(splits[1:], tf.size(places) + 1)
    sources = tf.cumsum(tf.cast(endings, tf.int32))[:-1]
    slots = vectors.take(rows * label_count, sources) + tf.cast(
        vectors.take(labels, places), tf.int32
    )
    return Entries(places, vectors.take(weights, sources), slots)


def _within_texts(keys: tf.Tensor, rows: tf.Tensor) -> tf.Tensor:
    return tf.cast(keys, tf.int64) + tf.cast(rows, tf.int64) * _ROW_STEP
