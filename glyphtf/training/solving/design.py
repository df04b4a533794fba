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
    """Each has a row for each text."""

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
        ngrams, meaning, trust, read = zip(
            *(_columns(features, part) for _, part in parts), strict=True
        )
        return Design(
            sparse.vstack(ngrams, format="csr"),
            np.concatenate(meaning),
            np.concatenate(trust),
            labels,
            np.asarray(row_weights, "float32"),
            counting.text_groups(np.concatenate(read)),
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
        columns = ([getattr(part, field.name) for part in parts] for field in fields(Design))
        return Design(
            *(
                sparse.vstack(c, "csr") if sparse.issparse(c[0]) else np.concatenate(c)
                for c in columns
            )
        )

    def without_repeats(self) -> Self:
        """One row for each text and answer. Its weight grows with the logarithm of its repeats."""
        labels = np.split(self.labels.indices, self.labels.indptr[1:-1])
        numbers: dict[tuple[int, bytes], int] = {}
        same = [
            numbers.setdefault(key, len(numbers))
            for key in zip(self.groups.tolist(), map(bytes, labels), strict=True)
        ]
        _, firsts, repeats = np.unique(same, return_index=True, return_counts=True)
        weights = (
            np.bincount(same, self.row_weights) / repeats * (1 + np.log(repeats / repeats.min()))
        )
        return replace(self.take(firsts), row_weights=weights.astype("float32"))

    def text_counts(self) -> sparse.csr_array:
        """[ids, labels + 1]: the labels of the distinct texts that have each n-gram."""
        distinct = np.unique(self.groups, return_index=True)[1]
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
        return replace(
            self, ngrams=ngrams, meaning=self.meaning * growth[:, None].astype("float32")
        )


def _columns(features: NGramFeatures, points: tf.RaggedTensor) -> tuple[Any, ...]:
    graph, text = features.graph, features.read(points)
    found, count = graph.find(text), tf.size(text.disguise)
    ids, weights, rows = (column.numpy() for column in graph.entries(found))
    is_known = weights > 0
    shape = int(count), len(features.tables.vocabulary.keys) + 1
    ngrams = sparse.csr_array((weights[is_known], (rows[is_known], ids[is_known])), shape)
    no_meaning = np.zeros((int(count), 0), "float32")
    meaning = graph.meaning(found, count).numpy() if features.tables.words else no_meaning
    return ngrams, meaning, graph.trust(found, count).numpy(), text.points.numpy()
