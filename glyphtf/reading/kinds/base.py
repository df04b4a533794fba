"""What a kind of disguise is told, and the forms in which it says what writers do."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from glyphtf.reading.language_model import spellings

# Writers reach a little more readily for common characters. Chosen on validation data.
_COMMONNESS_POWER = 0.3


@dataclass(frozen=True)
class Context:
    """The text that is to be read, and the user's choices."""

    languages: Mapping[str, float]
    shares: np.ndarray
    """By code point, each character's share of clean text."""
    glyphs: bool = True
    """Whether to read by shape at all."""
    own_glyphs: tuple[np.ndarray, np.ndarray] | None = None
    """The code points and glyph vectors of the user's own fonts."""

    def commonest(self, among: np.ndarray, count: int) -> np.ndarray:
        """The characters that are worth disguising."""
        return among[np.argsort(-self.shares[among], kind="stable")[:count]]

    def chosen_among(self, typed: np.ndarray, meant: np.ndarray, fit: Any) -> np.ndarray:
        """For each pair, the chance that `typed` is picked from all offered for `meant`."""
        odds = fit * self.shares[typed] ** _COMMONNESS_POWER * (typed != meant)
        return odds / (np.bincount(meant, odds)[meant] + 1e-9)


class Swaps(NamedTuple):
    """One character typed for another. A chance is that of `typed`, given a disguised `meant`."""

    typed: np.ndarray
    meant: np.ndarray
    chances: np.ndarray


class Joins(NamedTuple):
    """Two characters typed for one."""

    first: np.ndarray
    second: np.ndarray
    meant: np.ndarray
    chances: np.ndarray


class Romanised(NamedTuple):
    """A character spelled as one of `syllables`, whose places `typed` gives."""

    syllables: np.ndarray
    typed: np.ndarray
    meant: np.ndarray
    chances: np.ndarray


class Fillers(NamedTuple):
    """A character put between two others. A chance is that of this one, given a filled gap."""

    typed: np.ndarray
    chances: np.ndarray


class Masks(NamedTuple):
    """A character that hides any other."""

    typed: np.ndarray
    chances: np.ndarray


class ForeignLetters(NamedTuple):
    """A letter of another alphabet, typed for a Latin one."""

    typed: np.ndarray
    meant: np.ndarray
    inside_only: np.ndarray
    """Whether it is a disguise only between two other letters."""


Disguise = Swaps | Joins | Romanised | Fillers | Masks | ForeignLetters


def points_of(characters: str) -> np.ndarray:
    """Code points as the reader's tables spell them."""
    return spellings()[list(map(ord, characters))]


def both_ways(pairs: str, chance: float) -> Swaps:
    """Swaps from pairs of characters with spaces between, each of which stands for the other."""
    first, second = points_of(pairs.replace(" ", "")).reshape(-1, 2).T
    typed, meant = np.concatenate([first, second]), np.concatenate([second, first])
    return Swaps(typed, meant, np.full(len(typed), chance))
