"""What every architecture's features have in common."""

from typing import Any, ClassVar

import keras
import numpy as np
import tensorflow as tf

from glyphtf.reading.pipeline import Pipeline

Inputs = dict[str, tf.Tensor]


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

    def encode(self, points: tf.RaggedTensor, training: bool = False) -> Inputs:
        raise NotImplementedError

    def encode_with_disguise(self, points: tf.RaggedTensor) -> tuple[Inputs, tf.Tensor]:
        """Also the share of each text that was read as something else."""
        return self.encode(points), tf.zeros_like(points.row_splits[1:], tf.float32)

    @property
    def pipeline(self) -> Pipeline:
        """What reads a text's disguises. This one takes it as typed."""
        return Pipeline()

    def glyphs(self) -> tuple[np.ndarray, np.ndarray] | None:
        """Code points and their glyphs' vectors, if the features read by shape."""
        return None

    def copy_from(self, other: "Features") -> None:
        """Take over what a config does not hold."""

    def phrases(self) -> dict[str, float]:
        """How often the training texts held each of some short strings, if that is known."""
        return {}

    @property
    def max_length(self) -> int | None:
        """How many characters of a text are read, if not all."""
        return None
