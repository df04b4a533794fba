"""Liu et al.'s glyph encoder."""

from typing import Any

import keras
from keras import ops

_SMALLEST_GLYPH = 18


@keras.saving.register_keras_serializable("glyphtf")
class GlyphCNN(keras.layers.Layer):
    """Embed bitmaps: [..., size, size, 1] -> [..., units] (Liu et al. 2017, Table 1).

    conv 3×3, ReLU, pool 2 → conv, ReLU, pool 2 → conv, ReLU → dense, ReLU → dense, ReLU.
    A mask over the leading axes passes through.

    Args:
        units: The width of both dense layers.
        filters: The number of filters of each convolution.
    """

    def __init__(self, units: int = 128, filters: int = 32, **kwargs: Any):
        super().__init__(**kwargs)
        self.units = units
        self.filters = filters
        self.supports_masking = True

    def build(self, input_shape: tuple[int, ...]) -> None:
        if len(input_shape) < 4 or min(input_shape[-3:-1]) < _SMALLEST_GLYPH:
            raise ValueError(
                f"Expected bitmaps [..., height, width, channels] at least {_SMALLEST_GLYPH} "
                f"pixels a side. Received: shape={input_shape}"
            )
        height, width = (_final_side(side) for side in input_shape[-3:-1])
        shapes = [
            (3, 3, input_shape[-1], self.filters),
            (3, 3, self.filters, self.filters),
            (3, 3, self.filters, self.filters),
            (height * width * self.filters, self.units),
            (self.units, self.units),
        ]
        self.kernels = [
            self.add_weight(shape=shape, initializer="he_uniform", name=f"kernel_{depth}")
            for depth, shape in enumerate(shapes)
        ]
        self.biases = [
            self.add_weight(shape=shape[-1:], initializer="zeros", name=f"bias_{depth}")
            for depth, shape in enumerate(shapes)
        ]

    def call(self, bitmaps: Any) -> Any:
        x = ops.reshape(bitmaps, (-1, *bitmaps.shape[-3:]))
        # Pixels that the pooling would drop are not convolved.
        height, width = (4 * _final_side(side) + 14 for side in bitmaps.shape[-3:-1])
        x = x[:, :height, :width]
        for kernel, bias in zip(self.kernels[:2], self.biases[:2], strict=True):
            # Bias and ReLU commute with the maximum, and after it they see a quarter of the data.
            x = ops.relu(ops.max_pool(ops.conv(x, kernel), 2, strides=2) + bias)
        x = ops.relu(ops.conv(x, self.kernels[2]) + self.biases[2])
        x = ops.reshape(x, (-1, self.kernels[3].shape[0]))
        for kernel, bias in zip(self.kernels[3:], self.biases[3:], strict=True):
            x = ops.relu(ops.matmul(x, kernel) + bias)
        return ops.reshape(x, (*ops.shape(bitmaps)[:-3], self.units))

    def compute_output_shape(self, input_shape: tuple[int | None, ...]) -> tuple[int | None, ...]:
        return (*input_shape[:-3], self.units)

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "units": self.units, "filters": self.filters}


def _final_side(side: int) -> int:
    return ((side - 2) // 2 - 2) // 2 - 2
