"""The outputs that every network has."""

from collections.abc import Sequence
from typing import Any

import keras
import numpy as np
from keras import ops

from glyphtf.layers.fusion import Fusion

FUSION = "fusion"
SCORES = "scores"
"""How the name of a layer begins if its `units`, and its weights' last axis, count the labels."""


def outputs(
    branch_logits: Sequence[Any],
    embedding: Any,
    multi_label: bool = False,
    fusion: type[Fusion] = Fusion,
    **fusion_inputs: Any,
) -> dict[str, Any]:
    """Fuse the branches' logits, each [batch, labels], and name a network's outputs in float32."""
    logits = ops.stack([ops.cast(branch, "float32") for branch in branch_logits], axis=1)
    return {
        "probabilities": fusion(multi_label, name=FUSION)(logits, **fusion_inputs),
        "logits": logits,
        "embedding": ops.cast(embedding, "float32"),
    }


def with_label_count(network: keras.Model, label_count: int) -> keras.Model:
    """The network with more labels, which start at zero weights. It shares the other layers."""
    widened = []

    def replace(layer: keras.layers.Layer) -> keras.layers.Layer:
        if isinstance(layer, keras.Model) and FUSION in (part.name for part in layer.layers):
            return with_label_count(layer, label_count)
        if not layer.name.startswith(SCORES):
            return layer
        widened.append((layer, layer.from_config({**layer.get_config(), "units": label_count})))
        return widened[-1][1]

    result = keras.models.clone_model(network, clone_function=replace)
    for old, new in widened:
        for source, target in zip(old.weights, new.weights, strict=True):
            growth = np.subtract(target.shape, source.shape)
            target.assign(np.pad(source.numpy(), [(0, added) for added in growth]))
    return result
