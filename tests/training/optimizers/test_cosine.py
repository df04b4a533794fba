import keras
import numpy as np
import pytest

from glyphtf.training.optimizers.cosine import CosineByEpoch


def rates_of(optimizer, spans=((0, 3),)):
    """The rate within each epoch of these fits, and the set of those that later callbacks see."""
    model = keras.Sequential([keras.Input((1,)), keras.layers.Dense(1)])
    model.compile(optimizer, "mse", run_eagerly=True)
    within, after = [], set()
    note = keras.callbacks.LambdaCallback(
        on_train_batch_begin=lambda batch, logs: within.append(float(optimizer.learning_rate)),
        on_epoch_end=lambda epoch, logs: after.add(float(optimizer.learning_rate)),
    )
    options = {"callbacks": [CosineByEpoch("ours"), note], "verbose": 0}
    for first, last in spans:
        model.fit(np.zeros((1, 1)), np.zeros(1), initial_epoch=first, epochs=last, **options)
    return within, after


@pytest.mark.parametrize(
    ("spans", "expected"),
    [([(0, 3)], [1, 0.75, 0.25]), ([(2, 3)], [0.25]), ([(0, 1), (1, 2), (2, 3)], [1, 0.5, 0.25])],
)
def test_the_rate_follows_a_cosine_and_is_put_back_after_each_epoch(spans, expected):
    assert rates_of(keras.optimizers.SGD(1.0, name="ours"), spans) == (pytest.approx(expected), {1})


def test_a_users_own_optimizer_or_schedule_is_left_alone():
    assert rates_of(keras.optimizers.SGD(1.0))[0] == [1, 1, 1]
    halving = keras.optimizers.schedules.ExponentialDecay(1.0, 1, 0.5)
    assert rates_of(keras.optimizers.SGD(halving, name="ours"))[0] == [1, 0.5, 0.25]
