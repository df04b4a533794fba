"""A Hangul syllable typed letter by letter: ㅂㅕㅇㅅㅣㄴ for 병신.

Normalising has already joined each consonant to the vowel after it. What is left are finals, the
second half of a vowel, and strokes that stand for a vowel.
"""

import unicodedata
from collections.abc import Iterator

import numpy as np

from glyphtf.reading import hangul, shipped
from glyphtf.reading.hangul import FINALS, LEADS, VOWELS
from glyphtf.reading.kinds.base import Context, Disguise, Joins

LANGUAGES = ("ko",)

# Two letters, and the letter that they make.
_VOWEL_PAIRS = (
    "ㅏㅣㅐ ㅑㅣㅒ ㅓㅣㅔ ㅕㅣㅖ ㅗㅏㅘ ㅗㅐㅙ ㅘㅣㅙ ㅗㅣㅚ ㅜㅓㅝ ㅜㅔㅞ ㅝㅣㅞ ㅜㅣㅟ ㅡㅣㅢ"
)
_FINAL_PAIRS = "ㄱㄱㄲ ㄱㅅㄳ ㄴㅈㄵ ㄴㅎㄶ ㄹㄱㄺ ㄹㅁㄻ ㄹㅂㄼ ㄹㅌㄾ ㄹㅎㅀ ㅂㅅㅄ ㅅㅅㅆ"
_LETTER, _STROKE = 0.8, 0.05  # chances: of a loose letter, and of a stroke typed for a vowel


def disguises(context: Context) -> Iterator[Disguise]:
    leads = np.arange(len(LEADS))
    every_lead, every_vowel = leads[:, None], np.arange(len(VOWELS))
    finals = [f" {final}{final}" for final in FINALS[1:]] + _FINAL_PAIRS.split()
    for had, added, made in map(tuple, finals):
        before = hangul.syllables(every_lead, every_vowel, FINALS.index(had))
        after = hangul.syllables(every_lead, every_vowel, FINALS.index(made))
        yield _joins(before, _normal(added), after, _LETTER)
    for had, added, made in map(tuple, _VOWEL_PAIRS.split()):
        before, after = (hangul.syllables(leads, VOWELS.index(jamo), 0) for jamo in (had, made))
        yield _joins(before, _normal(added), after, _LETTER)
    if context.glyphs:
        consonants = np.array([_normal(jamo) for jamo in LEADS])
        for stroke, vowel in shipped.table("vowel_strokes"):
            syllables = hangul.syllables(leads, VOWELS.index(chr(vowel)), 0)
            yield _joins(consonants, stroke, syllables, _STROKE)


def _joins(first: np.ndarray, second: int, meant: np.ndarray, chance: float) -> Joins:
    count = first.size
    return Joins(first.ravel(), np.full(count, second), meant.ravel(), np.full(count, chance))


def _normal(jamo: str) -> int:
    return ord(unicodedata.normalize("NFKC", jamo))
