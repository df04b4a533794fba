"""A `PerCharacter` for small encoders, where finding distinct characters is most of the cost."""

from typing import Any

import keras
import numpy as np
from keras import ops

from glyphtf.layers.per_character import PerCharacter


@keras.saving.register_keras_serializable("glyphtf")
class IndexedCharacters(PerCharacter):
    """In prediction, two array look-ups a position, without sorting or searching."""

    def around(self, table: keras.layers.Layer) -> keras.layers.Layer:
        return table

    def tabulated(self) -> Any:
        index = self.row_index()
        return _Lookup(index, self.encode([*self.code_points, len(index) - 1]), self.name)


class _Lookup(keras.layers.Layer):
    def __init__(self, index: np.ndarray, vectors: np.ndarray, name: str):
        super().__init__(name=name, dtype="float32")
        self.index = index
        self.vectors = self.add_weight(vectors.shape, "zeros", trainable=False, name="vectors")
        self.vectors.assign(vectors)

    def call(self, points: Any) -> Any:
        import tensorflow as tf  # only exports hold this layer, and `ops.take` adds three nodes

        rows = tf.gather(self.index, tf.minimum(points, len(self.index) - 1))
        return tf.gather(self.vectors.value, rows)

    def compute_mask(self, points: Any, previous_mask: Any = None) -> Any:
        return ops.not_equal(points, 0)
