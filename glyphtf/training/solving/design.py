"""Labelled texts as the matrices that a linear model multiplies."""

from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np
import tensorflow as tf
from scipy import sparse

from glyphtf.features import counting
from glyphtf.features.ngrams import NGramFeatures
from glyphtf.graph import vectors
from glyphtf.text import as_strings, code_points

_CHARACTERS_AT_ONCE = 100_000


@dataclass(frozen=True)
class Design:
    """Each field has a row for each text."""

    ngrams: sparse.csr_array
    """[texts, ids]."""
    meaning: np.ndarray
    trust: np.ndarray
    labels: sparse.csr_array
    """As from `counting.label_shares`."""
    row_weights: np.ndarray
    groups: np.ndarray
    """Texts that read the same share a number."""

    @staticmethod
    def of(
        features: NGramFeatures, texts: Any, labels: sparse.csr_array, row_weights: np.ndarray
    ) -> "Design":
        parts = vectors.in_parts(code_points(as_strings(texts)), _CHARACTERS_AT_ONCE)
        columns = [_columns(features, part) for _, part in parts]
        ngrams, meaning, trust, read = zip(*columns, strict=True)
        return Design(
            ngrams=sparse.vstack(ngrams, format="csr"),
            meaning=np.concatenate(meaning),
            trust=np.concatenate(trust),
            labels=labels,
            row_weights=np.asarray(row_weights, "float32"),
            groups=counting.text_groups(np.concatenate(read)),
        )

    def __len__(self) -> int:
        return len(self.trust)

    @property
    def has_label(self) -> sparse.csr_array:
        """bool [texts, labels]."""
        return self.labels[:, :-1].astype(bool)

    def take(self, rows: np.ndarray) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))

    def joined(self, other: "Design") -> "Design":
        """With the other's texts after these, as texts of their own."""
        return Design.stacked([self, replace(other, groups=other.groups + self.groups.max() + 1)])

    @staticmethod
    def stacked(parts: "list[Design]") -> "Design":
        def stack(name: str) -> Any:
            own = [getattr(part, name) for part in parts]
            return sparse.vstack(own, "csr") if sparse.issparse(own[0]) else np.concatenate(own)

        return Design(*(stack(field.name) for field in fields(Design)))

    def distinct_rows(self) -> np.ndarray:
        """The first of each group of texts that read the same."""
        return np.unique(self.groups, return_index=True)[1]

    def without_repeats(self) -> Self:
        """One row for each text and answer. Its weight grows with the logarithm of its repeats."""
        labels = np.split(self.labels.indices, self.labels.indptr[1:-1])
        numbers: dict[tuple[int, bytes], int] = {}
        keys = zip(self.groups.tolist(), map(bytes, labels), strict=True)
        same = [numbers.setdefault(key, len(numbers)) for key in keys]
        _, firsts, repeats = np.unique(same, return_index=True, return_counts=True)
        mean_weights = np.bincount(same, self.row_weights) / repeats
        weights = mean_weights * (1 + np.log(repeats / repeats.min()))
        return replace(self.take(firsts), row_weights=weights.astype("float32"))

    def text_counts(self) -> sparse.csr_array:
        """[ids, labels + 1]: the labels of the distinct texts that have each n-gram."""
        distinct = self.distinct_rows()
        return sparse.csr_array(self.ngrams[distinct].astype(bool).T @ self.labels[distinct])

    def rescaled(self, scales: np.ndarray, length_share: float) -> Self:
        """As if each n-gram's importance were multiplied by its scale.

        Args:
            length_share: About how much of a text's squared norm comes from its length.
        """
        ngrams = self.ngrams.copy()
        before = ngrams.power(2).sum(axis=1)
        ngrams.data *= scales[ngrams.indices]
        growth = np.sqrt((before + length_share) / (ngrams.power(2).sum(axis=1) + length_share))
        ngrams.data *= np.repeat(growth, np.diff(ngrams.indptr))
        meaning = self.meaning * growth[:, None].astype("float32")
        return replace(self, ngrams=ngrams, meaning=meaning)


def _columns(features: NGramFeatures, points: tf.RaggedTensor) -> tuple[Any, ...]:
    """For some texts: `ngrams`, `meaning`, `trust`, and the code points as they were read."""
    graph, text = features.graph, features.read(points)
    found, count = graph.find(text), tf.size(text.disguise)
    ids, weights, rows = (column.numpy() for column in graph.entries(found))
    is_known = weights > 0
    shape = int(count), len(features.tables.vocabulary.keys) + 1
    ngrams = sparse.csr_array((weights[is_known], (rows[is_known], ids[is_known])), shape)
    no_meaning = np.zeros((int(count), 0), "float32")
    meaning = graph.meaning(found, count).numpy() if features.tables.words else no_meaning
    return ngrams, meaning, graph.trust(found, count).numpy(), text.points.numpy()
