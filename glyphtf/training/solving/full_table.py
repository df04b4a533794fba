"""Few labels: every n-gram has a weight for each, and every text a score for each."""

from typing import Any

import numpy as np

from glyphtf.architectures.linear_weights import LinearWeights
from glyphtf.training.hinge import MARGIN
from glyphtf.training.solving.newton import newton_steps
from glyphtf.training.solving.problem import Problem, Strengths, logits


class FullTable(Problem):
    """Its weights are one matrix: the n-grams' rows, then the head's, then the bias."""

    def __init__(self, *arguments: Any):
        super().__init__(*arguments)
        self._ngrams = self.design.ngrams[:, np.flatnonzero(self.columns)]
        self._signs = np.where(self.design.has_label.toarray(), 1, -1).astype("float32")
        self._offsets = logits(self.design, self.start, None) / np.float32(MARGIN)
        # Of two labels that exclude each other, the second's weights are minus the first's.
        self._is_mirrored = self._signs.shape[1] == 2 and not self._signs.sum(axis=1).any()
        if self._is_mirrored:
            self._signs = self._signs[:, :1]
            self._offsets = (self._offsets[:, :1] - self._offsets[:, 1:]) / 2
        self._head = slice(self._ngrams.shape[1], -1)
        size = self._ngrams.shape[1] + self.unit_meaning.shape[1] + 1
        self._weights = np.zeros((size, self._signs.shape[1]), "float32")

    def improve(self, strengths: Strengths, steps: int) -> None:
        self._rescale_head(self._weights[self._head], strengths)
        costs = strengths.cost * self.design.row_weights[:, None]
        self._weights = newton_steps(self, self._signs, self._offsets, costs, self._weights, steps)

    def weights(self) -> LinearWeights:
        weights = np.hstack([self._weights, -self._weights]) if self._is_mirrored else self._weights
        table = np.zeros_like(self.start.table)
        table[self.columns] = weights[: self._head.start]
        return self._changed(table, weights[self._head], weights[-1])

    def scores(self, weights: np.ndarray) -> np.ndarray:
        from_meaning = self.unit_meaning @ (self.meaning_scale * weights[self._head])
        return self._ngrams @ weights[: self._head.start] + from_meaning + weights[-1]

    def transposed(self, scores: np.ndarray) -> np.ndarray:
        head = self.meaning_scale * (self.unit_meaning.T @ scores)
        return np.vstack([self._ngrams.T @ scores, head, scores.sum(axis=0)])
