"""Disguise clean text in each of the common ways, to see what a model loses."""

import random
from collections.abc import Callable, Collection, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from glyphtf.analysis.disguise_lists import Lists, Swaps, grouped
from glyphtf.reading import hangul

SWAPPED_SHARE = 0.35
"""Of the characters that a kind can swap."""
FILLED_SHARE = 0.6
"""Of the gaps between characters."""

Pieces = list[str]
"""What is typed for each character of a text."""
Disguiser = Callable[[Pieces, random.Random, Lists], Pieces]

_SYMBOLS = "*.,-_~|/#@!^+=·、★☆♥●◆♪※"
_EMOJI = "😀😂🔥✨💰👍🌸🎉⭐💯"
_HIRAGANA = "".join(map(chr, range(ord("ぁ"), ord("ゖ") + 1)))
_KATAKANA = "".join(map(chr, range(ord("ァ"), ord("ヶ") + 1)))
_TENSE = {"ㄱ": "ㄲㅋ", "ㄷ": "ㄸㅌ", "ㅂ": "ㅃㅍ", "ㅅ": "ㅆ", "ㅈ": "ㅉㅊ"}
_RESPELLED = {
    "ㅏ": "ㅑ",
    "ㅓ": "ㅕㅝ",
    "ㅗ": "ㅛ",
    "ㅜ": "ㅠ",
    "ㅐ": "ㅔㅒ",
    "ㅔ": "ㅐㅖ",
    "ㅣ": "ㅟㅢ",
    "ㅚ": "ㅙㅞ",
}


class Kind(NamedTuple):
    title: str
    languages: tuple[str, ...]
    """Those that it suits; none if it suits any."""
    disguise: Disguiser


def kinds_for(languages: Collection[str]) -> list[str]:
    suited = {name: kind.languages for name, kind in KINDS.items()}
    return [name for name, own in suited.items() if not own or set(own) & set(languages)]


def disguised(texts: Sequence[str], kind: str, lists: Lists, seed: int = 0) -> list[Pieces]:
    """Each text's pieces, which join to the disguised text."""
    draws = random.Random(seed)
    return [KINDS[kind].disguise(list(text), draws, lists) for text in texts]


def _swapping(choices: Callable[[str, Lists], Sequence[str] | None]) -> Disguiser:
    """Swap some characters, each for any of `choices(character, lists)`."""

    def swap(piece: str, draws: random.Random, lists: Lists) -> str:
        offered = choices(piece, lists) if draws.random() < SWAPPED_SHARE else None
        return draws.choice(offered) if offered else piece

    return lambda pieces, draws, lists: [swap(piece, draws, lists) for piece in pieces]


def _from_list(name: str) -> Disguiser:
    return _swapping(lambda character, lists: getattr(lists, name).get(character))


def _between(first: str, second: str) -> Disguiser:
    """Swap each character of one string with that of the other, both ways."""
    swaps: Swaps = grouped(zip(first + second, second + first, strict=True))
    return _swapping(lambda character, _: swaps.get(character))


def _fill(fillers: str, pieces: Pieces, draws: random.Random, _: Lists) -> Pieces:
    filled = [p + draws.choice(fillers) * (draws.random() < FILLED_SHARE) for p in pieces[:-1]]
    return filled + pieces[-1:]


def _pad(pieces: Pieces, draws: random.Random, _: Lists) -> Pieces:
    padded = [*pieces[:-1], "".join(pieces[-1:]) + "\u3000" * draws.randrange(60)]
    return [" " * draws.randrange(1, 40) + padded[0], *padded[1:]]


def _repeat_marks(pieces: Pieces, draws: random.Random, _: Lists) -> Pieces:
    repeated = [p * draws.randrange(2, 7) if not p.isalnum() else p for p in pieces]
    ending = draws.choice("!?~。.") * draws.randrange(3, 12)
    return [*repeated[:-1], "".join(repeated[-1:]) + ending]


def _initials(character: str, lists: Lists) -> list[str]:
    return [syllable[0] for syllable in lists.pinyin.get(character, ())]


def _is_syllable(piece: str) -> bool:
    return len(piece) == 1 and "가" <= piece <= "힣"


def _by_jamo(change: Callable[[str, str, str], list[Sequence[str]]]) -> Disguiser:
    """Swap Hangul syllables for any of `change(lead, vowel, final)`: letters, or a string."""

    def choices(character: str, _: Lists) -> list[str] | None:
        if not _is_syllable(character):
            return None
        changed = change(*hangul.letters(character))
        return [c if isinstance(c, str) else hangul.syllable(*c) for c in changed]

    return _swapping(choices)


