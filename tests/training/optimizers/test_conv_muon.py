import keras
import numpy as np

from glyphtf.training.optimizers.conv_muon import ConvMuon


def test_a_kernel_moves_as_keras_muon_moves_its_matrix():
    gradient = np.random.default_rng(0).normal(size=(2, 2, 32, 40)).astype("float32")
    kernel, matrix = keras.Variable("zeros", gradient.shape), keras.Variable("zeros", (128, 40))
    ConvMuon().apply([keras.ops.array(gradient)], [kernel])
    keras.optimizers.Muon().apply([keras.ops.array(gradient.reshape(128, 40))], [matrix])
    np.testing.assert_allclose(kernel.numpy().reshape(128, 40), matrix.numpy(), atol=1e-7)
