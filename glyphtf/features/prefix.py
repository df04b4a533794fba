"""The first characters of each text, as Liu et al. read titles."""

from typing import Any

import keras
import tensorflow as tf

from glyphtf.features.base import Features


@keras.saving.register_keras_serializable("glyphtf")
class Prefix(Features):
    """`points`, each text cut or padded to `length`, and `unique`, the batch's characters."""

    flat_inputs = ("unique",)

    def __init__(self, length: int, **kwargs: Any):
        super().__init__(**kwargs)
        self.length = length

    @property
    def max_length(self) -> int:
        return self.length

    def encode(self, points: tf.RaggedTensor, training: bool = False) -> dict[str, tf.Tensor]:
        # ONNX's form of `to_tensor` divides by zero when every text is empty.
        bounds = tf.expand_dims(tf.cast(points.row_splits, tf.int32), 1)
        places = bounds[:-1] + tf.range(self.length)
        padded = tf.gather(tf.pad(points.flat_values, [[0, self.length]]), places)
        padded = tf.ensure_shape(tf.where(places < bounds[1:], padded, 0), [None, self.length])
        unique = tf.unique(tf.reshape(padded, [-1])).y
        # The CPU's convolutions are compiled, and kept in memory, for each batch size they meet.
        return {"points": padded, "unique": tf.pad(unique, [[0, -tf.size(unique) % 16]])}

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "length": self.length}
