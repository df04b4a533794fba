import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from glyphtf import InputError, gdce
from glyphtf.analysis import latents
from glyphtf.models.autoencoder import BetaVAE

GROUPS = np.repeat(["水", "木", "糸", "鬯"], [200, 200, 595, 5])
NOISE = np.random.default_rng(0).normal(size=(1000, 3))
DISENTANGLED = NOISE + np.stack([GROUPS == "水", GROUPS == "木", GROUPS == "糸"], 1) * [9, -9, 9]


def test_each_dimension_names_the_group_that_it_separates():
    ranked = latents.separations(DISENTANGLED, GROUPS)
    assert [groups[0] for groups in ranked] == [("水", 1), ("木", 0), ("糸", 1)]
    assert dict(ranked[0]) == pytest.approx(
        {name: roc_auc_score(name == GROUPS, DISENTANGLED[:, 0]) for name in "水木糸"}
    )


def test_the_gap_is_high_only_where_one_dimension_alone_tells_a_group():
    assert latents.information_gaps(DISENTANGLED, GROUPS)["水"] > 0.5
    assert latents.information_gaps(DISENTANGLED[:, [0, 0, 1]], GROUPS)["水"] == 0
    assert latents.information_gaps(NOISE, GROUPS)["水"] < 0.02


def test_groups_that_are_all_too_small_are_refused():
    with pytest.raises(InputError, match="No group"):
        latents.separations(NOISE, GROUPS, smallest=600)


def test_a_traversal_moves_one_dimension():
    vae = BetaVAE(dimensions=3)
    drawn = latents.traverse(vae, np.ones(3), 1, [-2, 0])
    np.testing.assert_allclose(drawn, vae.draw(np.array([[1.0, -1, 1], [1, 1, 1]])), atol=1e-6)


def test_a_dimension_that_is_the_prior_has_no_kl():
    vae = BetaVAE(dimensions=2)
    vae.encoder.get_layer("mean").set_weights([np.zeros((256, 2)), np.array([0.0, 2.0])])
    vae.encoder.get_layer("log_variance").bias.assign([0.0, 0.0])
    np.testing.assert_allclose(latents.kl_by_dimension(vae, gdce.render("語")), [0, 2])
