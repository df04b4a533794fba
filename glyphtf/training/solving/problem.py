"""What posing the problem for few labels and for many have in common."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from glyphtf.architectures.linear_weights import LinearWeights
from glyphtf.training.hinge import MARGIN
from glyphtf.training.solving.design import Design


class Strengths(NamedTuple):
    """How closely the weights follow the training texts."""

    cost: float
    """Of a text inside the margin, against the weights' size: twice an SVM's C."""
    meaning: float
    """The squared length of a text's meaning, where that of its n-grams is about 1."""


class Problem:
    """Weights that fit some texts, as a change to those that a model starts with.

    Inside, scores are in units of the margin, and the meaning is centred and of unit length.

    Args:
        columns: The ids of the n-grams whose weights may change, in order.
    """

    def __init__(self, design: Design, start: LinearWeights, columns: np.ndarray):
        self.design, self.start, self.columns = design, start, columns
        self.ngrams = design.ngrams[:, columns]
        self.centre = design.meaning.mean(axis=0)
        centred = design.meaning - self.centre
        self.spread = float(np.sqrt(np.square(centred).sum(axis=1).mean())) + 1e-6
        self.unit_meaning = centred / np.float32(self.spread)

    def improve(self, strengths: Strengths, steps: int) -> None:
        """Take some steps of Newton's method, from where the last call left off."""
        raise NotImplementedError

    def weights(self) -> LinearWeights:
        raise NotImplementedError

    def _changed(
        self, rows: np.ndarray | sparse.csr_array, head: np.ndarray, bias: np.ndarray
    ) -> LinearWeights:
        """The starting weights plus a change, whose `rows` are those of `columns`."""
        start, head = self.start, head / np.float32(self.spread)
        # This matrix moves each row to its id, and turns margins into logits.
        count = len(self.columns)
        cells = np.full(count, MARGIN, "float32"), (self.columns, np.arange(count))
        to_ids = sparse.csr_array(cells, (start.table.shape[0], count))
        return LinearWeights(
            table=start.table + to_ids @ rows,
            bias=start.bias + MARGIN * (bias - self.centre @ head),
            head=start.head + MARGIN * head,
        )


def logits(design: Design, weights: LinearWeights) -> np.ndarray:
    """[texts, labels]."""
    from_ngrams = design.ngrams @ weights.table
    result = from_ngrams.toarray() if sparse.issparse(from_ngrams) else from_ngrams
    result += design.meaning @ weights.head
    result += weights.bias
    return result
