"""Nearest vectors by cosine, in NumPy alone."""

import numpy as np

# Cosines held at once. With their ranks that is 50 MB; larger blocks are no faster.
_BLOCK = 2**22


def nearest_by_cosine(
    queries: np.ndarray, candidates: np.ndarray, k: int, skip: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """For each query, the rows of its `k` nearest candidates, nearest first, and their cosines.

    Both results are [queries, k], or narrower if there are too few candidates. A vector of zeros
    has cosine 0 with every other.

    Args:
        queries: [queries, d].
        candidates: [candidates, d].
        skip: For each query, a row of `candidates` to leave out, such as its own; -1 for none.
    """
    available = len(candidates) - (skip is not None and bool((skip >= 0).any()))
    k = min(k, available)
    rows, cosines = np.zeros((len(queries), k), "int64"), np.zeros((len(queries), k), "float32")
    if not k:
        return rows, cosines
    directions = _unit(candidates).T
    at_once = max(1, _BLOCK // len(candidates))
    for start in range(0, len(queries), at_once):
        block = slice(start, start + at_once)
        scores = _unit(queries[block]) @ directions
        if skip is not None:
            skipping = np.flatnonzero(skip[block] >= 0)
            scores[skipping, skip[block][skipping]] = -np.inf
        rows[block], cosines[block] = _highest(scores, k)
    return rows, cosines


def _unit(vectors: np.ndarray) -> np.ndarray:
    vectors = np.asarray(vectors, "float32")
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors / np.where(lengths > 0, lengths, np.float32(1))


def _highest(scores: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """The columns of each row's `k` highest scores, highest first, and those scores."""
    columns = np.argpartition(scores, -k, axis=1)[:, -k:]
    highest = np.take_along_axis(scores, columns, axis=1)
    order = np.lexsort((columns, -highest))
    return np.take_along_axis(columns, order, 1), np.take_along_axis(highest, order, 1)
