"""A model's outputs as the lists of (label, probability) that users get. NumPy alone."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

Answers = list[list[tuple[Any, float]]]


def ranked(
    names: Sequence[Any],
    probabilities: np.ndarray,
    selected: np.ndarray | None = None,
    k: int | None = None,
) -> Answers:
    """For each text, labels with their probabilities, the likeliest first.

    Args:
        names: The labels, in the order of the columns.
        probabilities: [texts, labels].
        selected: The labels to list, bool [texts, labels]. Without it, the likeliest.
        k: List the `k` likeliest instead, whatever is selected.
    """
    if k is None and selected is not None:
        rows, columns = np.divmod(np.flatnonzero(selected), selected.shape[1])
        scores = probabilities[rows, columns]
        order = np.lexsort((-scores, rows))
        pairs = _pairs(names, columns[order], scores[order])
        starts = np.searchsorted(rows, np.arange(len(selected) + 1)).tolist()
        return [pairs[start:stop] for start, stop in pairwise(starts)]
    if (k or 1) == 1:
        pairs = _pairs(names, probabilities.argmax(axis=1), probabilities.max(axis=1))
        return [[pair] for pair in pairs]
    best = np.argsort(-probabilities, axis=1, kind="stable")[:, :k]
    pairs = _pairs(names, best.ravel(), np.take_along_axis(probabilities, best, axis=1).ravel())
    width = best.shape[1]
    return [pairs[start : start + width] for start in range(0, len(pairs), width)]


def _pairs(
    names: Sequence[Any], columns: np.ndarray, scores: np.ndarray
) -> list[tuple[Any, float]]:
    return list(zip(map(names.__getitem__, columns.tolist()), scores.tolist(), strict=True))
