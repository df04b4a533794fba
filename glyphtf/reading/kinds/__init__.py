"""The kinds of disguise. A new kind is one more file here, and its line in `KINDS`.

Each file has the `LANGUAGES` that it concerns, or None for any, and a function `disguises`, from a
`Context` to what writers type. The chances of all kinds add up, so each is scaled by how much of
real disguised text is of that kind.
"""

from collections.abc import Iterator

from glyphtf.reading.kinds import (
    confusables,
    emoji,
    fillers,
    hangul_shapes,
    hangul_sounds,
    homophones,
    initials,
    kana,
    look_alikes,
    loose_jamo,
    masks,
    pinyin,
    splits,
)
from glyphtf.reading.kinds.base import Context, Disguise

KINDS = (
    confusables,
    emoji,
    fillers,
    hangul_shapes,
    hangul_sounds,
    homophones,
    initials,
    kana,
    look_alikes,
    loose_jamo,
    masks,
    pinyin,
    splits,
)


def all_disguises(context: Context) -> Iterator[Disguise]:
    for kind in KINDS:
        if kind.LANGUAGES is None or set(kind.LANGUAGES) & set(context.languages):
            yield from kind.disguises(context)
