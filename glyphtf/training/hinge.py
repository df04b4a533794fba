"""A linear SVM's loss, the squared hinge of each label against the rest, on probabilities."""

from typing import Any

import keras
from keras import ops

MARGIN = 3.0
"""In logits. It leaves the trained probabilities roughly calibrated."""


@keras.saving.register_keras_serializable("glyphtf")
def softmax_hinge(labels: Any, probabilities: Any) -> Any:
    """The labels' positions, and a softmax [batch, labels] -> [batch].

    A softmax forgets its logits' mean, so they are given that of the targets.
    """
    count = probabilities.shape[-1]
    logits = _log(probabilities)
    logits += MARGIN * (2 - count) / count - ops.mean(logits, axis=-1, keepdims=True)
    return _hinge(ops.one_hot(ops.cast(ops.reshape(labels, [-1]), "int32"), count), logits)


@keras.saving.register_keras_serializable("glyphtf")
def sigmoid_hinge(present: Any, probabilities: Any) -> Any:
    """Rows of 0 and 1, and sigmoids, both [batch, labels] -> [batch]."""
    return _hinge(present, _log(probabilities) - _log(1 - probabilities))


def _hinge(present: Any, logits: Any) -> Any:
    return ops.sum(ops.square(ops.relu(1 - (2 * present - 1) * logits / MARGIN)), axis=-1)


def _log(probabilities: Any) -> Any:
    return ops.log(ops.maximum(probabilities, 1e-30))
