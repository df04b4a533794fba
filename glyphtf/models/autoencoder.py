"""The glyph autoencoders of Aoki et al. (2020): the β-VAE and its baseline, the CAE."""

import math
from typing import Any

import keras
from keras import layers, ops

from glyphtf.errors import InputError
from glyphtf.forking import check_not_forked, refuses_forks
from glyphtf.layers.sampler import Sampler

GLYPH_SIZE = 64
DIMENSIONS = 10
_FILTERS = (32, 32, 64, 64)
_HIDDEN = 256
_GRID = GLYPH_SIZE // 2 ** len(_FILTERS)
_RELU = {"activation": "relu", "kernel_initializer": "he_uniform"}


def glyph_encoder(dimensions: int = DIMENSIONS, variational: bool = False) -> keras.Model:
    """Glyphs [batch, 64, 64, 1] -> `mean`, and `log_variance` if variational, [batch, d]."""
    glyphs = hidden = keras.Input((GLYPH_SIZE, GLYPH_SIZE, 1), name="glyphs")
    for filters in _FILTERS:
        hidden = layers.Conv2D(filters, 4, 2, "same", **_RELU)(hidden)
    hidden = layers.Dense(_HIDDEN, **_RELU)(layers.Flatten()(hidden))
    heads = {"mean": layers.Dense(dimensions, dtype="float32", name="mean")(hidden)}
    if variational:
        # Little noise at first: with σ near 1 the decoder learns to ignore most dimensions.
        heads["log_variance"] = layers.Dense(
            dimensions,
            kernel_initializer="zeros",
            bias_initializer=keras.initializers.Constant(-4.0),
            dtype="float32",
            name="log_variance",
        )(hidden)
    return keras.Model(glyphs, heads, name="encoder")


def glyph_decoder(dimensions: int = DIMENSIONS) -> keras.Model:
    """The encoder mirrored: vectors [batch, d] -> the pixels' logits, [batch, 64, 64, 1]."""
    vectors = keras.Input((dimensions,), name="vectors")
    hidden = layers.Dense(_HIDDEN, dtype="float32", **_RELU)(vectors)
    hidden = layers.Dense(_GRID * _GRID * _FILTERS[-1], **_RELU)(hidden)
    hidden = layers.Reshape((_GRID, _GRID, _FILTERS[-1]))(hidden)
    for filters in reversed(_FILTERS[:-1]):
        hidden = layers.Conv2DTranspose(filters, 4, 2, "same", **_RELU)(hidden)
    logits = layers.Conv2DTranspose(1, 4, 2, "same")(hidden)
    return keras.Model(vectors, layers.Identity(dtype="float32")(logits), name="decoder")


def kl_divergence(mean: Any, log_variance: Any) -> Any:
    """KL(N(μ, σ²) ‖ N(0, 1)) = (μ² + σ² − 1 − log σ²) / 2 in nats, for each dimension."""
    return (ops.square(mean) + ops.exp(log_variance) - 1 - log_variance) / 2


@refuses_forks
class Autoencoder(keras.Model):
    """An `encoder` and a `decoder` of glyphs, [batch, 64, 64, 1] in 0..1.

    `fit`, `evaluate` and `validation_data` take glyphs alone, and `compile` needs no loss.
    `predict` returns the encoder's outputs and `logits`, the reconstruction before its sigmoid.
    """

    def __init__(self, dimensions: int, variational: bool, **kwargs: Any):
        check_not_forked()
        if dimensions < 1:
            raise InputError(f"`dimensions` must be 1 or more, but is {dimensions}.")
        super().__init__(**kwargs)
        self.dimensions = dimensions
        self.encoder = glyph_encoder(dimensions, variational)
        self.decoder = glyph_decoder(dimensions)
        self.reconstruction = keras.metrics.Mean(name="reconstruction")

    def embed(self, glyphs: Any) -> Any:
        """The glyphs' vectors, [batch, d], as a NumPy array. Nothing is sampled."""
        return self.encoder.predict(glyphs, batch_size=64, verbose=0)["mean"]

    def draw(self, vectors: Any) -> Any:
        """The glyphs that vectors stand for, [batch, 64, 64, 1] in 0..1, as a NumPy array."""
        return ops.convert_to_numpy(ops.sigmoid(self.decoder(vectors)))

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "dimensions": self.dimensions}


@keras.saving.register_keras_serializable("glyphtf")
class BetaVAE(Autoencoder):
    """The β-VAE, whose means are the GDCE. Loss: cross-entropy summed over pixels + β·KL.

    Its metrics are `reconstruction` and `kl`, in nats a glyph. Evaluation decodes the mean.

    >>> vae = BetaVAE(beta=8.0)
    >>> vae.compile(optimizer="adam")
    >>> vae.fit(glyphs, validation_data=other_glyphs, epochs=10)
    """

    def __init__(
        self,
        dimensions: int = DIMENSIONS,
        beta: float = 8.0,
        seed: int | None = None,
        **kwargs: Any,
    ):
        if not 0 <= beta < math.inf:
            raise InputError(f"`beta` must be a finite number, 0 or more, but is {beta}.")
        super().__init__(dimensions, variational=True, **kwargs)
        self.beta = beta
        self.sampler = Sampler(seed=seed, dtype="float32")
        self.kl = keras.metrics.Mean(name="kl")
        self.built = True

    def call(self, glyphs: Any, training: bool = False) -> dict[str, Any]:
        latent = self.encoder(glyphs)
        sample = self.sampler([latent["mean"], latent["log_variance"]], training=training)
        return {**latent, "logits": self.decoder(sample)}

    def compute_loss(
        self, x: Any, y: Any, y_pred: Any, sample_weight: Any = None, training: bool = True
    ) -> Any:
        logits = y_pred["logits"]
        error = ops.sum(ops.softplus(logits) - logits * ops.cast(x, logits.dtype), axis=(1, 2, 3))
        kl = ops.sum(kl_divergence(y_pred["mean"], y_pred["log_variance"]), axis=1)
        self.reconstruction.update_state(error, sample_weight)
        self.kl.update_state(kl, sample_weight)
        return _batch_loss(error + self.beta * kl, sample_weight)

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "beta": self.beta, "seed": self.sampler.seed}


@keras.saving.register_keras_serializable("glyphtf")
class CAE(Autoencoder):
    """The convolutional autoencoder. Its loss is the squared error summed over pixels."""

    def __init__(self, dimensions: int = DIMENSIONS, **kwargs: Any):
        super().__init__(dimensions, variational=False, **kwargs)
        self.built = True

    def call(self, glyphs: Any) -> dict[str, Any]:
        latent = self.encoder(glyphs)
        return {**latent, "logits": self.decoder(latent["mean"])}

    def compute_loss(
        self, x: Any, y: Any, y_pred: Any, sample_weight: Any = None, training: bool = True
    ) -> Any:
        drawn = ops.sigmoid(y_pred["logits"])
        error = ops.sum(ops.square(drawn - ops.cast(x, drawn.dtype)), axis=(1, 2, 3))
        self.reconstruction.update_state(error, sample_weight)
        return _batch_loss(error, sample_weight)


def _batch_loss(losses: Any, weights: Any) -> Any:
    return ops.mean(losses if weights is None else losses * ops.cast(weights, losses.dtype))
