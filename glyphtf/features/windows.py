"""Windows over each text, as Aoki et al. read documents."""

from typing import Any

import keras
import tensorflow as tf

from glyphtf.features.base import Features


@keras.saving.register_keras_serializable("glyphtf")
class Windows(Features):
    """One random window of each text in training, and every window at stride 1 otherwise.

    Gives `WindowCNN`'s `points`, `starts` and `counts`, and `unique`, the batch's characters.

    Args:
        window: The characters in a window. A shorter text is padded.
        limit: Read only this many characters of a text.
    """

    flat_inputs = ("points", "starts", "unique")

    def __init__(self, window: int, limit: int | None = None, **kwargs: Any):
        super().__init__(**kwargs)
        self.window = window
        self.limit = limit

    @property
    def max_length(self) -> int | None:
        return self.limit

    def encode(self, points: tf.RaggedTensor, training: bool = False) -> dict[str, tf.Tensor]:
        begins = tf.cast(points.row_starts(), "int32")
        lengths = tf.cast(points.row_lengths(), "int32")
        if self.limit is not None:
            lengths = tf.minimum(lengths, self.limit)
        if training:
            draws = tf.random.uniform(tf.shape(lengths), maxval=tf.int32.max, dtype="int32")
            begins += draws % (tf.maximum(lengths - self.window, 0) + 1)
            lengths = tf.minimum(lengths, self.window)
        sizes = tf.maximum(lengths, self.window)
        places = tf.ragged.range(begins, begins + sizes).flat_values
        is_text = places < tf.repeat(begins + lengths, sizes)
        padded = tf.gather(tf.pad(points.flat_values, [[1, 0]]), tf.where(is_text, places + 1, 0))
        firsts, counts = tf.cumsum(sizes, exclusive=True), sizes - self.window + 1
        return {
            "points": padded,
            "starts": tf.ragged.range(firsts, firsts + counts).flat_values,
            "counts": counts,
            "unique": tf.unique(padded).y,
        }

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "window": self.window, "limit": self.limit}
