"""Semantic sub-character augmentation."""

import math
from typing import Any

import keras
from keras import ops

from glyphtf.errors import InputError
from glyphtf.layers.noise import NoiseLayer


@keras.saving.register_keras_serializable("glyphtf")
class SSA(NoiseLayer):
    """In training, add U(−γ, γ) to one random dimension of each character's vector.

    Aoki et al. (2020), equation 3. Where each dimension stands for a part of the glyph, as in a
    GDCE, this swaps one part for another. Takes and returns [..., d]; padding is left alone.

    Args:
        gamma: The largest shift. 2 suits vectors whose dimensions have unit variance.
        seed: Makes the draws repeatable.

    >>> vectors = SSA(gamma=2.0)(keras.layers.Embedding(5000, 10, mask_zero=True)(ids))
    """

    def __init__(self, gamma: float = 2.0, seed: int | None = None, **kwargs: Any):
        if not 0 <= gamma < math.inf:
            raise InputError(f"`gamma` must be a finite number, 0 or more, but is {gamma}.")
        super().__init__(seed=seed, **kwargs)
        self.gamma = gamma

    def call(self, inputs: Any, mask: Any = None, training: bool = False) -> Any:
        if not training:
            return inputs
        shape, width = ops.shape(inputs[..., :1]), inputs.shape[-1]
        chosen = keras.random.randint(shape, 0, width, seed=self.seed_generator)
        shift = keras.random.uniform(shape, -self.gamma, self.gamma, seed=self.seed_generator)
        shifted = inputs + ops.cast(shift, inputs.dtype)
        disturbed = ops.where(ops.equal(chosen, ops.arange(width)), shifted, inputs)
        return self.spare_padding(disturbed, inputs, mask)

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "gamma": self.gamma}
