"""An optimizer and a schedule that Keras lacks."""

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


class CosineByEpoch(keras.callbacks.Callback):
    """Lower the optimizer's rate along half a cosine over however many epochs `fit` runs.

    It scales the current rate, so a run restored from a checkpoint goes on where it was, and it
    puts the rate back at the end. Any optimizer but the one called `optimizer_name` is left alone.
    """

    def __init__(self, optimizer_name: str):
        super().__init__()
        self.optimizer_name = optimizer_name

    def on_train_begin(self, logs: Any = None) -> None:
        self.share = 1.0

    def on_epoch_begin(self, epoch: int, logs: Any = None) -> None:
        before, self.share = (
            (1 + math.cos(math.pi * max(number, 0) / self.params["epochs"])) / 2
            for number in (epoch - 1, epoch)
        )
        self._scale(self.share / before)

    def on_train_end(self, logs: Any = None) -> None:
        self._scale(1 / self.share)

    def _scale(self, factor: float) -> None:
        if self.model.optimizer.name == self.optimizer_name:
            self.model.optimizer.learning_rate *= factor
