"""A trained n-gram model as the start of one that also learns a new corpus."""

from dataclasses import replace
from typing import Any

import keras
import numpy as np
from scipy import sparse

from glyphtf.architectures import ngram_building as building
from glyphtf.architectures.base import Setup
from glyphtf.architectures.folding import unfolded_rows
from glyphtf.architectures.linear_weights import LinearWeights, parts_for, strongest
from glyphtf.features import counting
from glyphtf.features.base import Features
from glyphtf.features.ngram_tables import NGramTables, Settings, Words
from glyphtf.features.ngrams import NGramFeatures
from glyphtf.features.vocabulary import Vocabulary
from glyphtf.models.head import FUSION
from glyphtf.reading.language_model import Counts
from glyphtf.reading.pipeline import Pipeline

# A folded model has rows for words that its corpus lacked. They need some importance to keep them,
# and this much adds nothing to a text's norm.
_LEAST_IMPORTANCE = 1e-3


def extended(setup: Setup, old: Features, trained: keras.Model) -> tuple[Features, keras.Model]:
    """Parts with the old n-grams, labels and scores, and room for the new corpus's.

    The CNN of a model from format 1 is left behind.
    """
    assert isinstance(old, NGramFeatures)
    weights, tables = LinearWeights.read(old, trained), old.tables
    sample = building.Sample.of(setup, tables.pipeline)
    tables = _with_both_corpora_read(tables, sample)
    texts = building.read(sample.points, tables.pipeline)
    size = building.default_size(setup.label_count, word_count=0)
    new, together = counting.count_ngrams(
        texts, sample.labels, old.settings.views, tables.symbols, size
    )

    vocabulary, known = tables.vocabulary.extended(new), len(tables.vocabulary.keys)
    table = weights.table
    if old.settings.longest_only:  # unfold it, and take the importance out of its rows again
        importance = vocabulary.importance.copy()
        importance[:known] = np.maximum(importance[:known], _LEAST_IMPORTANCE)
        vocabulary = vocabulary._replace(importance=importance)
        table = unfolded_rows(old, table) / np.pad(importance[:known], (1, 0), "maximum")[:, None]
    vocabulary, words = _with_words(tables, vocabulary, texts)
    new_ids = vocabulary.ids(new.views, new.keys)
    empty = building.empty_table(len(vocabulary.keys), new_ids, together)

    added = setup.label_count - len(weights.bias)
    head = building.empty_head(words, setup.label_count)
    head[: len(weights.head), : len(weights.bias)] = weights.head
    # A new label's bias is the others' mean: its share of the new rows would mislead.
    start = LinearWeights(_filled(empty, table), np.pad(weights.bias, (0, added), "mean"), head)
    settings = replace(
        old.settings,
        longest_only=False,
        opening=0,
        familiar_enough=old.settings.familiar_enough or Settings.familiar_enough,
    )
    features = NGramFeatures(settings, replace(tables, vocabulary=vocabulary, words=words))
    features, network = parts_for(start, features, setup.multi_label)
    _carry_calibration(trained, network, added)
    return features, network


def _filled(empty: Any, old: Any) -> Any:
    """An `empty_table` with the old weights in its first rows and columns."""
    if not sparse.issparse(empty):
        empty[: old.shape[0], : old.shape[1]] = old
        return empty
    # Adding the two would drop the zeros, which keep places for the new corpus's weights.
    places, weights = empty.tocoo(), (old if sparse.issparse(old) else strongest(old)).tocoo()
    values = np.concatenate([places.data, weights.data])
    cells = np.concatenate([places.row, weights.row]), np.concatenate([places.col, weights.col])
    return sparse.csr_array((values, cells), empty.shape)


def _with_both_corpora_read(tables: NGramTables, sample: building.Sample) -> NGramTables:
    """With a reader whose language model has the new corpus's counts too."""
    if not tables.pipeline.tables:
        return tables
    as_typed = Pipeline(tables.pipeline.padding, tables.pipeline.phrases)
    old = building.source_counts(tables.sources)
    new = counting.count_for_language_model(building.read(sample.points, as_typed))
    counts = Counts(old.characters + new.characters, old.pairs + new.pairs)
    by_shape = bool(tables.sources["by_shape"])
    pipeline, sources = building.with_reader(as_typed, counts, by_shape, tables.glyphs)
    return replace(tables, pipeline=pipeline, sources=sources)


def _with_words(
    tables: NGramTables, vocabulary: Vocabulary, texts: counting.Texts
) -> tuple[Vocabulary, Words | None]:
    """The model's own word vectors; or the shipped ones, if it folded its own into its table."""
    if words := tables.words:
        added = len(vocabulary.keys) + 1 - len(words.rows)
        return vocabulary, words._replace(rows=np.pad(words.rows, (0, added)))
    # `ngram` has no reader and takes no words. Format 1 keeps white space, which the words lack.
    takes_words = tables.pipeline.tables and tables.pipeline.padding is not None
    shipped = building.known_words(building.languages_of(texts.points)) if takes_words else None
    if not shipped:
        return vocabulary, None
    vocabulary = vocabulary.extended(building.as_vocabulary(shipped))
    return vocabulary, building.word_table(vocabulary, shipped)


def _carry_calibration(trained: keras.Model, network: keras.Model, added: int) -> None:
    old, new = trained.get_layer(FUSION), network.get_layer(FUSION)
    new.scales.assign(old.scales)
    if hasattr(old, "base_rates"):
        rates = np.pad(old.base_rates.numpy(), (0, added), "mean")
        new.base_rates.assign(rates if new.multi_label else rates / rates.sum())
