"""A linear SVM's loss, for a network that gives probabilities."""

from typing import Any

import keras
from keras import ops

# In logits. It leaves a softmax over the trained scores roughly calibrated.
_MARGIN = 3.0


@keras.saving.register_keras_serializable("glyphtf")
def centred_hinge(labels: Any, probabilities: Any) -> Any:
    """The squared hinge of each label against the rest: positions and [batch, labels] -> [batch].

    A softmax forgets its logits' mean, so they are given that of the targets, +1 for the right
    label and -1 for each other.
    """
    count = probabilities.shape[-1]
    targets = 2 * ops.one_hot(ops.cast(ops.reshape(labels, [-1]), "int32"), count) - 1
    logits = ops.log(probabilities + 1e-30)
    scores = (logits - ops.mean(logits, axis=-1, keepdims=True)) / _MARGIN + (2 - count) / count
    return ops.sum(ops.square(ops.relu(1 - targets * scores)), axis=-1)
