"""A trained n-gram model as the start of one that also learns a new corpus."""

from dataclasses import replace

import keras
import numpy as np
from scipy import sparse

from glyphtf.architectures import ngram_building as building
from glyphtf.architectures.base import Setup
from glyphtf.architectures.folding import unfolded_rows
from glyphtf.architectures.linear_weights import LinearWeights, network_for
from glyphtf.features import counting
from glyphtf.features.base import Features
from glyphtf.features.ngram_tables import NGramTables, Settings, Words
from glyphtf.features.ngrams import NGramFeatures
from glyphtf.features.vocabulary import Vocabulary
from glyphtf.models.head import FUSION
from glyphtf.reading.language_model import Counts

# A folded model has rows for words that its corpus lacked. They need some importance to keep them,
# and this much adds nothing to a text's norm.
_LEAST_IMPORTANCE = 1e-3


def extended(setup: Setup, old: Features, trained: keras.Model) -> tuple[Features, keras.Model]:
    """Parts with the old n-grams, labels and scores, and room for the new corpus's.

    The CNN of a model from format 1 is left behind.
    """
    assert isinstance(old, NGramFeatures)
    weights, tables = LinearWeights.read(trained), old.tables
    sample = building.Sample.of(setup, tables.pipeline)
    tables = _with_both_corpora_read(tables, sample)
    texts = building.read(sample.points, tables.pipeline)
    size = building.default_size(setup.label_count, 0)
    new, together = counting.count_ngrams(
        texts, sample.labels, old.settings.views, tables.symbols, size
    )

    vocabulary, known = tables.vocabulary.extended(new), len(tables.vocabulary.keys)
    table = weights.by_ngram(tables.support)
    if old.settings.longest_only:
        importance = vocabulary.importance.copy()
        importance[:known] = np.maximum(importance[:known], _LEAST_IMPORTANCE)
        vocabulary = vocabulary._replace(importance=importance)
        rows = unfolded_rows(old, weights.table)
        table = sparse.csr_array(
            rows / np.pad(importance[:known], (1, 0), constant_values=1)[:, None]
        )
    vocabulary, words = _with_words(tables, vocabulary, texts)
    table.resize(len(vocabulary.keys) + 1, setup.label_count)

    support = None
    if setup.label_count > building.MOST_LABELS_IN_A_FULL_TABLE:
        cells = together.tocoo()
        met = sparse.csr_array(
            (cells.data, (vocabulary.ids(new.views, new.keys)[cells.row], cells.col)), table.shape
        )
        # The old weights come first, as the old scores depend on them.
        support = building.support_of(met + 1e6 * abs(table))
    settings = replace(
        old.settings,
        longest_only=False,
        opening=0,
        familiar_enough=old.settings.familiar_enough or Settings.familiar_enough,
        label_count=setup.label_count if support else 0,
    )
    features = NGramFeatures(
        settings, replace(tables, vocabulary=vocabulary, words=words, support=support)
    )
    network = network_for(features, setup.label_count, setup.multi_label)

    added = setup.label_count - len(weights.bias)
    head = LinearWeights.read(network).head
    head[: len(weights.head), : len(weights.bias)] = weights.head
    if support:
        ids = np.repeat(np.arange(table.shape[0]), np.diff(support.starts))
        kept = table[ids, support.labels][:, None]
    # A new label's bias is the others' mean: its share of the new rows would mislead.
    bias = np.pad(weights.bias, (0, added), "mean")
    LinearWeights(kept if support else table.toarray(), bias, head).write(network)
    _carry_calibration(trained, network, added)
    return features, network


def _with_both_corpora_read(tables: NGramTables, sample: building.Sample) -> NGramTables:
    """With a reader whose language model has the new corpus's counts too."""
    if not tables.pipeline.tables:
        return tables
    as_typed = type(tables.pipeline)(tables.pipeline.padding, tables.pipeline.phrases)
    old, new = (
        building.source_counts(tables.sources),
        counting.count_for_language_model(building.read(sample.points, as_typed)),
    )
    counts = Counts(old.characters + new.characters, old.pairs + new.pairs)
    pipeline, sources = building.with_reader(
        as_typed, counts, bool(tables.sources["by_shape"]), tables.glyphs
    )
    return replace(tables, pipeline=pipeline, sources=sources)


def _with_words(
    tables: NGramTables, vocabulary: Vocabulary, texts: counting.Texts
) -> tuple[Vocabulary, Words | None]:
    """The model's own word vectors; or the shipped ones, if it folded its own into its table."""
    if words := tables.words:
        added = len(vocabulary.keys) + 1 - len(words.rows)
        return vocabulary, words._replace(rows=np.pad(words.rows, (0, added)))
    spells_as_shipped = tables.pipeline.tables and tables.pipeline.padding is not None
    if not spells_as_shipped or not (
        shipped := building.known_words(building.languages_of(texts.points))
    ):
        return vocabulary, None
    vocabulary = vocabulary.extended(building.as_vocabulary(shipped))
    return vocabulary, building.word_table(vocabulary, shipped)


def _carry_calibration(trained: keras.Model, network: keras.Model, added: int) -> None:
    old, new = trained.get_layer(FUSION), network.get_layer(FUSION)
    new.scales.assign(old.scales)
    if hasattr(old, "base_rates"):
        rates = np.pad(old.base_rates.numpy(), (0, added), "mean")
        new.base_rates.assign(rates if new.multi_label else rates / rates.sum())
