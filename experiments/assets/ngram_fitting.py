"""Vectors for character n-grams, whose sum over a word reproduces that word's vector."""

import string
import unicodedata
from collections.abc import Iterator, Sequence

import numpy as np
from scipy import sparse

from glyphtf.features.word_vectors import LONGEST_NGRAM, spelling_table

# Of the solver: twelve were already as accurate.
_STEPS = 20
_ALPHANUMERIC = {0, *map(ord, string.ascii_lowercase + string.digits)}


def spelled(word: str) -> tuple[int, ...]:
    """The code points of a word, as the table's n-grams spell them."""
    characters = "".join(unicodedata.normalize("NFKC", word).casefold().split())
    return tuple(spelling_table()[list(map(ord, characters))].tolist())


def _occurrences(text: str) -> Iterator[tuple[int, ...]]:
    points = spelled(text)
    for length in range(1, LONGEST_NGRAM + 1):
        for start in range(len(points) - length + 1):
            yield points[start : start + length] + (0,) * (LONGEST_NGRAM - length)


def ngrams_of(words: Sequence[str]) -> np.ndarray:
    """The words' n-grams: int32 [n-grams, 3], padded with 0.

    Those of ASCII letters and digits alone are left out. They gained no accuracy, and would give a
    meaning to every URL and serial number.
    """
    found = sorted({ngram for word in words for ngram in _occurrences(word)})
    return np.array([ngram for ngram in found if not set(ngram) <= _ALPHANUMERIC], "int32")


def count(ngrams: np.ndarray, texts: Sequence[str]) -> sparse.csr_array:
    """How often each text has each n-gram: float32 [texts, n-grams]."""
    column_of = {tuple(ngram): column for column, ngram in enumerate(ngrams.tolist())}
    rows, columns = [], []
    for row, text in enumerate(texts):
        found = [column_of[ngram] for ngram in _occurrences(text) if ngram in column_of]
        rows += [row] * len(found)
        columns += found
    ones = np.ones(len(rows), "float32")
    return sparse.csr_array((ones, (rows, columns)), shape=(len(texts), len(ngrams)))


def ridge(
    counts: sparse.csr_array, targets: np.ndarray, weights: np.ndarray, penalties: np.ndarray
) -> np.ndarray:
    """The V that minimises sum(weights * |counts V - targets|²) + sum(penalties * |V|²).

    Conjugate gradients on the normal equations, with their diagonal as the preconditioner. SciPy's
    solvers take one column at a time, which is many times slower.
    """
    weighted = sparse.csr_array(counts.T * weights, dtype="float32")
    penalties = penalties.astype("float32")[:, None]
    diagonal = weighted.multiply(counts.T).sum(axis=1)[:, None] + penalties

    def dot(left: np.ndarray, right: np.ndarray) -> np.ndarray:
        # The small number keeps a column that has converged from dividing 0 by 0.
        return np.einsum("ij,ij->j", left, right) + 1e-20

    residual = weighted @ targets
    solution = np.zeros_like(residual)
    direction = residual / diagonal
    remaining = dot(residual, direction)
    for _ in range(_STEPS):
        change = weighted @ (counts @ direction) + penalties * direction
        step = remaining / dot(direction, change)
        solution += step * direction
        residual -= step * change
        preconditioned = residual / diagonal
        before, remaining = remaining, dot(residual, preconditioned)
        direction = preconditioned + remaining / before * direction
    return solution


def quantized(vectors: np.ndarray, largest_code: int) -> tuple[np.ndarray, np.ndarray]:
    """int8 codes, and a scale for each row. The fewer the codes, the better the file compresses."""
    # Half precision's low bits are zeros, which compress too.
    scales = (np.abs(vectors).max(axis=1) / largest_code).astype("float16").astype("float32")
    codes = np.round(vectors / np.maximum(scales, 1e-12)[:, None])
    return codes.clip(-largest_code, largest_code).astype("int8"), scales
