"""Calibrated probabilities from scores that were trained to a margin."""

from typing import Any

import keras
import numpy as np
from keras import ops

from glyphtf.layers.fusion import Fusion, to_probabilities

_UNCALIBRATED = (0.5, 1.0)


@keras.saving.register_keras_serializable("glyphtf")
class MarginFusion(Fusion):
    """p = softmax(s + b · tanh 2s), s = a · (first branch + c · the others), `scales` = (a, b).

    A hinge's scores say most about the odds near the middle of their range, which no temperature
    alone can express. The curve rises everywhere, so calibrating never changes an answer.

    Args:
        later_branches: c. Fitted by likelihood, a weak branch would get more than is good for it.
    """

    def __init__(self, multi_label: bool = False, later_branches: float = 0.2, **kwargs: Any):
        super().__init__(multi_label, **kwargs)
        self.later_branches = later_branches

    def build(self, logits_shape: tuple[int, ...]) -> None:
        self.shares = np.array([1] + [self.later_branches] * (logits_shape[1] - 1), "float32")
        start = keras.initializers.Constant(_UNCALIBRATED)
        self.scales = self.add_weight((2,), start, trainable=False, name="scales")

    def call(self, logits: Any) -> Any:
        scores = ops.sum(
            logits * (ops.convert_to_tensor(self.shares[:, None]) * self.scales[0]), axis=1
        )
        if not self.multi_label:
            scores -= ops.mean(scores, axis=1, keepdims=True)
        return to_probabilities(scores + self.scales[1] * ops.tanh(2 * scores), self.multi_label)

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "later_branches": self.later_branches}
