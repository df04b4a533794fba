"""The shipped knowledge of words: vectors for character n-grams of length 1 to 3.

A text's vector is the sum over all of its overlapping n-grams, repeats included. The vectors were
fitted together, so one means little alone: that of ーめん is what ラーメン needs beyond its other
n-grams. `python experiments/make_asset.py word_vectors` makes them.
"""

from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from glyphtf.errors import InputError
from glyphtf.reading.variants import fold_table

LONGEST_NGRAM = 3
LANGUAGE_BITS = {"zh": 1, "ja": 2, "ko": 4}


class WordVectors(NamedTuple):
    """A row for each n-gram. Rows and dimensions both come most useful first, so either can be cut.

    Attributes:
        ngrams: int32 [rows, 3]: code points as `spelling_table` gives them, padded with 0.
        codes: int8 [rows, dimensions].
        scales: float32 [rows]: what to multiply `codes` by. It includes the n-gram's weight.
        languages: uint8 [rows]: the `LANGUAGE_BITS` of the languages that use the n-gram.
    """

    ngrams: np.ndarray
    codes: np.ndarray
    scales: np.ndarray
    languages: np.ndarray

    def of_languages(self, *languages: str) -> "WordVectors":
        """The rows that serve any of these languages, in the same order."""
        if not languages or not set(languages) <= set(LANGUAGE_BITS):
            raise InputError(f"Expected some of {', '.join(LANGUAGE_BITS)} but got {languages}.")
        wanted = sum(LANGUAGE_BITS[language] for language in set(languages))
        serves = self.languages & wanted != 0
        return WordVectors(*(column[serves] for column in self))

    def vectors(self) -> np.ndarray:
        """float32 [rows, dimensions]."""
        return self.codes * self.scales[:, None]


@cache
def load_word_vectors() -> WordVectors:
    """The shipped table. Its arrays are shared, and so read-only."""
    asset = files("glyphtf").joinpath("assets/word_vectors.npz")
    with asset.open("rb") as file, np.load(file) as arrays:
        table = WordVectors(*(arrays[name] for name in WordVectors._fields))
    for column in table:
        column.flags.writeable = False
    return table


@cache
def spelling_table() -> np.ndarray:
    """Code point -> how the n-grams spell it: variant forms folded, and katakana as hiragana.

    It applies to normalised text whose white space has been removed.
    """
    table = fold_table().copy()
    table[ord("ァ") : ord("ヶ") + 1] = np.arange(ord("ぁ"), ord("ゖ") + 1)
    table.flags.writeable = False
    return table
