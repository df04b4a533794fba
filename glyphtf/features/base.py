"""What every architecture's features have in common."""

from typing import Any, ClassVar

import keras
import tensorflow as tf


class Features(keras.layers.Layer):
    """Turns a batch of code points into a network's inputs, in `tf.data` and in the export.

    It is a layer so that it is saved with the model, but it stays outside the model's `call`.
    """

    flat_inputs: ClassVar[tuple[str, ...]] = ()
    """The inputs that do not have a row per text. Zeros added along axis 0 must change nothing."""
    runs_in_pieces: ClassVar[bool] = False
    """Whether prediction gains from cutting a batch up, as its operations use one core each."""

    def __init__(self, **kwargs: Any):
        super().__init__(**{**kwargs, "dtype": "float32"})
        self.built = True

    def encode(self, points: tf.RaggedTensor, training: bool = False) -> dict[str, tf.Tensor]:
        raise NotImplementedError

    def resources(self) -> list[Any]:
        """Hash tables and the like, which an export must track."""
        return []

    def phrases(self) -> dict[str, float]:
        """How often the training texts held each of some short strings, if that is known."""
        return {}

    @property
    def max_length(self) -> int | None:
        """How many characters of a text are read, if not all."""
        return None
