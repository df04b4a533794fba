"""A character hidden behind a circle or a star: 殺○予告."""

from collections.abc import Iterator

import numpy as np

from glyphtf.reading.kinds.base import Context, Disguise, Masks, points_of

LANGUAGES = ("zh", "ja", "ko")

_CHANCES = {"○": 0.3, "◯": 0.1, "〇": 0.1, "●": 0.1, "□": 0.03, "■": 0.03, "×": 0.03, "*": 0.05}


def disguises(context: Context) -> Iterator[Disguise]:
    yield Masks(points_of("".join(_CHANCES)), np.array(list(_CHANCES.values())))
