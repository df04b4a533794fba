"""What the layers that disturb vectors in training share."""

from typing import Any

import keras
from keras import ops


class NoiseLayer(keras.layers.Layer):
    """A seeded layer that keeps its input's shape and mask."""

    def __init__(self, seed: int | None = None, **kwargs: Any):
        super().__init__(**kwargs)
        self.seed = seed
        self.seed_generator = keras.random.SeedGenerator(seed)
        self.supports_masking = True

    @staticmethod
    def spare_padding(disturbed: Any, original: Any, mask: Any) -> Any:
        """The disturbed vectors, but the original ones where the mask is false."""
        return disturbed if mask is None else ops.where(mask[..., None], disturbed, original)

    def compute_output_shape(self, input_shape: Any) -> Any:
        return input_shape

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "seed": self.seed}
