import numpy as np
import pytest
import tensorflow as tf

from glyphtf.training.hinge import MARGIN, sigmoid_hinge, softmax_hinge


def test_the_loss_is_zero_beyond_the_margin_and_squared_within_it():
    logits = MARGIN * np.array([[1.5, -1.5], [0.5, -0.5], [-1, 1]], "float32")
    expected = [0, 0.5, 8]
    assert softmax_hinge([0, 0, 0], tf.nn.softmax(logits + 7)).numpy() == pytest.approx(
        expected, abs=1e-4
    )
    present = np.array([[1, 0]] * 3, "float32")
    assert sigmoid_hinge(present, tf.sigmoid(logits)).numpy() == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("loss", "activation", "truth"),
    [(softmax_hinge, tf.nn.softmax, [1]), (sigmoid_hinge, tf.sigmoid, [[0.0, 1.0]])],
)
def test_saturated_probabilities_give_finite_gradients(loss, activation, truth):
    @tf.function
    def run(logits):
        value = loss(tf.constant(truth), activation(logits))
        return tf.concat([value, tf.gradients(value, logits)[0][0]], 0)

    assert np.isfinite(run(tf.constant([[200.0, -200.0]]))).all()
