"""Chinese characters that sound the same, or nearly: 苹抬 for 平台."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from glyphtf.reading import shipped, sounds
from glyphtf.reading.kinds.base import Disguise, Setting, Swaps

LANGUAGES = ("zh",)

_MEANT = 3500  # rarer characters are seldom disguised, and would crowd out the others
_READILY = 0.1
_SAME_SOUND, _NEAR_SOUND = 0.45, 0.08


def disguises(setting: Setting) -> Iterator[Disguise]:
    points, syllables = shipped.table("reading_points"), shipped.table("reading_syllables")
    shares = shipped.table("reading_shares")
    is_meant = np.isin(points, setting.commonest(np.unique(points), _MEANT))
    for heard, weight in (
        (syllables, _SAME_SOUND),
        (sounds.fuzzy_syllables()[syllables], _NEAR_SOUND),
    ):
        # An input method offers a character under each of its readings, however rare.
        offered = sparse.csr_array((np.sqrt(shares), (heard, points)))
        spoken = sparse.csr_array((shares * is_meant, (points, heard)))
        spoken.eliminate_zeros()
        fits = (spoken @ offered).tocoo()
        typed, meant = fits.col, fits.row
        # Some writers take what an input method offers first, and others look for odd characters.
        readily = setting.chosen_among(typed, meant, fits.data * setting.shares[typed] ** _READILY)
        yield Swaps(
            typed, meant, weight * (readily + setting.chosen_among(typed, meant, fits.data)) / 2
        )
