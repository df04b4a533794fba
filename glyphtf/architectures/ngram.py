"""`ngram`, and `hybrid`, the default, which also reads the characters' shapes."""

import math
from typing import Any

import keras
import numpy as np

from glyphtf import pretrained
from glyphtf.architectures.base import Architecture, Plan, Setup
from glyphtf.errors import InputError
from glyphtf.features import views
from glyphtf.features.base import Features
from glyphtf.features.hybrid import HybridFeatures
from glyphtf.features.lookalikes import candidate_table
from glyphtf.features.ngrams import NGrams
from glyphtf.features.vocabulary import Vocabulary, count_ngrams
from glyphtf.layers.character_table import CharacterTable
from glyphtf.models import ngrams as models
from glyphtf.models.head import FUSION, SCORES
from glyphtf.training import hinge
from glyphtf.training.optimizers import table_adam

_VOCABULARY_BYTES = 27_000_000
_BYTES_BESIDE_A_ROW = 20  # key, count, importance, accumulator
_BATCH_CHARACTERS = 40_000
_ENOUGH_TEXTS = 400_000
_ENOUGH_CHARACTERS = 15_000_000


def _build_ngram(setup: Setup, vocabulary_size: int | None = None) -> tuple[Features, keras.Model]:
    """Build the n-gram model.

    Args:
        vocabulary_size: The most n-grams to keep. The default keeps the model file under 40 MB.
    """
    return _ngram(setup, _count(setup, vocabulary_size))


def _build_hybrid(
    setup: Setup, vocabulary_size: int | None = None, glyphs: bool = True
) -> tuple[Features, keras.Model]:
    """Build the default model.

    Args:
        vocabulary_size: As for `ngram`.
        glyphs: If false, leave out all that comes from glyphs, to measure what they add.
    """
    vocabulary = _count(setup, vocabulary_size)
    table = _glyph_table(setup) if glyphs else None
    points, counts = vocabulary.characters()
    learned = points[(counts > 1) & (points != views.MARK)]
    characters = models.character_encoder([0, *learned], table)
    return _hybrid(setup, vocabulary, characters)


def _extend_ngram(
    setup: Setup, old: Features, trained: keras.Model
) -> tuple[Features, keras.Model]:
    features, network = _ngram(setup, _count(setup, base=old))
    return features, _start_from(trained, network)


def _extend_hybrid(
    setup: Setup, old: Features, trained: keras.Model
) -> tuple[Features, keras.Model]:
    features, network = _hybrid(
        setup, _count(setup, base=old), trained.get_layer(models.CHARACTERS)
    )
    return features, _start_from(trained, network)


def _ngram(setup: Setup, vocabulary: Vocabulary) -> tuple[Features, keras.Model]:
    features = NGrams.of(vocabulary, setup.max_length)
    network = models.ngram(features.size, setup.label_count, setup.multi_label)
    return features, _with_priors(network, setup)


def _hybrid(
    setup: Setup, vocabulary: Vocabulary, characters: keras.layers.Layer
) -> tuple[Features, keras.Model]:
    candidates = None
    for layer in characters.encoder.layers:
        if isinstance(layer, CharacterTable):
            vectors = layer.rows.numpy()[1:].astype("float32")
            candidates = candidate_table(vocabulary, layer.code_points, vectors)
    features = HybridFeatures.of(vocabulary, setup.max_length, candidates=candidates)
    network = models.hybrid(features.size, setup.label_count, characters, setup.multi_label)
    return features, _with_priors(network, setup)


def _with_priors(network: keras.Model, setup: Setup) -> keras.Model:
    """Start each label's bias where the hinge would take it, which Adam needs many steps for."""
    if setup.multi_label:
        shares = setup.targets.mean(axis=0)
    else:
        shares = np.bincount(setup.targets, minlength=setup.label_count) / len(setup.targets)
    for layer in network.layers:
        if layer.name.startswith(SCORES):
            layer.bias.assign(hinge.MARGIN * (2 * shares - 1))
    return network


def _count(setup: Setup, size: int | None = None, base: Features | None = None) -> Vocabulary:
    if size is None:
        size = _VOCABULARY_BYTES // (4 * models.bag_width(setup.label_count) + _BYTES_BESIDE_A_ROW)
    if size < 1:
        raise InputError(f"The vocabulary size must be at least 1, not {size}.")
    points = setup.points[:, : setup.max_length] if setup.max_length else setup.points
    return count_ngrams(points, setup.targets, size, base and base.vocabulary)


def _glyph_table(setup: Setup) -> CharacterTable:
    points = setup.fonts.code_points_among(setup.characters)
    vectors = pretrained.glyph_vectors(points, setup.fonts)
    return CharacterTable(points, vectors.astype("float16"), name=models.GLYPHS)


def _start_from(trained: keras.Model, network: keras.Model) -> keras.Model:
    """Copy the trained weights, which may lack the network's last n-grams and labels."""
    for layer in trained.layers:
        if not layer.trainable_weights:
            continue
        targets = network.get_layer(layer.name).trainable_weights
        for source, target in zip(layer.trainable_weights, targets, strict=True):
            values = target.numpy()
            values[: source.shape[0]] = 0
            if values.ndim == 1:  # a new label's bias: its share of the new rows would mislead
                values[:] = source.numpy().mean()
            values[tuple(map(slice, source.shape))] = source.numpy()
            target.assign(values)
    network.get_layer(FUSION).scales.assign(trained.get_layer(FUSION).scales)
    return network


def _plan(setup: Setup) -> Plan:
    """Small corpora get small batches, for enough steps; large ones need fewer passes."""
    lengths = setup.points.row_lengths().numpy()
    length = np.minimum(lengths, setup.max_length or lengths).mean()
    batch_size = np.clip(min(setup.examples / 50, _BATCH_CHARACTERS / length), 8, 128)
    passes = min(_ENOUGH_TEXTS, _ENOUGH_CHARACTERS / length) / setup.examples
    return Plan(int(batch_size), int(np.clip(math.ceil(passes), 2, 5)), patience=2)


def _loss(multi_label: bool) -> Any:
    return hinge.sigmoid_hinge if multi_label else hinge.softmax_hinge


NGRAM = Architecture(_build_ngram, _plan, table_adam.TableAdam, _loss, _extend_ngram)
HYBRID = Architecture(_build_hybrid, _plan, table_adam.TableAdam, _loss, _extend_hybrid)
