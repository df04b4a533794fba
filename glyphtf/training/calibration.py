"""Fitting fusion weights and temperature on held-out answers."""

from typing import Any

import keras
import numpy as np
from scipy.optimize import minimize

from glyphtf.layers.fusion import Fusion
from glyphtf.models.head import FUSION

# A prior worth this many examples keeps a few held-out rows from making a model overconfident.
_PRIOR_EXAMPLES = 2.0


def fusion_inputs(network: keras.Model) -> keras.Model:
    """The part of a network that ends where its fusion layer begins."""
    return keras.Model(network.input, network.get_layer(FUSION).input)


def fit_scales(fusion: Fusion, inputs: Any, targets: np.ndarray) -> None:
    """Set the scales that make the targets most likely, given the fusion layer's inputs."""
    logits, *others = keras.tree.flatten(inputs)
    start = np.log(fusion.scales.numpy())

    def cost(log_scales: np.ndarray) -> float:
        fusion.scales.assign(np.exp(log_scales))
        probabilities = np.asarray(fusion.call(logits, *others), "float64")
        if fusion.multi_label:
            likelihoods = np.where(targets, probabilities, 1 - probabilities)
        else:
            likelihoods = probabilities[np.arange(len(targets)), targets]
        prior = _PRIOR_EXAMPLES * np.sum((log_scales - start) ** 2) / 2
        return (prior - np.log(likelihoods + 1e-9).sum()) / len(targets)

    simplex = np.vstack([start, start + np.eye(len(start)) / 2])
    options = {"initial_simplex": simplex, "xatol": 0.01}
    fusion.scales.assign(np.exp(minimize(cost, start, method="Nelder-Mead", options=options).x))
