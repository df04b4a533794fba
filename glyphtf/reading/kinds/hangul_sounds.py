"""Korean respelled by sound: added finals (싨발), tense consonants (씨빨), liaison (그나레).

A syllable's three letters change independently, so these mix. A Chinese character may also stand
for the syllable that it is read as: 한男.
"""

from collections.abc import Iterator

import numpy as np

from glyphtf.reading import hangul, shipped, sounds
from glyphtf.reading.hangul import FINALS, LEADS
from glyphtf.reading.kinds.base import Context, Disguise, Swaps

LANGUAGES = ("ko",)

# Only the commonest syllables, and their likelier respellings, are worth listing.
_MEANT, _RAREST = 1200, 1e-4
_IDEOGRAPH = 0.02  # the chance that a syllable is typed as one
_SAME_FINAL_SOUND = (
    "ㄱㄲㄳㄺㅋ",
    "ㄴㄵㄶ",
    "ㄷㅅㅆㅈㅊㅌㅎ",
    "ㄹㄼㄽㄾㅀㄺㄻ",
    "ㅁㄻ",
    "ㅂㅄㄿㅍ",
    "ㄴㅁㅇ",
)


def disguises(context: Context) -> Iterator[Disguise]:
    meant = context.commonest(hangul.SYLLABLES, _MEANT)
    leads, vowels, finals = hangul.parts(meant)
    open_syllable = _lead_changes()[leads][:, :, None] * _vowel_changes()[vowels][:, None, :]
    rows, new_leads, new_vowels = np.nonzero(open_syllable > _RAREST)
    chances = open_syllable[rows, new_leads, new_vowels, None] * _final_changes()[finals[rows]]
    at, new_finals = np.nonzero(chances > _RAREST)
    typed = hangul.syllables(new_leads[at], new_vowels[at], new_finals)
    yield Swaps(typed, meant[rows[at]], chances[at, new_finals])

    ideographs, readings = shipped.table("korean_readings").T
    yield Swaps(ideographs, readings, np.full(len(readings), _IDEOGRAPH))


def _lead_changes() -> np.ndarray:
    """[meant, typed]: the chance of each change, as for vowels and finals."""
    changes = _within_groups(sounds.PLAIN_LEADS, kept=0.65, changed=0.3)
    # The final before a silent ㅇ is carried over to it, and ㅎ falls silent.
    changes[LEADS.index("ㅇ")] += 0.015
    changes[LEADS.index("ㅎ"), LEADS.index("ㅇ")] = 0.08
    return changes


def _vowel_changes() -> np.ndarray:
    return _within_groups(sounds.PLAIN_VOWELS, kept=0.75, changed=0.25)


def _final_changes() -> np.ndarray:
    changes = np.full((len(FINALS), len(FINALS)), 0.003)
    for group in _SAME_FINAL_SOUND:
        members = [FINALS.index(jamo) for jamo in group]
        changes[np.ix_(members, members)] = 0.25 / len(members)
    changes[0, :] = 0.015  # added
    changes[:, 0] = 0.1  # carried over to the next syllable
    np.fill_diagonal(changes, 0.6)
    return changes


def _within_groups(groups: np.ndarray, kept: float, changed: float) -> np.ndarray:
    others = (groups[:, None] == groups) & ~np.eye(len(groups), dtype=bool)
    other_counts = np.maximum(others.sum(axis=1, keepdims=True), 1)
    return kept * np.eye(len(groups)) + changed * others / other_counts
