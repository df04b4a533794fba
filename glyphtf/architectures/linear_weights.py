"""An n-gram network's weights as plain arrays, in logits, and such arrays as a network."""

from dataclasses import dataclass, replace
from typing import Any

import keras
import numpy as np
from scipy import sparse

from glyphtf.cells import largest_of_each_row
from glyphtf.errors import InputError
from glyphtf.features.ngram_tables import Support
from glyphtf.features.ngrams import NGramFeatures
from glyphtf.limits import MAX_WEIGHTS
from glyphtf.models import ngrams as models
from glyphtf.models.head import FUSION

MOST_LABELS_IN_A_FULL_TABLE = 16
"""With more, each n-gram keeps weights for its strongest labels only."""
# The most weights of one n-gram, and their mean. On validation data with 119 labels, so many score
# as well as all. The total keeps a file small.
_LABELS_OF_AN_NGRAM, _WEIGHTS_FOR_AN_NGRAM, _MOST_WEIGHTS = 32, 8, 2_000_000
_KERNEL_OF_FORMAT_1 = "scores_of_bag"


@dataclass
class LinearWeights:
    """logits = n-grams' weights @ table + meaning @ head + bias."""

    table: Any
    """[ids, labels]. An array, or for many labels a CSR array."""
    bias: np.ndarray
    head: np.ndarray
    """[dimensions, labels]. Without word vectors it has no rows."""

    @staticmethod
    def read(features: NGramFeatures, network: keras.Model) -> "LinearWeights":
        layers = {layer.name: layer for layer in network.layers}
        table = layers[models.BAG].table.numpy()
        if last := layers.get(_KERNEL_OF_FORMAT_1):
            table = table @ last.kernel.numpy()
        else:
            last = layers[models.BIAS]
            table = table * np.float32(last.gain)
        bias, meaning = last.bias.numpy(), layers.get(models.MEANING)
        if support := features.tables.support:
            values = table[: len(support.labels), 0]
            cells = values, support.labels.astype("int32"), support.starts.copy()
            table = sparse.csr_array(cells, (len(support.starts) - 1, len(bias)))
            table.eliminate_zeros()
        head = meaning.kernel.numpy() if meaning else np.zeros((0, len(bias)), "float32")
        return LinearWeights(table, bias, head)

    def has_weights(self) -> np.ndarray:
        """By id."""
        return np.asarray((self.table != 0).sum(axis=1)) > 0


def strongest(table: Any) -> sparse.csr_array:
    """The weights of [n-grams, labels] that are worth keeping."""
    if sparse.issparse(table):
        sizes, used_rows = abs(table.data), int(np.count_nonzero(np.diff(table.indptr)))
    else:
        sizes, used_rows = abs(table).ravel(), table.shape[0]
    count = min(_MOST_WEIGHTS, _WEIGHTS_FOR_AN_NGRAM * used_rows)
    if len(sizes) > count > 0:
        least = np.partition(sizes, -count)[-count]
        table = table * (abs(table) >= least)
    kept = largest_of_each_row(sparse.csr_array(table), _LABELS_OF_AN_NGRAM).astype("float32")
    kept.eliminate_zeros()
    return kept


def parts_for(
    weights: LinearWeights, features: NGramFeatures, multi_label: bool
) -> tuple[NGramFeatures, keras.Model]:
    """Features and a network with these weights. A sparse table's zeros keep their places."""
    table, label_count, support = weights.table, len(weights.bias), None
    if sparse.issparse(table):
        support = Support(table.indptr.astype("int32"), table.indices.astype("int16"))
        table = (table.data if table.nnz else np.zeros(1, "float32"))[:, None]
    if table.size > MAX_WEIGHTS:
        raise InputError(
            f"The model would have {table.size:,} weights; the limit is {MAX_WEIGHTS:,}. "
            "Train a new one, with a smaller vocabulary size."
        )
    if support or features.tables.support:
        settings = replace(features.settings, label_count=label_count if support else 0)
        features = NGramFeatures(settings, replace(features.tables, support=support))
    network = models.hybrid(
        size=len(features.tables.vocabulary.keys),
        label_count=label_count,
        meaning_size=len(weights.head),
        multi_label=multi_label,
        weight_count=len(table) if support else None,
    )
    last = network.get_layer(models.BIAS)
    network.get_layer(models.BAG).table.assign(table / np.float32(last.gain))
    last.bias.assign(weights.bias)
    if len(weights.head):
        network.get_layer(models.MEANING).kernel.assign(weights.head)
    return features, network


def parts_with(
    weights: LinearWeights, features: NGramFeatures, calibrated: keras.Model
) -> tuple[NGramFeatures, keras.Model]:
    """`parts_for`, calibrated as another network with the same labels is."""
    fusion = calibrated.get_layer(FUSION)
    features, network = parts_for(weights, features, fusion.multi_label)
    network.get_layer(FUSION).set_weights(fusion.get_weights())
    return features, network
