"""Cyrillic, Greek and other letters in Latin words: frее with a Cyrillic е."""

from collections.abc import Iterator

import numpy as np

from glyphtf.reading import shipped
from glyphtf.reading.kinds.base import Context, Disguise, Swaps

LANGUAGES = None

_CHANCE = 0.4


def disguises(context: Context) -> Iterator[Disguise]:
    typed, meant = shipped.table("latin_confusables").T
    yield Swaps(typed, meant, np.full(len(typed), _CHANCE))
