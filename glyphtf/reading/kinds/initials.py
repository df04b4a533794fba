"""A Chinese character as the first letter of its pinyin: 政f for 政府."""

from collections.abc import Iterator

import numpy as np

from glyphtf.reading import shipped
from glyphtf.reading.kinds.base import Context, Disguise, Swaps

LANGUAGES = ("zh",)

_WEIGHT = 0.4  # low, as clean text is full of letters that mean themselves: A股, QQ


def disguises(context: Context) -> Iterator[Disguise]:
    initials = np.array([ord(syllable[0]) for syllable in shipped.table("syllables")])
    yield Swaps(
        typed=initials[shipped.table("reading_syllables")],
        meant=shipped.table("reading_points"),
        chances=_WEIGHT * shipped.table("reading_shares"),
    )
