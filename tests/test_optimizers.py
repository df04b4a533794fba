import keras
import numpy as np
import pytest

from glyphtf.optimizers import ConvMuon, CosineByEpoch


def test_a_kernel_moves_as_keras_muon_moves_its_matrix():
    gradient = np.random.default_rng(0).normal(size=(2, 2, 32, 40)).astype("float32")
    kernel, matrix = keras.Variable("zeros", gradient.shape), keras.Variable("zeros", (128, 40))
    ConvMuon().apply([keras.ops.array(gradient)], [kernel])
    keras.optimizers.Muon().apply([keras.ops.array(gradient.reshape(128, 40))], [matrix])
    np.testing.assert_allclose(kernel.numpy().reshape(128, 40), matrix.numpy(), atol=1e-7)


def rates_of(optimizer, **fit):
    model = keras.Sequential([keras.Input((1,)), keras.layers.Dense(1)])
    model.compile(optimizer, "mse")
    rates = []
    note = keras.callbacks.LambdaCallback(
        on_epoch_end=lambda epoch, logs: rates.append(float(optimizer.learning_rate))
    )
    callbacks = [CosineByEpoch("ours"), note]
    model.fit(np.zeros(1), np.zeros(1), epochs=3, callbacks=callbacks, verbose=0, **fit)
    return [*rates, float(optimizer.learning_rate)]


def test_the_rate_falls_along_a_cosine_and_is_put_back():
    assert rates_of(keras.optimizers.SGD(1.0, name="ours")) == pytest.approx([1, 0.75, 0.25, 1])


def test_a_restored_run_goes_on_from_its_rate():
    restored = keras.optimizers.SGD(0.75, name="ours")
    assert rates_of(restored, initial_epoch=2) == pytest.approx([0.25, 1])


def test_a_users_own_optimizer_is_left_alone():
    assert rates_of(keras.optimizers.SGD(1.0)) == [1, 1, 1, 1]
