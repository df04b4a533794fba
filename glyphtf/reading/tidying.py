"""Disguises that a model never sees, as it normalises text and ignores white space.

`restore` must undo them too, for whatever comes after it.
"""

import re
import unicodedata
from bisect import bisect
from collections.abc import Iterator

from glyphtf.reading.changes import Change

_LETTER = "[ぁ-ヺー㐀-鿿]"
_GAP = re.compile(f"(?<={_LETTER})[ \u3000]+(?={_LETTER})")
# Korean and Latin text have spaces of their own, so only a long row of lone letters tells.
_SPELLED_OUT = re.compile(
    r"(?<![가-힣A-Za-z])(?:(?:[가-힣] ){5,}[가-힣]|(?:[A-Za-z] ){3,}[A-Za-z])(?![가-힣A-Za-z])"
)
_INVISIBLE = re.compile(
    r"(?<=[^\W_])[\u00ad\u200b\u2060\ufeff]+(?=[^\W_])" f"|(?<={_LETTER})[\u200c\u200d]+"
)
# Loose jamo that make a syllable, but not the ㅋㅠㅠ of laughing and crying.
_CONSONANT_AND_VOWEL = re.compile("[ㄱ-ㅎ]([ㅏ-ㅣ])(?!\\1)")
# Radicals, and circled, squared, bold or italic letters.
_STYLED = re.compile("[\u2f00-\u2fd5Ⓐ-ⓩ\U0001f130-\U0001f149\U0001d400-\U0001d6a3]")
_LATIN_GAP = re.compile("(?<=[A-Za-z]) +(?=[A-Za-z])")
_ADDRESS = re.compile(r"(?:https?://|www\.|\b[A-Za-z]:\\|(?<=\w)@(?=[\w-]+\.\w))[!-~]+", re.ASCII)
_LATIN_WORD = re.compile("[A-Za-z]{3,}")
# A gap is a disguise if enough others lie within so many characters of it.
_NEARBY, _ENOUGH_GAPS = 6, 2


def tidied(text: str, changes: list[Change]) -> list[Change]:
    """The reader's changes and these, in order. Where they overlap, the reader's holds."""
    changes = _sparing_latin(text, changes)
    taken = {at for change in changes for at in range(change.start, change.stop)}
    more = [*_spaces(text, taken), *_normalised(text)]
    free = [change for change in more if taken.isdisjoint(range(change.start, change.stop))]
    return sorted([*changes, *free])


def _sparing_latin(text: str, changes: list[Change]) -> list[Change]:
    """Without those that would break an address, or a Latin word that is not pinyin throughout."""
    if not changes:
        return changes
    changed = {change.start for change in changes}
    spared = {at for found in _ADDRESS.finditer(text) for at in range(*found.span())}
    for word in _LATIN_WORD.finditer(text):
        if not changed.issuperset(range(*word.span())):
            spared.update(range(*word.span()))
    return [change for change in changes if change.start not in spared]


def _normalised(text: str) -> Iterator[Change]:
    for found in _INVISIBLE.finditer(text):
        yield Change(*found.span(), found[0], "", 1.0)
    for pattern in _CONSONANT_AND_VOWEL, _STYLED:
        for found in pattern.finditer(text):
            meant = unicodedata.normalize("NFKC", found[0])
            if len(meant) == 1:
                yield Change(*found.span(), found[0], meant, 1.0)


def _spaces(text: str, taken: set[int]) -> Iterator[Change]:
    """Spaces between Chinese or Japanese letters, where there are several; and inside a change."""
    gaps = list(_GAP.finditer(text))
    starts = [gap.start() for gap in gaps]
    for gap in gaps:
        others = bisect(starts, gap.end() + _NEARBY) - bisect(starts, gap.start() - _NEARBY - 1) - 1
        if others >= _ENOUGH_GAPS:
            yield Change(*gap.span(), gap[0], "", others / (others + 1))
    for found in _SPELLED_OUT.finditer(text):
        gap_count = len(found[0]) // 2
        for at in range(found.start() + 1, found.end(), 2):
            yield Change(at, at + 1, " ", "", gap_count / (gap_count + 1))
    # Between pinyin syllables, which have become characters.
    for gap in _LATIN_GAP.finditer(text) if taken else ():
        start, stop = gap.span()
        is_in_a_change = {start - 1, stop} <= taken
        surroundings = max(0, start - _NEARBY), stop + _NEARBY
        if is_in_a_change and not _SPELLED_OUT.search(text, *surroundings):
            yield Change(start, stop, gap[0], "", 1.0)
