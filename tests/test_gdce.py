import keras
import numpy as np
import pytest
from tensorboard.backend.event_processing.plugin_event_multiplexer import EventMultiplexer

from glyphtf import InputError, gdce
from glyphtf.glyphs import FontSet
from glyphtf.models import CAE, BetaVAE


def test_the_shipped_decoder_draws_each_character_most_like_itself():
    vae, glyphs = gdce.load(), gdce.render("迫追綱縄語汉國あアa한국", FontSet(face="JP"))
    drawn = vae.draw(vae.embed(glyphs))
    errors = ((drawn[:, None] - glyphs) ** 2).sum(axis=(2, 3, 4))
    assert errors.argmin(axis=1).tolist() == list(range(len(glyphs)))


def test_the_shipped_vectors_are_near_the_prior_that_gamma_assumes():
    vectors = gdce.load().embed(gdce.render(gdce.jis_characters()[600::30]))
    np.testing.assert_allclose(vectors.std(axis=0), 1, atol=0.4)


def test_training_ones_own_logs_metrics_and_glyphs_and_reloads(tmp_path):
    keras.utils.set_random_seed(0)
    glyphs = gdce.render("迫追綱縄")
    vae = BetaVAE(dimensions=4)
    gdce.train(vae, glyphs, valid=glyphs[:1], epochs=3, logdir=tmp_path / "logs", verbose=0)
    assert vae.history.history["loss"][-1] < vae.history.history["loss"][0]
    events = EventMultiplexer().AddRunsFromDirectory(str(tmp_path / "logs"))
    tags = {run: set(kinds["tensors"]) for run, kinds in events.Reload().Runs().items()}
    assert {"epoch_kl", "epoch_reconstruction"} <= tags["train"] & tags["validation"]
    assert tags["glyphs"] == {"reconstructions"}
    vae.save(tmp_path / "own.keras")
    np.testing.assert_array_equal(
        gdce.load(tmp_path / "own.keras").embed(glyphs), vae.embed(glyphs)
    )


def test_the_papers_set_holds_both_kanji_levels():
    assert sum("一" <= character <= "鿿" for character in gdce.jis_characters()) == 6355 + 1  # 仝


def test_mistakes_are_named(tmp_path):
    with pytest.raises(InputError, match="No font has 1 of the characters, such as ก"):
        gdce.render("語ก")
    with pytest.raises(InputError, match="Nothing to train"):
        gdce.train(CAE(), gdce.render(""))
    with pytest.raises(InputError, match=r"Cannot read .*absent"):
        gdce.load(tmp_path / "absent.keras")
    keras.Sequential([keras.Input((1,)), keras.layers.Dense(1)]).save(tmp_path / "other.keras")
    with pytest.raises(InputError, match="not an autoencoder"):
        gdce.load(tmp_path / "other.keras")
