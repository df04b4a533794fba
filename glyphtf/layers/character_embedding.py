"""A learned vector for each character of a vocabulary."""

from collections.abc import Sequence
from typing import Any

import keras
import numpy as np
from keras import ops

from glyphtf.layers.character_table import find_rows


@keras.saving.register_keras_serializable("glyphtf")
class CharacterEmbedding(keras.layers.Layer):
    """Embed code points: int32 [...] -> [..., units]. All unknown characters share one vector.

    Args:
        code_points: The vocabulary.
        units: The width of a vector.
    """

    def __init__(self, code_points: Sequence[int], units: int = 128, **kwargs: Any):
        super().__init__(**kwargs)
        self.code_points = np.unique(np.asarray(code_points, "int32"))
        self.units = units
        # As in Liu et al.'s code. Keras's ±0.05 is two points worse on Korean validation titles.
        normal = keras.initializers.RandomNormal(stddev=1)
        shape = (len(self.code_points) + 1, units)
        self.embeddings = self.add_weight(shape, normal, name="embeddings")
        self.built = True

    def call(self, points: Any) -> Any:
        return ops.take(self.embeddings, find_rows(self.code_points, points), axis=0)

    def compute_mask(self, points: Any, previous_mask: Any = None) -> Any:
        return ops.not_equal(points, 0)

    def compute_output_shape(self, input_shape: tuple[int | None, ...]) -> tuple[int | None, ...]:
        return (*input_shape, self.units)

    def get_config(self) -> dict[str, Any]:
        own = {"code_points": self.code_points.tolist(), "units": self.units}
        return {**super().get_config(), **own}
