"""A learning-rate schedule that follows the length of each `fit`."""

import math
from typing import Any

import keras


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
