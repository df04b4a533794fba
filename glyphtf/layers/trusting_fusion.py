"""Calibrated probabilities that fall back to the labels' base rates on unfamiliar text."""

from typing import Any

import keras

from glyphtf.layers.margin_fusion import MarginFusion


@keras.saving.register_keras_serializable("glyphtf")
class TrustingFusion(MarginFusion):
    """p = trust · `MarginFusion`'s answer + (1 − trust) · `base_rates`.

    Call arguments:
        logits: [batch, branches, labels].
        trust: [batch], from 0 to 1.
    """

    def build(self, logits_shape: tuple[int, ...]) -> None:
        super().build(logits_shape)
        equal = keras.initializers.Constant(1 / logits_shape[-1])
        self.base_rates = self.add_weight(
            logits_shape[-1:], equal, trainable=False, name="base_rates"
        )

    def call(self, logits: Any, trust: Any) -> Any:  # type: ignore[override]
        trust = keras.ops.expand_dims(trust, 1)
        return trust * super().call(logits) + (1 - trust) * self.base_rates
