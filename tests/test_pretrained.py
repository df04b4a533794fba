import subprocess
import sys
from importlib.resources import files
from pathlib import Path

import keras
import matplotlib
import numpy as np
import pytest

from glyphtf import layers
from glyphtf.errors import InputError
from glyphtf.glyphs import FontSet
from glyphtf.pretrained import glyph_vectors, load_encoder, similar
from glyphtf.text import CodePoints

LATIN_FONT = Path(matplotlib.get_data_path()) / "fonts" / "ttf" / "DejaVuSansMono.ttf"


def test_the_asset_fits_in_five_megabytes():
    assert len(files("glyphtf").joinpath("assets/glyph_encoder.npz").read_bytes()) <= 5_000_000


def test_the_shipped_vectors_are_the_encoders():
    points = list(map(ord, "迫網語한あ"))
    encoded = load_encoder()(FontSet().render(points, 32)[..., None] / 255)
    np.testing.assert_allclose(glyph_vectors(points), encoded, atol=0.01)


def test_blank_and_missing_characters_have_no_vector():
    norms = np.linalg.norm(glyph_vectors([ord("好"), ord(" "), ord("🐷"), 0x10FFFF]), axis=1)
    np.testing.assert_allclose(norms, [1, 0, 0, 0], atol=1e-6)


@pytest.mark.parametrize(("character", "alike"), ["迫伯", "綱鋼", "日曰", "カ力", "한함", "oо"])
def test_neighbours_look_alike(character, alike):
    neighbours, cosines = zip(*similar(character), strict=True)
    assert alike in neighbours
    assert character not in neighbours
    assert list(cosines) == sorted(cosines, reverse=True)


def test_the_command_imports_neither_tensorflow_nor_keras():
    command = [sys.executable, "-X", "importtime", "-m", "glyphtf", "similar", "迫"]
    run = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    assert "伯\t0." in run.stdout
    packages = {line.split("|")[-1].strip().split(".")[0] for line in run.stderr.splitlines()}
    assert "numpy" in packages
    assert not packages & {"tensorflow", "keras", "pandas", "scipy", "sklearn", "matplotlib"}


def test_a_users_font_goes_through_the_encoder():
    fonts = FontSet(LATIN_FONT)
    latin, cyrillic, other, missing = glyph_vectors(map(ord, "oоw好"), fonts)
    assert latin @ cyrillic > 0.99 > latin @ other
    assert not missing.any()
    assert not np.allclose(latin, glyph_vectors([ord("o")])[0], atol=0.01)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(("迫る",), "one character"), (("🐷",), "U\\+1F437"), (("迫", 0), "at least 1")],
)
def test_mistakes(arguments, message):
    with pytest.raises(InputError, match=message):
        similar(*arguments)


@pytest.mark.filterwarnings("error::UserWarning")
def test_the_encoder_fits_a_users_model_of_strings_without_a_warning(tmp_path):
    strings = keras.Input((), dtype="string")
    render = layers.GlyphRender(size=32, characters="熊猫Ｐｶﾞ")
    encoder = keras.Sequential([render, load_encoder()])
    vectors = layers.PerCharacter(encoder)(CodePoints(max_length=2)(strings))
    model = keras.Model(strings, keras.layers.GlobalAveragePooling1D()(vectors))
    model.save(tmp_path / "own.keras")
    model = keras.saving.load_model(tmp_path / "own.keras")
    texts = np.array(["", "熊猫", "熊猫猫", "猫", "P", "ガ", "犬"], object)
    blank, bear_cat, cut, cat, letter, kana, unlisted = together = model.predict(texts, verbose=0)
    np.testing.assert_allclose(model.predict(texts, batch_size=1, verbose=0), together, atol=1e-5)
    np.testing.assert_allclose([cut, unlisted], [bear_cat, blank], atol=1e-5)
    assert cat @ glyph_vectors([ord("猫")])[0] > 0.99
    assert max(letter @ blank, kana @ blank) < 0.9
