"""Wildcard training."""

from typing import Any

import keras
from keras import ops

from glyphtf.errors import InputError
from glyphtf.layers.noise import NoiseLayer


@keras.saving.register_keras_serializable("glyphtf")
class Wildcard(NoiseLayer):
    """In training, set whole character vectors to zero at random (Shimada et al. 2016).

    Unlike dropout, it does not rescale the others. Takes and returns [..., d]; padding is left
    alone, and a zeroed character stays unmasked.

    Args:
        rate: The chance that a character is zeroed.
        seed: Makes the draws repeatable.

    >>> vectors = Wildcard(rate=0.1)(keras.layers.Embedding(5000, 10, mask_zero=True)(ids))
    """

    def __init__(self, rate: float = 0.1, seed: int | None = None, **kwargs: Any):
        if not 0 <= rate < 1:
            raise InputError(f"`rate` must be at least 0 and below 1, but is {rate}.")
        super().__init__(seed=seed, **kwargs)
        self.rate = rate

    def call(self, inputs: Any, mask: Any = None, training: bool = False) -> Any:
        if not training:
            return inputs
        draws = keras.random.uniform(ops.shape(inputs[..., :1]), seed=self.seed_generator)
        disturbed = ops.where(draws < self.rate, ops.zeros_like(inputs), inputs)
        return self.spare_padding(disturbed, inputs, mask)

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "rate": self.rate}
