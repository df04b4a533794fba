"""Hangul syllables that look alike although their letters differ: 댕댕이 for 멍멍이."""

from collections.abc import Iterator

from glyphtf.reading import shipped
from glyphtf.reading.hangul import FINALS
from glyphtf.reading.kinds.base import Context, Disguise, Swaps, both_ways

LANGUAGES = ("ko",)

# These look alike above any final.
_OPEN = "대머 귀커 파과 피끠 비네 며띠 거지 겨저 고끄 포쪼 교꼬"
_WHOLE = "유윾 위읶 우윽 의익 왕앟 김숲 장튽"
_LISTED, _NEAR_GLYPHS = 0.1, 0.2  # how much these are used, and those of the shipped table


def disguises(context: Context) -> Iterator[Disguise]:
    if context.glyphs:
        pairs = [
            chr(ord(first) + final) + chr(ord(second) + final)
            for first, second in map(tuple, _OPEN.split())
            for final in range(len(FINALS))
        ]
        yield both_ways(" ".join([*pairs, _WHOLE]), _LISTED)
        typed, meant = shipped.table("hangul_look_alike_pairs")
        yield Swaps(typed, meant, _NEAR_GLYPHS * shipped.table("hangul_look_alike_chances"))
