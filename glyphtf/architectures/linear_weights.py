"""An n-gram network's weights as plain arrays, in logits."""

from dataclasses import dataclass

import keras
import numpy as np
from scipy import sparse

from glyphtf.features.ngram_tables import Support
from glyphtf.features.ngrams import NGramFeatures
from glyphtf.models import ngrams as models
from glyphtf.models.head import FUSION

_KERNEL_OF_FORMAT_1 = "scores_of_bag"


@dataclass
class LinearWeights:
    """logits = n-grams' weights @ table + meaning @ head + bias."""

    table: np.ndarray
    """[ids, labels]; or with a `Support`, [its entries, 1]."""
    bias: np.ndarray
    head: np.ndarray
    """[dimensions, labels]. Without word vectors it has no rows."""

    @staticmethod
    def read(network: keras.Model) -> "LinearWeights":
        layers = {layer.name: layer for layer in network.layers}
        table = layers[models.BAG].table.numpy()
        if last := layers.get(_KERNEL_OF_FORMAT_1):
            table = table @ last.kernel.numpy()
        else:
            last = layers[models.BIAS]
            table = table * last.gain
        bias, meaning = last.bias.numpy(), layers.get(models.MEANING)
        head = meaning.kernel.numpy() if meaning else np.zeros((0, len(bias)), "float32")
        return LinearWeights(table, bias, head)

    def write(self, network: keras.Model) -> None:
        last = network.get_layer(models.BIAS)
        network.get_layer(models.BAG).table.assign(self.table / last.gain)
        last.bias.assign(self.bias)
        if len(self.head):
            network.get_layer(models.MEANING).kernel.assign(self.head)

    def by_ngram(self, support: Support | None) -> sparse.csr_array:
        """The table as [ids, labels], however it is stored."""
        if not support:
            return sparse.csr_array(self.table)
        cells = self.table[: len(support.labels), 0], support.labels, support.starts
        return sparse.csr_array(cells, (len(support.starts) - 1, len(self.bias)))


def network_for(features: NGramFeatures, label_count: int, multi_label: bool) -> keras.Model:
    """A network of zeros that takes these features."""
    tables = features.tables
    return models.hybrid(
        len(tables.vocabulary.keys),
        label_count,
        tables.words.codes.shape[1] if tables.words else 0,
        multi_label,
        len(tables.support.labels) if tables.support else None,
    )


def copy_calibration(source: keras.Model, target: keras.Model) -> None:
    """Between two networks with the same labels."""
    target.get_layer(FUSION).set_weights(source.get_layer(FUSION).get_weights())
