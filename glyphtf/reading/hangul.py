"""A Hangul syllable is a leading consonant, a vowel and perhaps a final consonant."""

import numpy as np

LEADS = "ㄱㄲㄴㄷㄸㄹㅁㅂㅃㅅㅆㅇㅈㅉㅊㅋㅌㅍㅎ"
VOWELS = "ㅏㅐㅑㅒㅓㅔㅕㅖㅗㅘㅙㅚㅛㅜㅝㅞㅟㅠㅡㅢㅣ"
FINALS = " ㄱㄲㄳㄴㄵㄶㄷㄹㄺㄻㄼㄽㄾㄿㅀㅁㅂㅄㅅㅆㅇㅈㅊㅋㅌㅍㅎ"
"""The space stands for no final."""
SHAPE = len(LEADS), len(VOWELS), len(FINALS)
SYLLABLES = np.arange(ord("가"), ord("힣") + 1, dtype="int32")


def parts(syllables: np.ndarray) -> tuple[np.ndarray, ...]:
    """Each syllable's places in `LEADS`, `VOWELS` and `FINALS`."""
    return np.unravel_index(syllables - SYLLABLES[0], SHAPE)


def syllables(
    leads: np.ndarray | int, vowels: np.ndarray | int, finals: np.ndarray | int
) -> np.ndarray:
    """The reverse of `parts`. The arguments broadcast."""
    return SYLLABLES[np.ravel_multi_index((leads, vowels, finals), SHAPE)]


def letters(character: str) -> tuple[str, str, str]:
    """One syllable's lead, vowel and final."""
    open_syllable, final = divmod(ord(character) - ord("가"), len(FINALS))
    lead, vowel = divmod(open_syllable, len(VOWELS))
    return LEADS[lead], VOWELS[vowel], FINALS[final]


def syllable(lead: str, vowel: str, final: str) -> str:
    """The reverse of `letters`."""
    open_syllable = LEADS.index(lead) * len(VOWELS) + VOWELS.index(vowel)
    return chr(ord("가") + open_syllable * len(FINALS) + FINALS.index(final))
