"""The texts on which character models differ most: rare, unseen and disguised characters."""

from collections.abc import Mapping, Sequence

import numpy as np

from glyphtf import pretrained
from glyphtf.glyphs import FontSet
from glyphtf.text import as_strings, code_points, normalize

SWAPPED_SHARE = 1 / 3
_NEIGHBOURS = 3
_AT_ONCE = 256


def character_frequencies(
    texts: Sequence[str], counts: Mapping[str, int]
) -> tuple[np.ndarray, np.ndarray]:
    """For each text, the mean and the least training count of its characters; inf if empty."""
    points = code_points(as_strings(texts))
    table = np.zeros(0x110000, "float32")
    table[list(map(ord, counts))] = list(counts.values())
    values, lengths = table[points.flat_values.numpy()], points.row_lengths().numpy()
    filled = lengths > 0
    starts = points.row_starts().numpy()[filled]
    mean, least = np.full((2, len(lengths)), np.inf)
    mean[filled] = np.add.reduceat(values, starts, dtype="float64") / lengths[filled]
    least[filled] = np.minimum.reduceat(values, starts)
    return mean, least


def with_look_alikes(texts: Sequence[str], seed: int = 0) -> list[str]:
    """The normalised texts with about a third of their letters swapped for look-alikes.

    A look-alike is one of a letter's three nearest glyphs by the pretrained encoder.
    """
    texts = normalize(texts)
    points = np.frombuffer("".join(texts).encode("utf-32-le"), "<i4")
    distinct, rows = np.unique(points, return_inverse=True)
    random = np.random.default_rng(seed)
    others = _look_alikes(distinct)[rows, random.integers(_NEIGHBOURS, size=len(rows), dtype="i1")]
    swapped = np.where(random.random(len(rows), "float32") < SWAPPED_SHARE, others, points)
    joined = swapped.astype("<i4").tobytes().decode("utf-32-le")
    ends = np.cumsum([len(text) for text in texts], dtype=int).tolist()
    return [joined[end - len(text) : end] for text, end in zip(texts, ends, strict=True)]


def _look_alikes(points: np.ndarray) -> np.ndarray:
    """[points, 3] code points. Anything but a letter with a glyph stands for itself."""
    letters = [letter for letter in map(chr, FontSet().code_points) if letter.isalpha()]
    # A form that normalising would undo is no disguise.
    pairs = zip(letters, normalize(letters), strict=True)
    candidates = np.array([ord(letter) for letter, normal in pairs if letter == normal], "int32")
    vectors = pretrained.glyph_vectors(candidates)
    nearest = np.repeat(points[:, None], _NEIGHBOURS, axis=1)
    _, rows, own = np.intersect1d(points, candidates, return_indices=True)
    for start in range(0, len(rows), _AT_ONCE):
        batch = slice(start, start + _AT_ONCE)
        cosines, taken = vectors[own[batch]] @ vectors.T, own[batch]
        for rank in range(_NEIGHBOURS):
            cosines[np.arange(len(taken)), taken] = -np.inf
            taken = cosines.argmax(axis=1)
            nearest[rows[batch], rank] = candidates[taken]
    return nearest
