"""What posing the problem for few labels and for many have in common."""

from typing import NamedTuple

import numpy as np

from glyphtf.architectures.linear_weights import LinearWeights
from glyphtf.features.ngram_tables import Support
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

    Inside, scores are in units of the margin, and the meaning is centred and scaled.

    Args:
        columns: By id, whether an n-gram's weights may change.
    """

    def __init__(
        self, design: Design, start: LinearWeights, support: Support | None, columns: np.ndarray
    ):
        self.design, self.start, self.support, self.columns = design, start, support, columns
        self.centre = design.meaning.mean(axis=0)
        centred = design.meaning - self.centre
        self.spread = float(np.sqrt(np.square(centred).sum(axis=1).mean())) or 1.0
        self.unit_meaning = centred / np.float32(self.spread)
        self.meaning_scale = 1.0

    def improve(self, strengths: Strengths, steps: int) -> None:
        """Take some steps of Newton's method, from where the last call left off."""
        raise NotImplementedError

    def weights(self) -> LinearWeights:
        raise NotImplementedError

    def _rescale_head(self, head: np.ndarray, strengths: Strengths) -> None:
        """Keep the scores as they are, although the meaning is scaled anew."""
        scale = float(np.sqrt(strengths.meaning))
        head *= self.meaning_scale / scale
        self.meaning_scale = scale

    def _changed(self, table: np.ndarray, head: np.ndarray, bias: np.ndarray) -> LinearWeights:
        head = head * (self.meaning_scale / self.spread)
        start = self.start
        return LinearWeights(
            start.table + MARGIN * table,
            start.bias + MARGIN * (bias - self.centre @ head),
            start.head + MARGIN * head,
        )


def logits(design: Design, weights: LinearWeights, support: Support | None) -> np.ndarray:
    """[texts, labels]."""
    if support:
        from_ngrams = (design.ngrams @ weights.by_ngram(support)).toarray()
    else:
        from_ngrams = design.ngrams @ weights.table
    from_ngrams += design.meaning @ weights.head
    from_ngrams += weights.bias
    return from_ngrams
