"""The last layer of every network: branches' logits to one calibrated answer."""

from typing import Any

import keras
from keras import ops


def to_probabilities(logits: Any, multi_label: bool) -> Any:
    """One distribution over the last axis, or an independent probability for each label."""
    # Inside a loop the graph optimiser loses the shape, and logs a long warning for the softmax.
    logits = ops.reshape(logits, (-1, *logits.shape[1:]))
    return keras.activations.sigmoid(logits) if multi_label else keras.activations.softmax(logits)


@keras.saving.register_keras_serializable("glyphtf")
class Fusion(keras.layers.Layer):
    """p = softmax(Σ_b scale_b · logits_b): [batch, branches, labels] -> [batch, labels].

    The scales are the fusion weights and the temperature at once. They start equal, summing to
    one, and are fitted on held-out data by `TextClassifier.calibrate`, not by gradient descent.

    Args:
        multi_label: Use a sigmoid for each label instead of the softmax.
    """

    def __init__(self, multi_label: bool = False, **kwargs: Any):
        super().__init__(**{**kwargs, "dtype": "float32"})
        self.multi_label = multi_label

    def build(self, logits_shape: tuple[int, ...]) -> None:
        branches = logits_shape[1]
        equal = keras.initializers.Constant(1 / branches)
        self.scales = self.add_weight((branches,), equal, trainable=False, name="scales")

    def call(self, logits: Any) -> Any:
        return to_probabilities(ops.sum(logits * self.scales[:, None], axis=1), self.multi_label)

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "multi_label": self.multi_label}
