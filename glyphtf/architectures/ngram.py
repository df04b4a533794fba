"""`ngram`, and `hybrid`, the default, which also reads disguises and knows words beforehand."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import keras
import numpy as np
from scipy import sparse

from glyphtf import pretrained
from glyphtf.architectures import ngram_building as building
from glyphtf.architectures.base import Architecture, Plan, Setup
from glyphtf.architectures.folding import folded
from glyphtf.architectures.linear_weights import LinearWeights, parts_for
from glyphtf.architectures.ngram_extending import extended
from glyphtf.errors import InputError
from glyphtf.features import counting, views
from glyphtf.features.base import Features
from glyphtf.features.ngram_tables import LENGTH_SHARE, Glyphs, NGramTables, Settings
from glyphtf.features.ngrams import NGramFeatures
from glyphtf.glyphs import DEFAULT_FONT
from glyphtf.models.head import FUSION
from glyphtf.reading.pipeline import Pipeline, padding_rule
from glyphtf.reading.substitutions import Phrases
from glyphtf.training import hinge
from glyphtf.training.optimizers import table_adam

Substitutions = Mapping[str, str] | Iterable[tuple[str, str]] | None

# A run of three is half familiar at this share of a corpus's characters, or at this count.
_FAMILIAR_RATE, _FAMILIAR_COUNT = 1e-4, 10.0
# Training by steps. It takes as many epochs as show it enough texts, or enough characters.
_STEPS_OF_AN_EPOCH, _BATCH_CHARACTERS, _BATCH_SIZES = 50, 40_000, (8, 128)
_ENOUGH_TEXTS, _ENOUGH_CHARACTERS, _EPOCHS = 400_000, 15_000_000, (2, 5)


def _build_ngram(
    setup: Setup, vocabulary_size: int | None = None, substitutions: Substitutions = None
) -> tuple[Features, keras.Model]:
    """Build the n-gram model.

    Args:
        vocabulary_size: The most n-grams to keep. The default keeps the model file under 40 MB.
        substitutions: What is typed and what it means, for slang that the model should undo.
    """
    return _build(setup, vocabulary_size, substitutions, is_hybrid=False, by_shape=False)


def _build_hybrid(
    setup: Setup,
    vocabulary_size: int | None = None,
    glyphs: bool = True,
    substitutions: Substitutions = None,
) -> tuple[Features, keras.Model]:
    """Build the default model.

    Args:
        glyphs: If false, read no disguise by its shape, to measure what shapes add.
    """
    return _build(setup, vocabulary_size, substitutions, is_hybrid=True, by_shape=glyphs)


def _build(
    setup: Setup, size: int | None, substitutions: Substitutions, is_hybrid: bool, by_shape: bool
) -> tuple[Features, keras.Model]:
    if size is not None and size < 1:
        raise InputError(f"The vocabulary size must be at least 1, not {size}.")
    pipeline = Pipeline(padding_rule(), _phrases(substitutions))
    sample = building.Sample.of(setup, pipeline)
    texts = building.read(sample.points, pipeline)
    languages = building.languages_of(texts.points)

    glyphs = words = None
    sources: dict[str, np.ndarray] = {}
    if is_hybrid:
        glyphs = _own_glyphs(setup) if by_shape else None
        counts = counting.count_for_language_model(texts)
        pipeline, sources = building.with_reader(pipeline, counts, by_shape, glyphs)
        texts = building.read(sample.points, pipeline)
        words = building.known_words(languages)

    model_views, symbols = views.views_for(languages)
    own_size = size or building.default_size(setup.label_count, len(words.ngrams) if words else 0)
    vocabulary, together = counting.count_ngrams(
        texts, sample.labels, model_views, symbols, own_size
    )
    squares_a_position = vocabulary.squared_importance() / len(texts.points)
    if words:
        vocabulary = vocabulary.extended(building.as_vocabulary(words)).take(slice(size))

    settings = Settings(
        views=tuple(model_views),
        length=setup.max_length,
        length_weight=float(LENGTH_SHARE * squares_a_position),
        half_familiar_count=min(_FAMILIAR_RATE * len(texts.points), _FAMILIAR_COUNT),
    )
    word_table = building.word_table(vocabulary, words) if words else None
    tables = NGramTables(pipeline, symbols, vocabulary, word_table, glyphs=glyphs, sources=sources)
    return _untrained(NGramFeatures(settings, tables), sample, together, setup.multi_label)


def _untrained(
    features: NGramFeatures, sample: building.Sample, together: sparse.csr_array, multi_label: bool
) -> tuple[Features, keras.Model]:
    """Parts that know only the labels' base rates. `together` is as `count_ngrams` gives it."""
    vocabulary, words = features.tables.vocabulary, features.tables.words
    rates = sample.labels.astype(bool).mean(axis=0)[:-1].astype("float32")
    counted_ids = 1 + np.arange(together.shape[0])
    weights = LinearWeights(
        table=building.empty_table(len(vocabulary.keys), counted_ids, together),
        # Where the hinge would take each bias, which Adam needs many steps for.
        bias=hinge.MARGIN * (2 * rates - 1),
        head=building.empty_head(words, len(rates)),
    )
    features, network = parts_for(weights, features, multi_label)
    network.get_layer(FUSION).base_rates.assign(rates)
    return features, network


def _phrases(substitutions: Substitutions) -> Phrases | None:
    if isinstance(substitutions, Mapping):
        substitutions = substitutions.items()
    pairs = list(substitutions or ())
    return Phrases.of(pairs) if pairs else None


def _own_glyphs(setup: Setup) -> Glyphs | None:
    if setup.fonts.paths == [DEFAULT_FONT]:
        return None
    points = setup.fonts.code_points_among(setup.characters)
    return Glyphs(points, pretrained.glyph_vectors(points, setup.fonts).astype("float16"))


def _plan(setup: Setup) -> Plan:
    """Small corpora get small batches, for enough steps; large ones need fewer passes."""
    lengths = setup.points.row_lengths().numpy()
    length = np.minimum(lengths, setup.max_length or lengths).mean()
    batch_size = min(setup.examples / _STEPS_OF_AN_EPOCH, _BATCH_CHARACTERS / length)
    epochs = math.ceil(min(_ENOUGH_TEXTS, _ENOUGH_CHARACTERS / length) / setup.examples)
    return Plan(int(np.clip(batch_size, *_BATCH_SIZES)), int(np.clip(epochs, *_EPOCHS)), patience=2)


def _loss(multi_label: bool) -> Any:
    return hinge.sigmoid_hinge if multi_label else hinge.softmax_hinge


NGRAM = Architecture(
    build=_build_ngram,
    plan=_plan,
    optimizer=table_adam.TableAdam,
    loss=_loss,
    extend=extended,
    is_linear=True,
    finish=folded,
)
HYBRID = replace(NGRAM, build=_build_hybrid)
