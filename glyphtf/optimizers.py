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

    The lower rate holds only within an epoch, so checkpoints and later fits see the full one.
    Any optimizer but the one called `optimizer_name`, or one with a schedule, is left alone.
    """

    def __init__(self, optimizer_name: str):
        super().__init__()
        self.optimizer_name = optimizer_name

    def on_epoch_begin(self, epoch: int, logs: Any = None) -> None:
        if self._applies():
            self.full_rate = float(self.model.optimizer.learning_rate.numpy())
            share = (1 + math.cos(math.pi * epoch / self.params["epochs"])) / 2
            self.model.optimizer.learning_rate = self.full_rate * share

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        if self._applies():
            self.model.optimizer.learning_rate = self.full_rate

    def _applies(self) -> bool:
        optimizer = self.model.optimizer
        is_plain_rate = isinstance(optimizer.learning_rate, keras.Variable)
        return is_plain_rate and optimizer.name == self.optimizer_name
