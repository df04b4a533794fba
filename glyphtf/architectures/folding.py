"""A trained n-gram model as one that gives the same answers with less work.

The word vectors' scores are added to the table, and each n-gram's row takes in those of its
prefixes. A position then needs one row for its longest known run of characters, instead of three
rows and three long vectors.
"""

from dataclasses import replace

import keras
import numpy as np

from glyphtf.architectures.linear_weights import LinearWeights, parts_with
from glyphtf.features.base import Features
from glyphtf.features.ngrams import NGramFeatures


def folded(features: Features, network: keras.Model) -> tuple[Features, keras.Model]:
    """The same parts if they are folded already, or have too many labels for a full table."""
    assert isinstance(features, NGramFeatures)
    settings, tables = features.settings, features.tables
    if settings.longest_only or tables.support or settings.exact_repeats_past is not None:
        return features, network
    weights = LinearWeights.read(features, network)
    rows = weights.table * np.pad(tables.vocabulary.importance, (1, 0))[:, None]
    if words := tables.words:
        rows += ((words.codes @ weights.head) * words.scales[:, None])[words.rows]
    quick = NGramFeatures(replace(settings, longest_only=True), replace(tables, words=None))
    table = tables.vocabulary.prefixes(settings.views) @ rows
    return parts_with(LinearWeights(table, weights.bias, weights.head[:0]), quick, network)


def unfolded_rows(features: NGramFeatures, table: np.ndarray) -> np.ndarray:
    """From a folded table, what each n-gram adds by itself, its importance included."""
    vocabulary, views = features.tables.vocabulary, features.settings.views
    prefixes, rows = vocabulary.prefixes(views), np.zeros_like(table)
    # Each view comes after those of its prefixes, whose rows are then done.
    for number in range(len(views)):
        own = vocabulary.of_view(number) + 1
        rows[own] = table[own] - prefixes[own] @ rows
    return rows
