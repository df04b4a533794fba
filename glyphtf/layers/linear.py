"""A linear layer for small inputs."""

from typing import Any

import keras
from keras import ops


@keras.saving.register_keras_serializable("glyphtf")
class Linear(keras.layers.Dense):
    """`Dense`, written so that oneDNN does not fuse the product and the bias.

    The fused operation is compiled for each batch size, and takes 25 µs however small it is.
    """

    def call(self, inputs: Any) -> Any:
        if not self.use_bias:
            return super().call(inputs)
        return self.activation(self.bias - ops.matmul(inputs, ops.negative(self.kernel)))
