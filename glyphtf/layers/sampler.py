"""The reparameterisation trick."""

from typing import Any

import keras
from keras import ops

from glyphtf.layers.noise import NoiseLayer


@keras.saving.register_keras_serializable("glyphtf")
class Sampler(NoiseLayer):
    """Draw z = μ + σ·ε with ε ~ N(0, I) in training; return μ at inference and on padding.

    Takes `[mean, log_variance]`, both [..., d], and returns [..., d] under the mean's mask.

    Args:
        seed: Makes the draws repeatable.

    >>> z = Sampler()([Dense(10)(hidden), Dense(10)(hidden)])
    """

    def call(self, inputs: Any, mask: Any = None, training: bool = False) -> Any:
        mean, log_variance = inputs
        if not training:
            return mean
        noise = keras.random.normal(ops.shape(mean), dtype=mean.dtype, seed=self.seed_generator)
        sample = mean + ops.exp(log_variance / 2) * noise
        return self.spare_padding(sample, mean, self.compute_mask(inputs, mask))

    def compute_mask(self, inputs: Any, previous_mask: Any) -> Any:
        return None if previous_mask is None else previous_mask[0]

    def compute_output_shape(self, input_shape: Any) -> Any:
        return input_shape[0]
