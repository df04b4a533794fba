"""What the reader knows before it has seen a corpus. `make_asset.py reading_tables` builds it."""

from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np


class LanguageCounts(NamedTuple):
    """Shares of a language's running text, estimated from lists of its words."""

    points: np.ndarray
    shares: np.ndarray
    starts: np.ndarray
    """The part of each character's share in which it begins a word."""
    ends: np.ndarray
    pairs: np.ndarray
    """[2, pairs]: characters that follow each other inside a word."""
    pair_shares: np.ndarray


@cache
def table(name: str) -> np.ndarray:
    """One array. Its characters are code points, with variant forms folded."""
    with (
        files("glyphtf").joinpath("assets/reading.npz").open("rb") as file,
        np.load(file) as arrays,
    ):
        array = arrays[name]
    array.flags.writeable = False
    return array


def language_counts(language: str) -> LanguageCounts:
    """Of "zh", "ja" or "ko"; or of "other": marks, digits and foreign words."""
    return LanguageCounts(*(table(f"{language}_{name}") for name in LanguageCounts._fields))
