"""Which script a character belongs to, and which languages a corpus is written in."""

import unicodedata
from functools import cache

import numpy as np

from glyphtf.reading.variants import CODE_POINT_LIMIT, fold_table

LANGUAGES = ("zh", "ja", "ko")
MARK = CODE_POINT_LIMIT - 1
"""Stands before each text of a batch, and so after each too. It is not a character."""

_KANJI_FOR_A_KANA = 1.5  # in headlines, which have more than other Japanese text
# Below this share of a corpus's characters, a language's tables are not worth their size.
_LEAST_SHARE = 0.03


def within(points: np.ndarray, first: str, last: str) -> np.ndarray:
    return (points >= ord(first)) & (points <= ord(last))


def is_han(points: np.ndarray) -> np.ndarray:
    return within(points, "㐀", "鿿") | within(points, "\U00020000", "\U0003134f")


def is_kana(points: np.ndarray) -> np.ndarray:
    return within(points, "ぁ", "ゖ") | within(points, "ァ", "ヺ") | (points == ord("ー"))


def is_syllable(points: np.ndarray) -> np.ndarray:
    """Whether each is a Hangul syllable."""
    return within(points, "가", "힣")


def is_cjk(points: np.ndarray) -> np.ndarray:
    return is_han(points) | is_kana(points) | is_syllable(points)


@cache
def marks() -> np.ndarray:
    """The code points of punctuation, symbols and emoji."""
    blocks = [*range(0x3400), *range(0xFE10, 0x10000)]
    named = [point for point in blocks if unicodedata.category(chr(point))[0] in "PS"]
    named = [point for point in named if fold_table()[point] == point]  # not radicals
    # The whole of the emoji blocks, which every release of Unicode adds to.
    return np.array([*named, *range(0x1F000, 0x1FB00)], "int32")


def language_shares(counts: np.ndarray) -> dict[str, float]:
    """The share of a corpus's characters in each of `LANGUAGES` that it uses.

    Args:
        counts: By code point, how often each occurs.
    """
    points = np.flatnonzero(counts)
    han, kana, hangul = (
        float(counts[points[is_in(points)]].sum()) for is_in in (is_han, is_kana, is_syllable)
    )
    japanese_han = min(han, _KANJI_FOR_A_KANA * kana)
    found = {"zh": han - japanese_han, "ja": kana + japanese_han, "ko": hangul}
    total = max(1.0, float(counts.sum()))
    return {name: count / total for name, count in found.items() if count > _LEAST_SHARE * total}
