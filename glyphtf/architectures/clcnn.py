"""Aoki et al.'s system: a GDCE, semantic sub-character augmentation and the CLCNN."""

import math
import os

import keras
import numpy as np

from glyphtf import gdce
from glyphtf.architectures.base import Architecture, Plan, Setup
from glyphtf.errors import InputError
from glyphtf.features.windows import Windows
from glyphtf.layers.character_table import CharacterTable
from glyphtf.layers.glyph_render import GlyphRender
from glyphtf.layers.ssa import SSA
from glyphtf.layers.wildcard import Wildcard
from glyphtf.models.autoencoder import GLYPH_SIZE, Autoencoder, glyph_encoder
from glyphtf.models.clcnn import clcnn
from glyphtf.training.optimizers.cosine import AnnealedAdam

_TITLE_WINDOW = 80
_DOCUMENT_WINDOW = 128
_GLYPHS_AT_ONCE = 4096


def _build(
    setup: Setup,
    embedding: Autoencoder | str | os.PathLike[str] = "gdce",
    augmentation: str | None = "ssa",
    gamma: float = 2.0,
    wildcard_rate: float = 0.1,
    window: int | None = None,
    train_encoder: bool = False,
) -> tuple[Windows, keras.Model]:
    """Build the CLCNN.

    Args:
        embedding: "gdce" for the shipped β-VAE, or a trained `BetaVAE` or `CAE`, or its file.
        augmentation: "ssa", "wildcard" or None.
        gamma: SSA's largest shift.
        wildcard_rate: The share of characters that "wildcard" zeroes.
        window: By default 80 characters, or 128 if most texts are longer than 80.
        train_encoder: Train a copy of the glyph encoder together with the classifier.
    """
    augmentations = {"ssa": SSA(gamma), "wildcard": Wildcard(wildcard_rate), None: None}
    if augmentation not in augmentations:
        raise InputError(f"Unknown augmentation {augmentation!r}. Choose ssa, wildcard or None.")
    if not isinstance(embedding, Autoencoder):
        embedding = gdce.load(None if embedding == "gdce" else embedding)
    if window is None:
        length = min(np.median(setup.points.row_lengths()), setup.max_length or math.inf)
        window = _TITLE_WINDOW if length <= _TITLE_WINDOW else _DOCUMENT_WINDOW
    encoder = (_trainable_encoder if train_encoder else _frozen_table)(embedding, setup)
    network = clcnn(
        encoder, setup.label_count, window, augmentations[augmentation], setup.multi_label
    )
    return Windows(window, setup.max_length), network


def _frozen_table(autoencoder: Autoencoder, setup: Setup) -> CharacterTable:
    """A vector for every character of the fonts; any other gets the blank glyph's."""
    points = setup.fonts.code_points_among(setup.characters)
    characters = [" ", *map(chr, points)]
    vectors = np.concatenate(
        [
            autoencoder.embed(gdce.render(characters[start : start + _GLYPHS_AT_ONCE], setup.fonts))
            for start in range(0, len(characters), _GLYPHS_AT_ONCE)
        ]
    )
    return CharacterTable(points, vectors[1:], default=vectors[0], dtype="float32")


def _trainable_encoder(autoencoder: Autoencoder, setup: Setup) -> keras.Model:
    encoder = glyph_encoder(autoencoder.dimensions)
    trained = keras.Model(autoencoder.encoder.input, autoencoder.encoder.output["mean"])
    encoder.set_weights(trained.get_weights())
    points = keras.Input((), dtype="int32")
    glyphs = GlyphRender(GLYPH_SIZE, setup.fonts, characters=setup.characters)(points)
    # Drops the padding mask, which the convolutions would warn about.
    glyphs = keras.ops.reshape(glyphs, (-1, *glyphs.shape[1:]))
    return keras.Model(points, encoder(glyphs)["mean"], name="glyph_encoder")


def _plan(setup: Setup) -> Plan:
    return Plan(batch_size=64, epochs=16)


CLCNN = Architecture(_build, _plan, lambda: AnnealedAdam(1e-3, name="clcnn_adam"))