def _respell(pieces: Pieces, draws: random.Random, lists: Lists) -> Pieces:
    """Carry finals over to a silent ㅇ, as they are spoken, and swap vowels that sound alike."""
    pieces = list(pieces)
    for at, pair in enumerate(pairwise(list(pieces))):
        if all(map(_is_syllable, pair)):
            (lead, vowel, final), (silent, *rest) = map(hangul.letters, pieces[at : at + 2])
            if silent == "ㅇ" and final in hangul.LEADS and draws.random() < 2 * SWAPPED_SHARE:
                pieces[at] = hangul.syllable(lead, vowel, " ")
                pieces[at + 1] = hangul.syllable(final, *rest)
    return _by_jamo(_respelled_vowels)(pieces, draws, lists)


def _respelled_vowels(lead: str, vowel: str, final: str) -> list[Sequence[str]]:
    return [(lead, other, final) for other in _RESPELLED.get(vowel, "")]


def _added_finals(lead: str, vowel: str, final: str) -> list[Sequence[str]]:
    return [(lead, vowel, added) for added in hangul.FINALS[1:]] if final == " " else []


def _tense_leads(lead: str, vowel: str, final: str) -> list[Sequence[str]]:
    return [(tense, vowel, final) for tense in _TENSE.get(lead, "")]


def _hangul_shapes(lead: str, vowel: str, final: str) -> list[Sequence[str]]:
    first, second = "대귀파비며거", "머커과네띠지"
    twins = dict(zip(first + second, second + first, strict=True))
    twin = twins.get(hangul.syllable(lead, vowel, " "))
    return [(*hangul.letters(twin)[:2], final)] if twin else []


def _mixing(*names: str) -> Disguiser:
    def mix(pieces: Pieces, draws: random.Random, lists: Lists) -> Pieces:
        versions = [KINDS[name].disguise(pieces, draws, lists) for name in names]
        return [draws.choice(options) for options in zip(*versions, strict=True)]

    return mix


_ZH, _JA, _KO = ("zh",), ("ja",), ("ko",)

KINDS = {
    "padding": Kind("Padded with spaces", (), _pad),
    "spaces": Kind("Spaces between characters", (), partial(_fill, " ")),
    "symbols": Kind("Symbols between characters", (), partial(_fill, _SYMBOLS)),
    "digits": Kind("Digits between characters", (), partial(_fill, "0123456789")),
    "emoji_fillers": Kind("Emoji between characters", (), partial(_fill, _EMOJI)),
    "repeated_marks": Kind("Repeated marks", (), _repeat_marks),
    "confusables": Kind("Cyrillic and Greek in Latin words", (), _from_list("confusables")),
    "look_alikes": Kind("Look-alikes", (), _from_list("look_alikes")),
    "homophones": Kind("Homophones", _ZH, _from_list("homophones")),
    "near_homophones": Kind("Near-homophones", _ZH, _from_list("near_homophones")),
    "pinyin": Kind("Pinyin", _ZH, _from_list("pinyin")),
    "initials": Kind("Initials of pinyin", _ZH, _swapping(_initials)),
    "emoji": Kind("Emoji for characters", _ZH, _from_list("emoji")),
    "splits": Kind("Split characters", _ZH + _JA, _from_list("splits")),
    "kana": Kind("Hiragana and katakana swapped", _JA, _between(_HIRAGANA, _KATAKANA)),
    "kana_shapes": Kind(
        "Kana and kanji look-alikes", _JA, _between("ロカエニハタトチオー", "口力工二八夕卜千才一")
    ),
    "small_kana": Kind(
        "Small kana",
        _JA,
        _between(
            "あいうえおつやゆよわアイウエオツヤユヨワ", "ぁぃぅぇぉっゃゅょゎァィゥェォッャュョヮ"
        ),
    ),
    "masks": Kind("Masked characters", _JA, _swapping(lambda c, _: "○" if c.isalpha() else None)),
    "loose_jamo": Kind("Loose jamo", _KO, _by_jamo(lambda *letters: ["".join(letters).strip()])),
    "added_finals": Kind("Added finals", _KO, _by_jamo(_added_finals)),
    "tense_consonants": Kind("Tense consonants", _KO, _by_jamo(_tense_leads)),
    "respelling": Kind("Respelled by sound", _KO, _respell),
    "hangul_shapes": Kind("Hangul swapped by shape", _KO, _by_jamo(_hangul_shapes)),
    "mixed_chinese": Kind(
        "Mixed Chinese", _ZH, _mixing("look_alikes", "homophones", "pinyin", "splits", "symbols")
    ),
    "mixed_japanese": Kind(
        "Mixed Japanese", _JA, _mixing("kana", "kana_shapes", "small_kana", "splits", "symbols")
    ),
    "mixed_korean": Kind(
        "Mixed Korean",
        _KO,
        _mixing("loose_jamo", "added_finals", "tense_consonants", "respelling", "symbols"),
    ),
}
