import gc
import shutil
from pathlib import Path

import keras
import matplotlib
import numpy as np
import pytest
import tensorflow as tf
from hypothesis import given, settings
from hypothesis import strategies as st

from glyphtf.layers import (
    CharacterEmbedding,
    CharacterTable,
    GlyphCNN,
    GlyphRender,
    PackedGRU,
    PerCharacter,
)

POINTS = np.array([[*map(ord, "直骨直"), 0], [ord("骨"), ord("X"), 0, 0]], "int32")


def glyph_encoder(**options):
    return keras.Sequential([GlyphRender(characters="直骨", **options), GlyphCNN(8, 4, **options)])


LAYERS = {
    "table": lambda **o: CharacterTable([ord("骨"), ord("直")], np.eye(2), **o),
    "render": lambda **o: GlyphRender(20, characters="直骨", **o),
    "embedding": lambda **o: CharacterEmbedding([ord("骨"), ord("直")], 4, **o),
    "per_character": lambda **o: PerCharacter(glyph_encoder(**o), **o),
}


@pytest.mark.parametrize("name", LAYERS)
def test_layer_contract(name):
    layer = LAYERS[name]()
    result = layer(POINTS)
    assert layer(keras.Input((4,), dtype="int32")).shape[1:] == result.shape[1:]
    np.testing.assert_array_equal(result._keras_mask, POINTS != 0)

    clone = type(layer).from_config(layer.get_config())
    clone(POINTS)
    for target, source in zip(clone.trainable_weights, layer.trainable_weights, strict=True):
        target.assign(source)
    np.testing.assert_allclose(clone(POINTS), result, atol=1e-6)
    assert LAYERS[name](dtype="mixed_bfloat16")(POINTS).dtype == "bfloat16"


def test_every_clone_has_the_glyphs():
    layer = GlyphRender(characters="直骨")
    for _ in range(2):
        np.testing.assert_array_equal(layer.from_config(layer.get_config())(POINTS), layer(POINTS))
        gc.collect()


def test_a_table_has_a_default_row():
    table = CharacterTable([7, 3], [[7.0], [3.0]], default=[-1])
    assert table(np.array([3, 7, 5, 99])).numpy().ravel().tolist() == [3, 7, -1, -1]


def test_layers_in_a_users_model_with_a_second_input(tmp_path):
    points, price = keras.Input((None,), dtype="int32"), keras.Input((1,))
    vectors = GlyphCNN(8, 4)(GlyphRender(size=36, face="JP", characters="直骨")(points))
    pooled = keras.layers.GlobalAveragePooling1D()(vectors)
    model = keras.Model([points, price], keras.layers.Dense(1)(keras.ops.hstack([pooled, price])))
    model.compile("adam", "mse")
    inputs = [POINTS, np.ones((2, 1))]
    losses = model.fit(inputs, np.array([3, -3]), epochs=5, verbose=0).history["loss"]
    assert losses[-1] < losses[0]
    padded = [np.pad(POINTS, [(0, 0), (0, 3)]), inputs[1]]
    np.testing.assert_allclose(model(padded), model(inputs), atol=1e-5)

    model.save(tmp_path / "own.keras")
    loaded = keras.saving.load_model(tmp_path / "own.keras")
    np.testing.assert_allclose(loaded(inputs), model(inputs), atol=1e-6)
    assert [layer.face for layer in loaded.layers if isinstance(layer, GlyphRender)] == ["JP"]


def test_a_saved_layer_needs_no_font(tmp_path, monkeypatch):
    font = tmp_path / "mine.ttf"
    shutil.copy(Path(matplotlib.get_data_path()) / "fonts/ttf/DejaVuSerif.ttf", font)
    render = GlyphRender(fonts=font, characters="X直")
    assert render.missing("X直 ") == ["直"]
    keras.Sequential([keras.Input((4,), dtype="int32"), render]).save(tmp_path / "own.keras")
    font.unlink()
    monkeypatch.setattr("glyphtf.layers.character_table._LIVE_TABLES", set())
    bitmaps = keras.saving.load_model(tmp_path / "own.keras")(POINTS).numpy()
    np.testing.assert_array_equal(bitmaps, render(POINTS))
    assert bitmaps[1, 1].any()
    assert not bitmaps[0].any()


@pytest.mark.parametrize("jit_compile", [False, True])
def test_per_character_equals_encoding_every_position(jit_compile):
    encoder = glyph_encoder()
    layer = PerCharacter(encoder)
    layer(POINTS)
    expected = encoder(POINTS.ravel()).numpy().reshape(2, 4, -1)
    np.testing.assert_allclose(
        tf.function(layer, jit_compile=jit_compile)(POINTS), expected, 0, 1e-5
    )
    np.testing.assert_allclose(layer.tabulated()(POINTS), expected, 0, 1e-5)


@settings(derandomize=True, deadline=None, max_examples=15)
@given(st.lists(st.lists(st.integers(0, 5), max_size=4), min_size=1, max_size=5))
def test_packed_gru_equals_the_plain_one(texts):
    rows = np.array([text + [-1] * (4 - len(text)) for text in texts], "int32")
    vectors = np.random.default_rng(0).normal(size=(6, 3)).astype("float32")
    layer = PackedGRU(5)
    layer(vectors, rows)
    layer.gru.cell.bias.assign(np.linspace(-1, 1, 30).reshape(2, 15))
    expected = layer.gru(vectors[rows], mask=tf.constant(rows >= 0))
    np.testing.assert_allclose(layer(vectors, rows), expected, atol=1e-5)
