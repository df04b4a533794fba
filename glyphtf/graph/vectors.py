"""Texts of different lengths as flat vectors, so that one long text costs the others nothing."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
import tensorflow as tf

from glyphtf.graph.branches import FOR_ONNX, when


def ragged(values: tf.Tensor, splits: tf.Tensor) -> tf.RaggedTensor:
    return tf.RaggedTensor.from_row_splits(values, splits, validate=False)


def take(table: tf.Tensor, at: tf.Tensor) -> tf.Tensor:
    """`table[at]`. For single numbers TensorFlow's `gather_nd` takes half the time of `gather`."""
    if len(table.shape) > 1 or FOR_ONNX.get():
        return tf.gather(table, at)
    return tf.gather_nd(table, tf.expand_dims(at, -1))


def paired(first: tf.Tensor, second: tf.Tensor) -> tf.Tensor:
    """Two int32 vectors without negative numbers, as the columns of a matrix."""
    if FOR_ONNX.get():
        return tf.stack([first, second], axis=1)
    # As the halves of one number, which takes a quarter of the time of `tf.stack`.
    return tf.bitcast(tf.cast(first, tf.int64) + tf.cast(second, tf.int64) * 2**32, tf.int32)


def ranges(starts: tf.Tensor, limits: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """Every `range(start, limit)` end to end, and where each begins, followed by the total."""
    found = tf.raw_ops.RaggedRange(starts=starts, limits=limits, deltas=1, Tsplits=tf.int32)
    return found.rt_dense_values, found.rt_nested_splits


def truncated(texts: tf.RaggedTensor, length: int) -> tf.RaggedTensor:
    """The first `length` values of each row."""

    def cut(values: tf.Tensor, splits: tf.Tensor) -> list[tf.Tensor]:
        kept, kept_splits = ranges(splits[:-1], tf.minimum(splits[1:], splits[:-1] + length))
        return [take(values, kept), kept_splits]

    whole = [texts.flat_values, texts.row_splits]
    return ragged(*when(tf.size(texts.flat_values) > length, cut, whole, whole))


def positions_of(chosen: tf.Tensor) -> tf.Tensor:
    """Where a boolean vector is true, as int32."""
    return tf.cast(tf.reshape(tf.where(chosen), [-1]), tf.int32)


def select(chosen: tf.Tensor, *vectors: tf.Tensor) -> list[tf.Tensor]:
    """`tf.boolean_mask` for several vectors, in fewer operations."""
    at = tf.reshape(tf.where(chosen), [-1])
    return [take(vector, at) for vector in vectors]


def filtered(chosen: tf.Tensor, values: tf.Tensor, splits: tf.Tensor) -> list[tf.Tensor]:
    """The chosen values of some rows, and where each row then begins."""
    chosen_before = tf.pad(running_count(chosen), [[1, 0]])
    return [*select(chosen, values), take(chosen_before, splits)]


def spread(values: tf.Tensor, at: tf.Tensor, size: tf.Tensor) -> tf.Tensor:
    """A vector of `size` zeros, with each value added at its position."""
    return tf.math.unsorted_segment_sum(values, at, size)


def replaced(vector: tf.Tensor, at: tf.Tensor, values: tf.Tensor) -> tf.Tensor:
    """`vector[at] = values`, for distinct positions."""
    return tf.tensor_scatter_nd_update(vector, tf.expand_dims(at, 1), values)


def previous(vector: tf.Tensor, first: Any = 0) -> tf.Tensor:
    """Each position's left neighbour."""
    return tf.concat([tf.constant([first], vector.dtype), vector], 0)[:-1]


def following(vector: tf.Tensor, last: Any = 0) -> tf.Tensor:
    """Each position's right neighbour."""
    return tf.concat([vector, tf.constant([last], vector.dtype)], 0)[1:]


def running_count(flags: tf.Tensor) -> tf.Tensor:
    """How many of the flags are true up to and including each position."""
    return tf.cumsum(tf.cast(flags, tf.int32))


def at_greatest(scores: tf.Tensor, values: tf.Tensor) -> tf.Tensor:
    """Along axis 0, the value whose score is greatest. No value may be negative."""
    return tf.reduce_max(tf.where(scores >= tf.reduce_max(scores, axis=0), values, 0), axis=0)


def counts_of(rows: tf.Tensor, count: tf.Tensor) -> tf.Tensor:
    """How often each number below `count` occurs, as float32."""
    return spread(tf.ones_like(rows, tf.float32), rows, count)


def in_parts(texts: tf.RaggedTensor, size: int) -> Iterator[tuple[int, tf.RaggedTensor]]:
    """Runs of rows with about `size` values, each with its first row's number. Eager only."""
    splits = texts.row_splits.numpy()
    starts = np.unique(np.searchsorted(splits[:-1], np.arange(0, splits[-1] + 1, size)))
    for start, stop in pairwise(np.unique([*starts, len(splits) - 1]).tolist()):
        own = splits[start : stop + 1]
        yield start, ragged(texts.flat_values[own[0] : own[-1]], tf.constant(own - own[0]))
