"""A fixed gain and a learned bias."""

from typing import Any

import keras


@keras.saving.register_keras_serializable("glyphtf")
class Bias(keras.layers.Layer):
    """out = gain · inputs + bias, with a bias for each of the last axis's entries."""

    def __init__(self, gain: float = 1.0, **kwargs: Any):
        super().__init__(**{**kwargs, "dtype": "float32"})
        self.gain = gain

    def build(self, inputs_shape: tuple[int, ...]) -> None:
        self.bias = self.add_weight(inputs_shape[-1:], "zeros", name="bias")

    def call(self, inputs: Any) -> Any:
        return inputs * self.gain + self.bias

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "gain": self.gain}
