"""Glyph-aware disentangled character embeddings: the shipped β-VAE, and training one's own."""

import math
import os
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import keras
import numpy as np

from glyphtf.errors import InputError
from glyphtf.forking import check_not_forked
from glyphtf.glyphs import FontSet
from glyphtf.models.autoencoder import GLYPH_SIZE, Autoencoder, BetaVAE
from glyphtf.training.optimizers.conv_muon import ConvMuon

WEIGHTS = Path(__file__).parent / "assets" / "gdce.npz"
_SHOWN_GLYPHS = 16

AnyAutoencoder = TypeVar("AnyAutoencoder", bound=Autoencoder)


def load(path: str | os.PathLike[str] | None = None) -> Autoencoder:
    """The autoencoder in a `.keras` file, or by default the shipped β-VAE."""
    if path is None:
        vae = BetaVAE()
        with np.load(WEIGHTS) as arrays:
            vae.set_weights([arrays[name].astype("float32") for name in arrays.files])
        return vae
    advice = "Train one with glyphtf.gdce.train and save it as a .keras file."
    try:
        model = keras.saving.load_model(path, compile=False)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read an autoencoder from {path}. {advice}") from error
    if not isinstance(model, Autoencoder):
        raise InputError(f"{path} holds a {type(model).__name__}, not an autoencoder. {advice}")
    return model


def render(characters: Iterable[str], fonts: FontSet | None = None) -> np.ndarray:
    """Draw characters as an autoencoder reads them: [characters, 64, 64, 1] in 0..1."""
    fonts, characters = fonts or FontSet(), list(characters)
    if missing := fonts.missing(characters):
        raise InputError(
            f"No font has {len(missing)} of the characters, such as {''.join(missing[:10])}. "
            "Add a font that does, or leave out FontSet.missing(characters)."
        )
    return fonts.render(map(ord, characters), GLYPH_SIZE)[..., None] / np.float32(255)


def standard_characters(codec: str, first: int, last: int, fonts: FontSet | None = None) -> str:
    """The fonts' characters, in NFKC, between two codes of a two-byte national encoding."""
    decoded = (code.to_bytes(2).decode(codec, "replace") for code in range(first, last + 1))
    normal = (unicodedata.normalize("NFKC", text) for text in decoded if "\ufffd" not in text)
    distinct = dict.fromkeys(c for c in normal if len(c) == 1 and not c.isspace())
    missing = set((fonts or FontSet()).missing(distinct))
    return "".join(character for character in distinct if character not in missing)


def jis_characters(fonts: FontSet | None = None) -> str:
    """JIS X 0208, from which the paper takes its set: kanji levels 1 and 2, kana and symbols."""
    return standard_characters("euc_jp", 0xA1A1, 0xF4A6, fonts)


def train(
    autoencoder: AnyAutoencoder,
    glyphs: np.ndarray,
    *,
    valid: np.ndarray | None = None,
    epochs: int = 50,
    batch_size: int = 64,
    learning_rate: float = 7e-3,
    logdir: str | os.PathLike[str] | None = None,
    callbacks: Sequence[keras.callbacks.Callback] = (),
    verbose: int | str = "auto",
) -> AnyAutoencoder:
    """Fit a `BetaVAE` or a `CAE` to glyphs from `render`, with Muon and a cosine decay.

    With `logdir`, TensorBoard gets the metrics and some reconstructed glyphs at every epoch.
    """
    check_not_forked()
    if len(glyphs) == 0 or epochs < 1:
        raise InputError(f"Nothing to train: {len(glyphs)} glyphs for {epochs} epochs.")
    steps = epochs * math.ceil(len(glyphs) / batch_size)
    warmup = min(steps // 10, 100)
    rate = keras.optimizers.schedules.CosineDecay(
        0.0, steps - warmup, warmup_target=learning_rate, warmup_steps=warmup
    )
    autoencoder.compile(
        optimizer=ConvMuon(
            rate, momentum=0.9, adam_beta_2=0.99, weight_decay=0.03, adam_weight_decay=None
        )
    )
    if logdir is not None:
        shown = glyphs[:: math.ceil(len(glyphs) / _SHOWN_GLYPHS)]
        board = keras.callbacks.TensorBoard(logdir, write_graph=False)
        callbacks = [*callbacks, board, Reconstructions(logdir, shown)]
    autoencoder.fit(
        glyphs,
        validation_data=valid,
        batch_size=batch_size,
        epochs=epochs,
        callbacks=list(callbacks),
        verbose=verbose,
    )
    return autoencoder


class Reconstructions(keras.callbacks.Callback):
    """After each epoch, show `glyphs` above their reconstructions in TensorBoard."""

    def __init__(self, logdir: str | os.PathLike[str], glyphs: np.ndarray):
        import tensorflow as tf  # the rest of this module also runs on JAX alone

        super().__init__()
        self.glyphs = glyphs
        self.writer = tf.summary.create_file_writer(str(Path(logdir) / "glyphs"))

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        import tensorflow as tf

        drawn = self.model.draw(self.model.embed(self.glyphs))
        sheet = np.vstack([np.hstack(list(self.glyphs)), np.hstack(list(drawn))])
        with self.writer.as_default(step=epoch):
            tf.summary.image("reconstructions", 1 - sheet[None])
        self.writer.flush()
