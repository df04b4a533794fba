"""A cosine schedule that follows the length of each `fit`, and leaves the learning rate alone."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import keras
import tensorflow as tf


class Annealed(keras.optimizers.Optimizer):
    """An optimizer that takes `share` of each step, which `fit` lowers from epoch to epoch.

    The learning rate thus stays the user's: for callbacks to read and set, and for files to hold.
    A subclass multiplies its `update_step`'s rate by `share`.
    """

    def __init__(self, *args: Any, **kwargs: Any):
        super().__init__(*args, **kwargs)
        # Not a Keras variable, or it would be saved.
        self.share = tf.Variable(1.0, trainable=False)


@keras.saving.register_keras_serializable("glyphtf")
class AnnealedAdam(Annealed, keras.optimizers.Adam):
    """Keras's Adam, with the same saved state, whose steps `fit` shortens along a cosine."""

    def update_step(self, gradient: Any, variable: Any, learning_rate: Any) -> None:
        super().update_step(gradient, variable, learning_rate * self.share)


@contextmanager
def cosine_schedule(optimizer: Any) -> Iterator[list[keras.callbacks.Callback]]:
    """The callbacks to add to one `fit`. However that ends, the steps are then whole again.

    There are none for a user's own optimizer, or for one of ours that was given a schedule.
    """
    if not (
        isinstance(optimizer, Annealed) and isinstance(optimizer.learning_rate, keras.Variable)
    ):
        yield []
        return
    try:
        yield [_CosineByEpoch()]
    finally:
        optimizer.share.assign(1.0)


class _CosineByEpoch(keras.callbacks.Callback):
    def on_epoch_begin(self, epoch: int, logs: Any = None) -> None:
        progress = epoch / self.params["epochs"]
        self.model.optimizer.share.assign((1 + math.cos(math.pi * progress)) / 2)
