"""Character vectors that are looked up instead of computed, in prediction and in exports."""

from typing import Any

import keras
import numpy as np
from keras import ops

ROUND = 16
"""oneDNN compiles, and keeps, a kernel for each batch size, so counts are rounded up to this."""


class TabulatedCharacters(keras.layers.Layer):
    """Takes a `PerCharacter`'s place: one gather from code point to row, and one to its vector.

    No saved model holds it, and it runs on TensorFlow alone, whose `gather` is one node of a graph
    where `ops.take` is four.

    Args:
        code_points: The characters that have a vector of their own, in order.
        vectors: A row for each of them, and a last one for all other characters.
        expand: As for `PerCharacter`.
    """

    def __init__(self, code_points: np.ndarray, vectors: Any, expand: bool, name: str):
        super().__init__(name=name, dtype="float32")
        self.expand = expand
        self.index = np.full(code_points[-1] + 2, len(code_points), "int32")
        self.index[code_points] = np.arange(len(code_points))
        self.vectors = self.add_weight(vectors.shape, "zeros", trainable=False, name="vectors")
        self.vectors.assign(vectors)
        self.built = True

    def call(self, points: Any, distinct: Any = None, training: bool = False) -> Any:
        import tensorflow as tf

        if self.expand:
            return self.look_up(points)
        # Finding them anew also gives each position's row, without a search in `distinct`.
        distinct, rows = tf.unique(tf.reshape(points, [-1]))
        distinct = tf.pad(distinct, [[0, ROUND - tf.size(distinct) % ROUND]])
        return self.look_up(distinct), tf.where(points == 0, -1, tf.reshape(rows, tf.shape(points)))

    def look_up(self, points: Any) -> Any:
        import tensorflow as tf

        return tf.gather(self.vectors.value, self.rows_of(points))

    def rows_of(self, points: Any) -> Any:
        import tensorflow as tf

        return tf.gather(self.index, tf.minimum(points, len(self.index) - 1))

    def compute_mask(self, points: Any, previous_mask: Any = None) -> Any:
        return ops.not_equal(points, 0) if self.expand else None

    def compute_output_spec(self, points: Any, distinct: Any = None, training: bool = False) -> Any:
        row_shape = self.vectors.shape[1:]
        if self.expand:
            return keras.KerasTensor((*points.shape, *row_shape))
        return keras.KerasTensor((None, *row_shape)), keras.KerasTensor(points.shape, "int32")
