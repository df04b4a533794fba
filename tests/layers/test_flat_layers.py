import keras
import numpy as np
import pytest
import tensorflow as tf

from glyphtf.layers.character_embedding import CharacterEmbedding
from glyphtf.layers.indexed_characters import IndexedCharacters
from glyphtf.layers.linear import Linear
from glyphtf.layers.margin_fusion import MarginFusion
from glyphtf.layers.pooled_convolution import PooledConvolution
from glyphtf.layers.weighted_bag import WeightedBag

THREE_TEXTS = np.zeros(3, "int32")


def test_a_bag_sums_weighted_rows_for_each_text():
    bag = WeightedBag(3, 2)
    bag.table.assign([[9, 9], [1, 0], [0, 10]])
    ids, weights, rows = np.array([1, 2, 2, 0]), np.array([2, 1, 0.5, 0]), np.array([2, 2, 0, 0])
    assert bag(ids, weights, rows, THREE_TEXTS).numpy().tolist() == [[0, 5], [0, 0], [2, 10]]


def test_a_bag_does_without_the_sparse_product_where_determinism_forbids_it(monkeypatch):
    def as_on_a_gpu(*args, **kwargs):
        raise tf.errors.UnimplementedError(None, None, "No deterministic GPU implementation.")

    def operations():
        traced = tf.function(lambda: bag.call(ids, tf.ones(2), ids, THREE_TEXTS))
        assert traced().numpy().tolist() == [[0], [2], [3]]
        return {node.type for node in traced.get_concrete_function().graph.get_operations()}

    bag, ids = WeightedBag(3, 1), tf.constant([1, 2])
    bag.table.assign([[1], [2], [3]])
    assert "SparseTensorDenseMatMul" in operations()
    monkeypatch.setattr(tf.sparse, "sparse_dense_matmul", as_on_a_gpu)
    assert "SparseTensorDenseMatMul" not in operations()


@pytest.mark.parametrize("options", [{}, {"activation": "relu"}, {"use_bias": False}])
def test_linear_equals_dense(options):
    inputs = np.linspace(-1, 1, 12, dtype="float32").reshape(2, 2, 3)
    ours, dense = Linear(4, **options), keras.layers.Dense(4, bias_initializer="normal", **options)
    expected = dense(inputs)
    ours.build(inputs.shape)
    ours.set_weights(dense.get_weights())
    np.testing.assert_allclose(ours(inputs), expected, atol=1e-6)


def test_the_convolution_is_that_of_each_text_padded_by_itself():
    embedding, convolution = CharacterEmbedding([0, 1, 2, 3], 4), PooledConvolution(5)
    # Three texts, the second empty, then the zeros that static shapes add.
    points, rows = np.array([0, 1, 2, 0, 0, 3, 0, 0]), np.array([0, 0, 0, 1, 2, 2, 0, 0])
    pooled = convolution(embedding(points), rows, THREE_TEXTS)

    def response(*window):
        return np.maximum(np.ravel(embedding(np.array(window))) @ convolution.kernel.numpy(), 0)

    expected = [np.maximum(response(0, 1, 2), response(1, 2, 0)), np.zeros(5), response(0, 3, 0)]
    np.testing.assert_allclose(pooled, expected, atol=1e-6)


def test_the_exported_index_gives_the_encoders_vectors():
    layer = IndexedCharacters(CharacterEmbedding([0, 65, 0x20BB7], 4))
    points = np.array([0, 65, 66, 0x20BB7, 0x20BB8, 0x10FFFF], "int32")
    expected = layer(points)
    np.testing.assert_array_equal(layer.tabulated()(points), expected)


def test_the_margins_bend_sharpens_small_leads_and_keeps_the_order():
    logits = np.array([[[0.2, -0.2, 0.0], [0.1, 0.0, -0.1]]], "float32")
    fusion = MarginFusion()
    bent = np.asarray(fusion(logits))
    np.testing.assert_allclose(fusion(logits + 5), bent, atol=1e-5)
    fusion.scales.assign([0.5, 0])
    plain = np.asarray(fusion(logits))
    assert np.argsort(bent).tolist() == np.argsort(plain).tolist()
    assert bent.max() > plain.max()
