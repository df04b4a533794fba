"""The texts on which character models differ most: rare, unseen and disguised characters."""

import sys
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from glyphtf.analysis import disguises
from glyphtf.analysis.disguise_lists import shipped_lists
from glyphtf.reading.scripts import language_shares
from glyphtf.text import as_strings, code_points, normalize


def character_frequencies(
    texts: Sequence[str], counts: Mapping[str, int]
) -> tuple[np.ndarray, np.ndarray]:
    """For each text, the mean and the least training count of its characters; inf if empty."""
    points = code_points(as_strings(texts))
    table = np.zeros(sys.maxunicode + 1, "float32")
    table[list(map(ord, counts))] = list(counts.values())
    values, lengths = table[points.flat_values.numpy()], points.row_lengths().numpy()
    filled = lengths > 0
    starts = points.row_starts().numpy()[filled]
    mean, least = np.full((2, len(lengths)), np.inf)
    mean[filled] = np.add.reduceat(values, starts, dtype="float64") / lengths[filled]
    least[filled] = np.minimum.reduceat(values, starts)
    return mean, least


def disguised_copies(texts: Sequence[str]) -> Iterator[tuple[str, list[str]]]:
    """For each kind of disguise that suits the texts' languages, its name and their copies."""
    characters = Counter("".join(normalize(texts)))
    counts = np.bincount(list(map(ord, characters)), list(characters.values()), minlength=1)
    lists = shipped_lists({*characters, *"".join(texts)})
    for kind in disguises.kinds_for(language_shares(counts)):
        yield kind, list(map("".join, disguises.disguised(texts, kind, lists)))
