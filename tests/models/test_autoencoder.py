import keras
import numpy as np
import pytest
from scipy import integrate, special, stats

from glyphtf import InputError, gdce
from glyphtf.models.autoencoder import CAE, BetaVAE, kl_divergence


@pytest.fixture(scope="module")
def glyphs():
    return gdce.render("語迫追綱縄あ")


@pytest.mark.parametrize(("mean", "sigma"), [(0.0, 1.0), (1.5, 0.3), (-2.0, 2.5)])
def test_kl_equals_its_closed_form_and_its_integral(mean, sigma):
    posterior = stats.norm(mean, sigma)
    integral, _ = integrate.quad(
        lambda z: posterior.pdf(z) * (posterior.logpdf(z) - stats.norm.logpdf(z)), -30, 30
    )
    closed_form = -np.log(sigma) + (sigma**2 + mean**2 - 1) / 2
    kl = float(kl_divergence(np.float32(mean), np.float32(2 * np.log(sigma))))
    assert [closed_form, integral] == pytest.approx([kl, kl], abs=1e-5)


def test_the_vaes_loss_is_summed_cross_entropy_plus_beta_kl(glyphs):
    vae = BetaVAE(beta=3)
    vae.compile()
    outputs = {name: value.numpy() for name, value in vae(glyphs).items()}
    ink, paper = special.log_expit(outputs["logits"]), special.log_expit(-outputs["logits"])
    error = -(glyphs * ink + (1 - glyphs) * paper).sum() / len(glyphs)
    kl = np.sum(kl_divergence(outputs["mean"], outputs["log_variance"])) / len(glyphs)
    expected = {"reconstruction": error, "kl": kl, "loss": error + 3 * kl}
    assert vae.evaluate(glyphs, return_dict=True, verbose=0) == pytest.approx(expected, rel=1e-4)


def test_the_caes_loss_is_summed_squared_error(glyphs):
    cae = CAE(dimensions=3)
    cae.compile()
    error = ((cae.draw(cae.embed(glyphs)) - glyphs) ** 2).sum() / len(glyphs)
    expected = {"reconstruction": error, "loss": error}
    assert cae.evaluate(glyphs, return_dict=True, verbose=0) == pytest.approx(expected, rel=1e-4)


def test_the_vae_samples_in_training_alone(glyphs):
    vae = BetaVAE(seed=0)
    assert not np.array_equal(*(vae(glyphs, training=True)["logits"] for _ in range(2)))
    np.testing.assert_array_equal(*(vae(glyphs)["logits"] for _ in range(2)))


def test_plain_fit_with_validation_then_save_and_load(glyphs, tmp_path):
    keras.utils.set_random_seed(0)
    vae = BetaVAE(beta=4)
    vae.compile(optimizer="adam")
    history = vae.fit(glyphs[1:], validation_data=glyphs[:1], epochs=3, verbose=0).history
    assert np.isfinite([history["val_loss"], history["val_kl"]]).all()
    assert history["reconstruction"][-1] < history["reconstruction"][0]
    vae.save(tmp_path / "vae.keras")
    loaded = keras.saving.load_model(tmp_path / "vae.keras")
    assert loaded.beta == 4
    np.testing.assert_array_equal(loaded.embed(glyphs[:1]), loaded.embed(glyphs[:1]))
    np.testing.assert_allclose(loaded.embed(glyphs[:1]), vae.embed(glyphs[:1]), atol=1e-6)


@pytest.mark.parametrize("options", [{"beta": -1}, {"dimensions": 0}])
def test_a_bad_setting_is_refused(options):
    with pytest.raises(InputError, match=next(iter(options))):
        BetaVAE(**options)
