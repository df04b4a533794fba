"""Hiragana for katakana and the reverse, small kana, and kanji that look like kana."""

from collections.abc import Iterator

from glyphtf.reading.kinds.base import Context, Disguise, both_ways

LANGUAGES = ("ja",)

_SMALL = "ぁあ ぃい ぅう ぇえ ぉお っつ ゃや ゅゆ ょよ ゎわ ゕか ゖけ"
_SAME_SHAPE = "ロ口 カ力 エ工 ニ二 ハ八 タ夕 ト卜 チ千 オ才 ー一 ミ三 ヒ匕 ム厶 イ亻 ネ礻 ソン シツ"


def _as_katakana(hiragana: str) -> str:
    return "".join(c if c == " " else chr(ord(c) + ord("ァ") - ord("ぁ")) for c in hiragana)


def disguises(context: Context) -> Iterator[Disguise]:
    hiragana = map(chr, range(ord("ぁ"), ord("ゖ") + 1))
    yield both_ways(" ".join(kana + _as_katakana(kana) for kana in hiragana), chance=0.5)
    yield both_ways(f"{_SMALL} {_as_katakana(_SMALL)}", chance=0.2)
    if context.glyphs:
        yield both_ways(_SAME_SHAPE, chance=0.4)
