"""What characters sound like, roughly enough that a respelling sounds the same."""

import re
from collections.abc import Collection
from functools import cache

import numpy as np

from glyphtf.reading import hangul, shipped
from glyphtf.reading.variants import CODE_POINT_LIMIT, fold_table

# What each of `hangul.LEADS` and `hangul.VOWELS` is heard as, without tenseness and glides.
_PLAIN_LEADS = "ㄱㄱㄴㄷㄷㄹㅁㅂㅂㅅㅅㅇㅈㅈㅈㄱㄷㅂㅎ"
_PLAIN_VOWELS = "ㅏㅐㅏㅐㅓㅐㅓㅐㅗㅏㅐㅐㅗㅜㅓㅐㅣㅜㅡㅣㅣ"
PLAIN_LEADS = np.array([hangul.LEADS.index(jamo) for jamo in _PLAIN_LEADS])
PLAIN_VOWELS = np.array([hangul.VOWELS.index(jamo) for jamo in _PLAIN_VOWELS])


@cache
def fuzzy_syllables() -> np.ndarray:
    """For each pinyin syllable, a number that it shares with those that many speakers merge."""
    merged = [_as_merged(syllable) for syllable in shipped.table("syllables")]
    return np.unique(merged, return_inverse=True)[1]


def _as_merged(syllable: str) -> str:
    """zh, ch and sh as z, c and s; a first n as l; and a last ng as n."""
    for pattern, heard_as in ("(?<=^[zcs])h", ""), ("^n", "l"), ("ng$", "n"):
        syllable = re.sub(pattern, heard_as, syllable)
    return syllable


def sound_classes(languages: Collection[str]) -> np.ndarray:
    """By code point, a number from 1 that characters which sound alike share; 0 for the others.

    That is a Chinese character's commonest reading, or a Hangul syllable without its final.
    """
    classes = np.zeros(CODE_POINT_LIMIT, "int32")
    if "zh" in languages:
        points, commonest = np.unique(shipped.table("reading_points"), return_index=True)
        classes[points] = 1 + fuzzy_syllables()[shipped.table("reading_syllables")[commonest]]
        classes = classes[fold_table()]
    if "ko" in languages:
        leads, vowels, _ = hangul.parts(hangul.SYLLABLES)
        plain = hangul.syllables(PLAIN_LEADS[leads], PLAIN_VOWELS[vowels], 0)
        classes[hangul.SYLLABLES] = classes.max() + 1 + np.unique(plain, return_inverse=True)[1]
    return classes
