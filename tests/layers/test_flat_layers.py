import numpy as np

from glyphtf.layers.character_embedding import CharacterEmbedding
from glyphtf.layers.indexed_characters import IndexedCharacters
from glyphtf.layers.margin_fusion import MarginFusion
from glyphtf.layers.pooled_convolution import PooledConvolution
from glyphtf.layers.weighted_bag import WeightedBag

THREE_TEXTS = np.zeros(3, "int32")


def test_a_bag_sums_weighted_rows_for_each_text():
    bag = WeightedBag(3, 2)
    bag.table.assign([[9, 9], [1, 0], [0, 10]])
    ids, weights, rows = np.array([1, 2, 2, 0]), np.array([2, 1, 0.5, 0]), np.array([2, 2, 0, 0])
    assert bag(ids, weights, rows, THREE_TEXTS).numpy().tolist() == [[0, 5], [0, 0], [2, 10]]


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
