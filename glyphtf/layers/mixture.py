"""Liu et al.'s late and fallback fusion."""

from typing import Any

import keras
from keras import ops

from glyphtf.layers.fusion import Fusion, to_probabilities


@keras.saving.register_keras_serializable("glyphtf")
class Mixture(Fusion):
    """p = Σ_b share_b · softmax(scale_b · logits_b): [batch, branches, labels] -> [batch, labels].

    Call arguments:
        logits: Each branch's logits.
        choice: int [batch], the one branch that answers each text. By default all share equally.
    """

    def build(self, logits_shape: tuple[int, ...]) -> None:
        self.scales = self.add_weight(logits_shape[1:2], "ones", trainable=False, name="scales")

    def call(self, logits: Any, choice: Any = None) -> Any:
        branches = to_probabilities(logits * self.scales[:, None], self.multi_label)
        if choice is None:
            return ops.mean(branches, axis=1)
        return ops.sum(branches * ops.one_hot(choice, logits.shape[1])[:, :, None], axis=1)
