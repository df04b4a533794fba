"""Symbols, digits and emoji put between characters: 加★微1信."""

from collections.abc import Iterator

import numpy as np

from glyphtf.reading import scripts
from glyphtf.reading.kinds.base import Context, Disguise, Fillers, points_of

LANGUAGES = None

# How much each sort of filler is used. A mark may be of several sorts.
_ANY_MARK, _COMMON_MARK, _MARK_AT_HAND, _EMOJI, _DIGIT = 0.15, 0.2, 0.5, 0.3, 0.15
_COMMONNESS_POWER = 0.3


def disguises(context: Context) -> Iterator[Disguise]:
    def evenly(typed: np.ndarray, total: float) -> Fillers:
        return Fillers(typed, np.full(len(typed), total / len(typed)))

    def by_fit(typed: np.ndarray, total: float, fits: np.ndarray) -> Fillers:
        one_gap = np.zeros_like(typed)
        return Fillers(typed, total * context.chosen_among(typed, one_gap, fits))

    marks = scripts.marks()
    yield evenly(marks, _ANY_MARK)
    yield by_fit(marks, _COMMON_MARK, context.shares[marks] ** _COMMONNESS_POWER)
    # What a keyboard or an input method offers first is used most.
    ascii_marks = marks[marks < 128]
    yield evenly(np.concatenate([ascii_marks, points_of("。·…★☆♥♡♪※◆◇■□●○△▲")]), _MARK_AT_HAND)
    # An emoji that a corpus is fond of is no less likely to be a filler for that.
    emoji = marks[scripts.within(marks, "☀", "\u2bff") | (marks >= ord("🌀"))]
    yield by_fit(emoji, _EMOJI, context.shares[emoji])
    yield evenly(points_of("0"), _DIGIT)  # all digits are spelled 0
