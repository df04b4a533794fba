"""Chinese characters that sound the same, or nearly: 苹抬 for 平台."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from glyphtf.reading import shipped, sounds
from glyphtf.reading.kinds.base import Context, Disguise, Swaps

LANGUAGES = ("zh",)

_MEANT = 3500  # rarer characters are seldom disguised, and would crowd out the others
_OFFERED_FIRST_POWER = 0.1  # how much an input method favours common characters
_SAME_SOUND, _NEAR_SOUND = 0.45, 0.08


def disguises(context: Context) -> Iterator[Disguise]:
    points, syllables = shipped.table("reading_points"), shipped.table("reading_syllables")
    shares = shipped.table("reading_shares")
    is_meant = np.isin(points, context.commonest(np.unique(points), _MEANT))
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
        favoured = fits.data * context.shares[typed] ** _OFFERED_FIRST_POWER
        offered_first = context.chosen_among(typed, meant, favoured)
        looked_for = context.chosen_among(typed, meant, fits.data)
        yield Swaps(typed, meant, weight * (offered_first + looked_for) / 2)
