import keras
import numpy as np
import pytest

from glyphtf import InputError, TextClassifier, gdce
from glyphtf.glyphs import FontSet
from glyphtf.layers import SSA, Wildcard
from glyphtf.models import CAE

TEXTS, LABELS = ["海と河", "林と森"], ["water", "wood"]
RARE = "淸刋𠮷"


def build(texts=TEXTS, **options):
    characters = "".join(TEXTS) + RARE
    return TextClassifier.from_corpus(texts, LABELS, "clcnn", characters=characters, **options)


def noises(model):
    return [layer for layer in model.network.layers if isinstance(layer, SSA | Wildcard)]


def test_the_default_is_the_papers_system():
    model = build()
    assert [layer.gamma for layer in noises(model)] == [2.0]
    kernels = [tuple(w.shape) for w in model.trainable_weights if len(w.shape) > 1]
    assert kernels == [(3, 10, 512), *[(3, 512, 512)] * 3, (4 * 512, 2)]


@pytest.mark.parametrize("train_encoder", [False, True])
def test_any_character_is_embedded_from_its_glyph(train_encoder):
    expected = gdce.load().embed(gdce.render(RARE + " ", FontSet(face="JP")))
    vectors = build(train_encoder=train_encoder).embed_characters(RARE + "ก")
    np.testing.assert_allclose(vectors, expected, atol=1e-4)
    assert len(np.unique(vectors, axis=0)) == 4


def test_a_trained_encoder_is_a_copy_and_is_saved(tmp_path):
    vae, glyphs = gdce.load(), gdce.render("海", FontSet(face="JP"))
    before, model = vae.embed(glyphs), build(embedding=vae, train_encoder=True)
    model.fit(TEXTS, LABELS, epochs=1, verbose=0)
    assert np.abs(model.embed_characters("海") - before).max() > 1e-3
    np.testing.assert_array_equal(vae.embed(glyphs), before)
    model.save(tmp_path / "joint.keras")
    loaded = keras.saving.load_model(tmp_path / "joint.keras", compile=False)
    np.testing.assert_allclose(loaded.predict(TEXTS), model.predict(TEXTS), atol=1e-5)


def test_the_embedding_and_the_augmentation_are_options(tmp_path):
    CAE(dimensions=3).save(tmp_path / "cae.keras")
    model = build(embedding=tmp_path / "cae.keras", augmentation="wildcard", wildcard_rate=0.2)
    assert model.embed_characters("海").shape == (1, 3)
    assert [layer.rate for layer in noises(model)] == [0.2]
    assert noises(build(augmentation=None)) == []
    with pytest.raises(InputError, match="Unknown augmentation 'dropout'"):
        build(augmentation="dropout")


def test_a_documents_logits_are_the_mean_of_its_windows():
    document = "".join(np.random.default_rng(0).choice(list("海河林森と"), 150))
    model = build([document, document])
    assert model.features.window == 128
    windows = [document[start : start + 128] for start in range(150 - 127)]
    logs = np.log(model.predict([document, *windows]))
    odds = logs[:, 0] - logs[:, 1]
    assert odds[1:].std() > 1e-3
    assert odds[0] == pytest.approx(odds[1:].mean(), abs=1e-5)
