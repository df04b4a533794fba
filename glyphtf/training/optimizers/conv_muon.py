"""Muon for convolutional networks."""

import math
from typing import Any

import keras
from keras import ops

_NARROWEST = 32


@keras.saving.register_keras_serializable("glyphtf")
class ConvMuon(keras.optimizers.Muon):
    """Keras's Muon, which leaves convolutions to AdamW, applied to their kernels as matrices.

    Biases and the narrow first and last layers stay with AdamW.
    """

    def _should_use_adamw(self, variable: Any) -> bool:
        return len(variable.shape) < 2 or min(variable.shape[-2:]) < _NARROWEST

    def zeropower_via_newtonschulz5(self, x: Any, steps: int) -> Any:
        matrix = ops.cast(
            ops.reshape(x, (-1, x.shape[-1])), keras.config.dtype_policy().compute_dtype
        )
        orthogonal = super().zeropower_via_newtonschulz5(matrix, steps)
        return ops.reshape(ops.cast(orthogonal, x.dtype), x.shape)

    def lr_adjust(self, x: Any) -> Any:
        return x * (self.rms_rate * math.sqrt(max(math.prod(x.shape[:-1]), x.shape[-1])))
