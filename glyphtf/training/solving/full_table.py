"""Up to a few hundred labels: every n-gram gets a weight for each, and every text a score."""

import numpy as np
from scipy import sparse

from glyphtf.architectures.linear_weights import LinearWeights, strongest
from glyphtf.training.hinge import MARGIN
from glyphtf.training.solving.design import Design
from glyphtf.training.solving.newton import newton_steps
from glyphtf.training.solving.problem import Problem, Strengths, logits


class FullTable(Problem):
    """Its weights are one matrix: the n-grams' rows, then the head's, then the bias."""

    def __init__(self, design: Design, start: LinearWeights, columns: np.ndarray):
        super().__init__(design, start, columns)
        self._signs = np.where(self.design.has_label.toarray(), 1, -1).astype("float32")
        self._offsets = logits(self.design, self.start) / np.float32(MARGIN)
        # Of two labels that exclude each other, the second's weights are minus the first's.
        self._is_mirrored = self._signs.shape[1] == 2 and not self._signs.sum(axis=1).any()
        if self._is_mirrored:
            self._signs = self._signs[:, :1]
            self._offsets = (self._offsets[:, :1] - self._offsets[:, 1:]) / 2
        self._rows, self._head = slice(len(self.columns)), slice(len(self.columns), -1)
        size = len(self.columns) + self.unit_meaning.shape[1] + 1
        self._weights = np.zeros((size, self._signs.shape[1]), "float32")
        self._meaning_scale = 1.0
        # Going through the n-grams in order reads the large table once, and hops in the small one.
        self._by_ngram = self.ngrams.tocsc()

    def improve(self, strengths: Strengths, steps: int) -> None:
        scale = float(np.sqrt(strengths.meaning))
        self._weights[self._head] *= self._meaning_scale / scale  # keeps the scores as they are
        self._meaning_scale = scale
        costs = strengths.cost * self.design.row_weights[:, None]
        self._weights = newton_steps(self, self._signs, self._offsets, costs, self._weights, steps)

    def weights(self) -> LinearWeights:
        weights = np.hstack([self._weights, -self._weights]) if self._is_mirrored else self._weights
        rows = weights[self._rows]
        rows = strongest(rows) if sparse.issparse(self.start.table) else rows
        return self._changed(rows, self._meaning_scale * weights[self._head], weights[-1])

    def scores(self, weights: np.ndarray) -> np.ndarray:
        from_meaning = self.unit_meaning @ (self._meaning_scale * weights[self._head])
        return self._by_ngram @ weights[self._rows] + from_meaning + weights[-1]

    def transposed(self, scores: np.ndarray) -> np.ndarray:
        head = self._meaning_scale * (self.unit_meaning.T @ scores)
        return np.vstack([self._by_ngram.T @ scores, head, scores.sum(axis=0)])

    def curvatures(self, costs: np.ndarray) -> np.ndarray:
        head = self._meaning_scale**2 * (np.square(self.unit_meaning).T @ costs)
        return np.vstack([self._by_ngram.power(2).T @ costs, head, costs.sum(axis=0)])
