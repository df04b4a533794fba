import keras
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from glyphtf import InputError
from glyphtf.layers import SSA, Sampler, Wildcard

VECTORS = np.random.default_rng(0).normal(size=(40, 50, 10)).astype("float32")


class SamplerAtUnitVariance(keras.layers.Layer):
    def __init__(self, seed=None):
        super().__init__()
        self.sampler = Sampler(seed=seed)
        self.supports_masking = True

    def call(self, mean, training=False):
        return self.sampler([mean, keras.ops.zeros_like(mean)], training=training)


NOISES = [SSA, Wildcard, SamplerAtUnitVariance]


@settings(max_examples=10, deadline=None, derandomize=True)
@given(gamma=st.floats(0.5, 5), width=st.integers(1, 10))
def test_ssa_moves_exactly_one_dimension_within_gamma(gamma, width):
    vectors = VECTORS[..., :width]
    shifts = SSA(gamma, seed=0)(vectors, training=True).numpy() - vectors
    assert ((shifts != 0).sum(axis=-1) == 1).all()
    assert -gamma - 1e-5 <= shifts.min() < -0.95 * gamma
    assert 0.95 * gamma < shifts.max() <= gamma + 1e-5
    np.testing.assert_allclose((shifts != 0).mean(axis=(0, 1)), 1 / width, atol=0.04)


def test_wildcard_zeroes_whole_characters_and_leaves_the_rest():
    result = Wildcard(0.3, seed=0)(VECTORS, training=True).numpy()
    zeroed = (result == 0).all(axis=-1)
    assert zeroed.mean() == pytest.approx(0.3, abs=0.04)
    np.testing.assert_array_equal(result[~zeroed], VECTORS[~zeroed])


def test_sampler_draws_from_the_given_normal():
    log_variance = np.full_like(VECTORS, np.log(9))
    noise = Sampler(seed=0)([VECTORS, log_variance], training=True).numpy() - VECTORS
    assert (noise.mean(), noise.std()) == pytest.approx((0, 3), abs=0.07)


@pytest.mark.parametrize("noise", NOISES)
def test_nothing_moves_at_inference(noise):
    np.testing.assert_array_equal(noise()(VECTORS), VECTORS)


@pytest.mark.parametrize("noise", NOISES)
def test_a_seed_repeats_the_draws_but_each_call_is_new(noise):
    layer = noise(seed=1)
    first, second = layer(VECTORS, training=True), layer(VECTORS, training=True)
    np.testing.assert_array_equal(noise(seed=1)(VECTORS, training=True), first)
    assert not np.array_equal(first, second)


@pytest.mark.parametrize("noise", NOISES)
def test_padding_is_spared_and_the_mask_passes_on(noise):
    ids = np.tile([1, 2, 3, 0, 0], (30, 1))
    vectors = keras.layers.Embedding(4, 10, mask_zero=True)(ids)
    result = noise(seed=0)(vectors, training=True)
    np.testing.assert_array_equal(result[:, 3:], vectors[:, 3:])
    assert not np.array_equal(result[:, :3], vectors[:, :3])
    np.testing.assert_array_equal(result._keras_mask, ids > 0)


@pytest.mark.parametrize("policy", ["float32", "mixed_bfloat16"])
def test_all_three_train_and_reload_in_a_users_model(policy, tmp_path):
    ids = keras.Input((None,), dtype="int32")
    vectors = keras.layers.Embedding(4, 6, mask_zero=True)(ids)
    vectors = Sampler(seed=1, dtype=policy, name="sampler")([vectors, vectors])
    vectors = SSA(0.5, seed=2, dtype=policy, name="ssa")(vectors)
    vectors = Wildcard(0.2, seed=3, dtype=policy, name="wildcard")(vectors)
    model = keras.Model(ids, keras.layers.GlobalAveragePooling1D()(vectors))
    model.compile("sgd", "mse")
    assert np.isfinite(model.train_on_batch(np.array([[1, 2, 0]]), np.ones((1, 6))))
    model.save(tmp_path / "model.keras")
    loaded = keras.saving.load_model(tmp_path / "model.keras")
    assert [loaded.get_layer(name).seed for name in ("sampler", "ssa", "wildcard")] == [1, 2, 3]
    assert (loaded.get_layer("ssa").gamma, loaded.get_layer("wildcard").rate) == (0.5, 0.2)
    np.testing.assert_allclose(loaded(np.array([[1, 2, 0]])), model(np.array([[1, 2]])))


@pytest.mark.parametrize(("layer", "value"), [(SSA, -1), (SSA, np.nan), (Wildcard, 1)])
def test_a_bad_setting_is_refused(layer, value):
    with pytest.raises(InputError, match=str(value)):
        layer(value)
