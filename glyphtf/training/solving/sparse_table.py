"""Many labels: an n-gram has weights for a few, and a text is scored on a shortlist.

A label that a text already scores far below adds nothing to the loss. So only its own labels and
its closest rivals are listed, and time and memory follow the texts, not texts times labels.
"""

from typing import Any

import numpy as np
from scipy import sparse

from glyphtf.architectures.linear_weights import LinearWeights
from glyphtf.training.hinge import MARGIN
from glyphtf.training.solving.newton import newton_steps
from glyphtf.training.solving.problem import Problem, Strengths, logits

_NEW_RIVALS = 8  # a text, each time that they are looked for
_STEPS_BETWEEN_SEARCHES = 2
_SCORES_AT_ONCE, _ROWS_AT_ONCE = 5_000_000, 512


class SparseTable(Problem):
    """Its weights are one column: the table's entries, then each label's head, then the biases."""

    def __init__(self, *arguments: Any):
        super().__init__(*arguments)
        assert self.support
        self._label_count, dimensions = len(self.start.bias), self.unit_meaning.shape[1]
        self._head = slice(len(self.start.table), -self._label_count)
        size = len(self.start.table) + self._label_count * (dimensions + 1)
        self._weights = np.zeros((size, 1), "float32")
        self._ngrams = sparse.csr_array(self.design.ngrams.multiply(self.columns))
        self._ngrams.eliminate_zeros()
        self._listed = self.design.has_label

        # The support was chosen on all texts. These may use only what they show themselves.
        ids = np.repeat(np.arange(len(self.columns)), np.diff(self.support.starts))
        self._counts = np.zeros(len(self.start.table), "float32")
        if len(ids):
            self._counts[:] = self.design.text_counts()[ids, self.support.labels]

    def improve(self, strengths: Strengths, steps: int) -> None:
        self._rescale_head(self._weights[self._head], strengths)
        for _ in range(-(-steps // _STEPS_BETWEEN_SEARCHES)):
            self._list_rivals()
            costs = strengths.cost * self.design.row_weights[self._rows, None]
            problem = self._signs, self._offsets, costs
            self._weights = newton_steps(self, *problem, self._weights, _STEPS_BETWEEN_SEARCHES)

    def weights(self) -> LinearWeights:
        table, head, bias = self._parts(self._weights)
        return self._changed(table, head.T, bias)

    def scores(self, weights: np.ndarray) -> np.ndarray:
        table, head, bias = self._parts(weights)
        return self._entries @ table + self._dense_scores(
            self.unit_meaning, self.meaning_scale * head, bias
        )

    def transposed(self, scores: np.ndarray) -> np.ndarray:
        by_text = sparse.csr_array(
            (scores[:, 0], self._labels, self._listed.indptr), self._listed.shape
        )
        head = self.meaning_scale * (by_text.T @ self.unit_meaning)
        parts = self._entries.T @ scores, head, by_text.sum(axis=0)
        return np.concatenate([part.ravel() for part in parts])[:, None]

    def _parts(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        head = weights[self._head].reshape(self._label_count, -1)
        return weights[: self._head.start], head, weights[self._head.stop :, 0]

    def _dense_scores(self, meaning: np.ndarray, head: np.ndarray, bias: np.ndarray) -> np.ndarray:
        """For each listed pair. `head` has a row for each label."""
        if self._label_count * len(meaning) < 20 * len(self._rows):
            return (meaning @ head.T + bias)[self._rows, self._labels][:, None]
        parts = (slice(start, start + 4096) for start in range(0, len(self._rows), 4096))
        scores = [
            np.einsum("ij,ij->i", meaning[self._rows[p]], head[self._labels[p]]) for p in parts
        ]
        return (np.concatenate(scores) + bias[self._labels])[:, None]

    def _list_rivals(self) -> None:
        """Add each text's highest-scoring labels to its list."""
        weights = self.weights() if self._weights.any() else self._first_guess()
        at_once = max(1, _SCORES_AT_ONCE // self._label_count)
        rivals = []
        for start in range(0, len(self.design), at_once):
            rows = np.arange(start, min(start + at_once, len(self.design)))
            scores = logits(self.design.take(rows), weights, self.support)
            scores[self._listed[rows].nonzero()] = -np.inf
            rivals.append(_highest(scores))
        self._listed = sparse.csr_array(self._listed + sparse.vstack(rivals))
        self._listed.sort_indices()

        self._rows, self._labels = self._listed.nonzero()
        has_label = self.design.has_label[self._rows, self._labels]
        self._signs = np.where(has_label, 1, -1).astype("float32")[:, None]
        self._entries = sparse.vstack(
            [self._listed_entries(start) for start in range(0, len(self.design), _ROWS_AT_ONCE)],
            "csr",
        )
        start = self.start
        offsets = self._entries @ start.table + self._dense_scores(
            self.design.meaning, start.head.T, start.bias
        )
        self._offsets = offsets / np.float32(MARGIN)

    def _first_guess(self) -> LinearWeights:
        """Each label's centroid, roughly."""
        sizes = np.maximum(self.design.has_label.sum(axis=0), 1)
        assert self.support
        table = np.zeros_like(self.start.table)
        table[: len(self.support.labels), 0] = (
            self._counts[: len(self.support.labels)] / sizes[self.support.labels]
        )
        return LinearWeights(self.start.table + table, self.start.bias, self.start.head)

    def _listed_entries(self, first_row: int) -> sparse.csr_array:
        """[listed pairs, table entries] for some texts: what each weight adds to each score."""
        assert self.support
        rows = slice(first_row, first_row + _ROWS_AT_ONCE)
        ngrams, listed = self._ngrams[rows].tocoo(), self._listed[rows]
        pair_numbers = np.full(listed.shape, -1, "int32")
        pair_numbers[listed.nonzero()] = np.arange(listed.nnz)

        starts, sizes = self.support.starts[ngrams.col], np.diff(self.support.starts)[ngrams.col]
        sources = np.repeat(np.arange(ngrams.nnz, dtype="int32"), sizes)
        entries = np.arange(len(sources), dtype="int32") + np.repeat(
            starts - (sizes.cumsum(dtype="int32") - sizes), sizes
        )
        pairs = pair_numbers[ngrams.row[sources], self.support.labels[entries]]
        kept = np.flatnonzero(pairs >= 0)
        kept = kept[(self._counts[entries[kept]] > 0) | (self.start.table[entries[kept], 0] != 0)]
        cells = pairs[kept], entries[kept]
        return sparse.csr_array(
            (ngrams.data[sources[kept]], cells), (listed.nnz, len(self.start.table))
        )


def _highest(scores: np.ndarray) -> sparse.csr_array:
    """For each row, flags for a few of its highest scores, found without sorting them all."""
    groups = min(_NEW_RIVALS * 8, scores.shape[1])
    # The best of each of many groups of labels; two good ones in a group meet in a later search.
    padded = np.pad(scores, [(0, 0), (0, -scores.shape[1] % groups)], constant_values=-np.inf)
    grouped = padded.reshape(len(scores), groups, -1)
    places = grouped.argmax(axis=2)
    best = np.take_along_axis(grouped, places[:, :, None], 2)[:, :, 0]
    chosen = np.argsort(-best, axis=1)[:, :_NEW_RIVALS]
    columns = chosen * grouped.shape[2] + np.take_along_axis(places, chosen, 1)
    rows, ranks = np.nonzero(np.take_along_axis(best, chosen, 1) > -np.inf)
    return sparse.csr_array((np.ones(len(rows), bool), (rows, columns[rows, ranks])), scores.shape)
