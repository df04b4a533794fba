"""A `PerCharacter` for small encoders, where finding distinct characters is most of the cost."""

from typing import Any

import keras
import numpy as np
from keras import ops

from glyphtf.layers.per_character import PerCharacter


@keras.saving.register_keras_serializable("glyphtf")
class IndexedCharacters(PerCharacter):
    """Exported as two array look-ups a position, without sorting or searching."""

    def tabulated(self) -> Any:
        points = self.code_points
        beyond = points[-1] + 1
        index = np.full(beyond + 1, len(points), "int32")
        index[points] = np.arange(len(points))
        return _Lookup(index, self.encode([*points, beyond]), name=self.name)


class _Lookup(keras.layers.Layer):
    def __init__(self, index: np.ndarray, vectors: np.ndarray, name: str):
        super().__init__(name=name, dtype="float32")
        self.index = index
        self.vectors = self.add_weight(vectors.shape, "zeros", trainable=False, name="vectors")
        self.vectors.assign(vectors)

    def call(self, points: Any) -> Any:
        rows = ops.take(self.index, ops.minimum(points, len(self.index) - 1))
        return ops.take(self.vectors, rows, axis=0)

    def compute_mask(self, points: Any, previous_mask: Any = None) -> Any:
        return ops.not_equal(points, 0)
