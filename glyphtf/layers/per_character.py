"""Run an encoder once per distinct character of a batch."""

from typing import Any, Self

import keras
import numpy as np
from keras import ops

from glyphtf.layers.character_table import NOT_A_CHARACTER, find_rows
from glyphtf.layers.nesting import layers_in
from glyphtf.layers.shapes import dynamic_shapes_allowed
from glyphtf.layers.tabulated_characters import TabulatedCharacters

_TABULATING_BATCH = 512


@keras.saving.register_keras_serializable("glyphtf")
class PerCharacter(keras.layers.Layer):
    """Apply `encoder` once per distinct code point: int32 [batch, length] -> [batch, length, d].

    Values and gradients equal those of encoding every position. Padding (0) is masked.

    Args:
        encoder: A layer or model from code points [n] to vectors [n, d].
        expand: If false, return the distinct vectors [n, d] and each position's row in them,
            [batch, length] with -1 for padding, as `PackedGRU` takes them.

    Call arguments:
        points: The code points.
        distinct: The batch's characters in any order, repeats allowed. XLA's shapes cannot depend
            on the data, so without this it encodes every position.

    Example:
        vectors = PerCharacter(keras.Sequential([GlyphRender(), GlyphCNN()]))(points)
    """

    def __init__(self, encoder: keras.layers.Layer, expand: bool = True, **kwargs: Any):
        super().__init__(**kwargs)
        self.encoder = encoder
        self.expand = expand

    def build(self, points_shape: tuple[int | None, ...]) -> None:
        self.units = self.encoder(keras.KerasTensor((None,), "int32")).shape[-1]

    def call(self, points: Any, distinct: Any = None, training: bool = False) -> Any:
        points = ops.cast(points, "int32")
        if distinct is None:
            flat = ops.reshape(points, [-1])
            distinct = ops.unique(flat) if dynamic_shapes_allowed() else flat
        # Padding always has a row, so that a batch without characters is no special case.
        distinct = ops.sort(ops.pad(distinct, [[1, 0]]))
        # Reshaping drops the encoder's own mask, which is over characters, not positions.
        vectors = ops.reshape(self.encoder(distinct, training=training), (-1, self.units))
        rows = find_rows(distinct, points) - 1
        if self.expand:
            return ops.take(vectors, rows, axis=0)
        return vectors, ops.where(ops.equal(points, 0), -1, rows)

    def compute_mask(self, points: Any, previous_mask: Any = None) -> Any:
        return ops.not_equal(points, 0) if self.expand else None

    def compute_output_spec(self, points: Any, distinct: Any = None, training: bool = False) -> Any:
        if self.expand:
            return keras.KerasTensor((*points.shape, self.units), self.compute_dtype)
        vectors = keras.KerasTensor((None, self.units), self.compute_dtype)
        return vectors, keras.KerasTensor(points.shape, "int32")

    @property
    def code_points(self) -> np.ndarray:
        """The characters that the encoder's tables tell apart; it treats all others alike."""
        tables = [layer for layer in layers_in(self.encoder) if hasattr(layer, "code_points")]
        return np.unique(np.concatenate([table.code_points for table in tables]))

    def encode(self, points: Any) -> np.ndarray:
        """The float32 vectors of any number of code points, as in inference."""
        points = np.asarray(points, "int32")
        batches = [
            ops.cast(self.encoder(points[start : start + _TABULATING_BATCH]), "float32")
            for start in range(0, len(points), _TABULATING_BATCH)
        ]
        empty = np.zeros((0, self.units), "float32")
        return np.concatenate([empty, *map(ops.convert_to_numpy, batches)])

    def tabulated(self) -> TabulatedCharacters:
        """A frozen copy that looks its vectors up instead of computing them."""
        # Padding gets a row too: an encoder may treat it unlike the characters that it lacks.
        points = np.union1d(self.code_points, [0])
        vectors = self.encode([*points, NOT_A_CHARACTER])
        return TabulatedCharacters(points, vectors, self.expand, self.name)

    def get_config(self) -> dict[str, Any]:
        encoder = keras.saving.serialize_keras_object(self.encoder)
        return {**super().get_config(), "encoder": encoder, "expand": self.expand}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        encoder = keras.saving.deserialize_keras_object(config["encoder"])
        return cls(**{**config, "encoder": encoder})
