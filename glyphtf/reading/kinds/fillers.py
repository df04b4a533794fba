"""Symbols, digits and emoji put between characters: 加★微1信."""

from collections.abc import Iterator

import numpy as np

from glyphtf.reading import scripts
from glyphtf.reading.kinds.base import Disguise, Fillers, Setting, points_of

LANGUAGES = None


def disguises(setting: Setting) -> Iterator[Disguise]:
    marks = scripts.marks()
    yield Fillers(marks, np.full(len(marks), 0.15 / len(marks)))
    yield Fillers(
        marks, 0.2 * setting.chosen_among(marks, np.zeros_like(marks), setting.shares[marks] ** 0.3)
    )
    # What a keyboard or an input method offers first is used most.
    at_hand = np.concatenate([marks[marks < 128], points_of("。·…★☆♥♡♪※◆◇■□●○△▲")])
    yield Fillers(at_hand, np.full(len(at_hand), 0.5 / len(at_hand)))
    # An emoji that a corpus is fond of is no less likely to be a filler for that.
    emoji = marks[((marks >= 0x2600) & (marks < 0x2C00)) | (marks >= 0x1F300)]
    yield Fillers(
        emoji, 0.3 * setting.chosen_among(emoji, np.zeros_like(emoji), setting.shares[emoji])
    )
    yield Fillers(points_of("0"), np.array([0.15]))  # all digits are spelled 0
