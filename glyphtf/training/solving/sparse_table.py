"""Thousands of labels: an n-gram gets weights for a few, and a text is scored on a shortlist.

A label that a text already scores far below adds nothing to the loss. So only its own labels and
its closest rivals are listed, and time and memory follow the texts, not texts times labels. The
meaning bears on every label, so its head is fitted apart, by least squares.
"""

import numpy as np
from scipy import sparse

from glyphtf.architectures.linear_weights import LinearWeights, strongest
from glyphtf.cells import largest_of_each_row
from glyphtf.training.hinge import MARGIN
from glyphtf.training.solving.design import Design
from glyphtf.training.solving.newton import newton_steps
from glyphtf.training.solving.problem import Problem, Strengths

_NEW_RIVALS = 8  # of a text, each time that they are looked for
_STEPS_BETWEEN_SEARCHES = 2
_ROWS_AT_ONCE = 512
_RIDGE, _HEAD_GAIN = 10.0, 7.0  # chosen by accuracy on validation data with 119 labels


class SparseTable(Problem):
    """Its weights are one column, with an entry for each cell of `_support`."""

    def __init__(self, design: Design, start: LinearWeights, columns: np.ndarray):
        super().__init__(design, start, columns)
        has_label = self.design.has_label.astype("float32")
        self._listed = self.design.has_label  # [texts, labels]: the shortlists
        # The labels whose centroids have most of each n-gram, which also make the first guess.
        sizes = np.maximum(has_label.sum(axis=0), 1)
        self._support = strongest(sparse.csr_array((self.ngrams.T @ has_label).multiply(1 / sizes)))
        self._weights = np.zeros((self._support.nnz, 1), "float32")

        meaning = self.unit_meaning
        gram = meaning.T @ meaning + _RIDGE * np.eye(meaning.shape[1], dtype="float32")
        self._unit_head = np.linalg.solve(gram, (has_label.T @ meaning).T)
        self._head_gain = 0.0

    def improve(self, strengths: Strengths, steps: int) -> None:
        self._head_gain = _HEAD_GAIN * strengths.meaning
        for _ in range(0, steps, _STEPS_BETWEEN_SEARCHES):
            self._list_rivals()
            rows, labels = self._listed.nonzero()
            signs = np.where(self.design.has_label[rows, labels], 1, -1).astype("float32")
            offsets = self._starting_scores(rows, labels)
            costs = strengths.cost * self.design.row_weights[rows]
            problem = signs[:, None], offsets[:, None], costs[:, None]
            self._weights = newton_steps(self, *problem, self._weights, _STEPS_BETWEEN_SEARCHES)

    def weights(self) -> LinearWeights:
        head = self._head_gain * self._unit_head
        return self._changed(self._table(), head, bias=np.zeros_like(self.start.bias))

    def scores(self, weights: np.ndarray) -> np.ndarray:
        return self._entries @ weights

    def transposed(self, scores: np.ndarray) -> np.ndarray:
        return self._entries.T @ scores

    def curvatures(self, costs: np.ndarray) -> np.ndarray:
        return self._entries.power(2).T @ costs

    def _table(self) -> sparse.csr_array:
        support = self._support
        cells = self._weights[:, 0], support.indices, support.indptr
        return sparse.csr_array(cells, support.shape)

    def _parts(self) -> list[slice]:
        starts = range(0, len(self.design), _ROWS_AT_ONCE)
        return [slice(start, start + _ROWS_AT_ONCE) for start in starts]

    def _list_rivals(self) -> None:
        """Add each text's highest-scoring labels to its list."""
        table = self._table() if self._weights.any() else self._support
        rivals = []
        for rows in self._parts():
            from_start = self.design.ngrams[rows] @ self.start.table / MARGIN
            scores = self.ngrams[rows] @ table + from_start
            unlisted = sparse.csr_array(scores - scores.multiply(self._listed[rows]))
            closest = largest_of_each_row(unlisted.multiply(unlisted > 0), _NEW_RIVALS)
            rivals.append(closest.astype(bool))
        self._listed = sparse.csr_array(self._listed + sparse.vstack(rivals))
        self._listed.sort_indices()
        self._entries = sparse.vstack(list(map(self._listed_entries, self._parts())), "csr")

    def _starting_scores(self, rows: np.ndarray, labels: np.ndarray) -> np.ndarray:
        from_ngrams = [
            (self.design.ngrams[part] @ self.start.table)[self._listed[part].nonzero()]
            for part in self._parts()
            if self._listed[part].nnz
        ]
        return (np.concatenate(from_ngrams) + self.start.bias[labels]) / np.float32(MARGIN)

    def _listed_entries(self, rows: slice) -> sparse.csr_array:
        """[listed pairs, weights] for some texts: what each weight adds to each score."""
        ngrams, listed, support = self.ngrams[rows].tocoo(), self._listed[rows], self._support
        pair_numbers = np.full(listed.shape, -1, "int32")
        pair_numbers[listed.nonzero()] = np.arange(listed.nnz)

        # Each n-gram of a text, once for each label that it has a weight for.
        sizes = np.diff(support.indptr)[ngrams.col]
        sources = np.repeat(np.arange(ngrams.nnz, dtype="int32"), sizes)
        first_entries = support.indptr[ngrams.col] - (sizes.cumsum() - sizes)
        entries = np.arange(len(sources)) + first_entries[sources]
        pairs = pair_numbers[ngrams.row[sources], support.indices[entries]]
        kept = np.flatnonzero(pairs >= 0)
        cells = pairs[kept], entries[kept].astype("int32")
        return sparse.csr_array((ngrams.data[sources[kept]], cells), (listed.nnz, support.nnz))
