"""What a stress test swaps characters for."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from glyphtf import pretrained
from glyphtf.cosines import nearest_by_cosine
from glyphtf.glyphs import FontSet
from glyphtf.reading import shipped, sounds
from glyphtf.reading.variants import CODE_POINT_LIMIT, fold_table
from glyphtf.text import normalize

Swaps = Mapping[str, Sequence[str]]
"""For a character, what may be typed instead."""

_LOOK_ALIKES = 3
_COMMON_CHINESE = 4000


@dataclass(frozen=True)
class Lists:
    look_alikes: Swaps
    homophones: Swaps
    near_homophones: Swaps
    pinyin: Swaps
    splits: Swaps
    emoji: Swaps
    confusables: Swaps


def shipped_lists(characters: Iterable[str]) -> Lists:
    """For these characters. The reader knows the same sources, which favours it."""
    characters = sorted(c for c in set(characters) if ord(c) < CODE_POINT_LIMIT)

    def by_character(meant: np.ndarray, typed: Iterable[str]) -> Swaps:
        found = grouped(zip(meant.tolist(), typed, strict=True))
        folded = {character: int(fold_table()[ord(character)]) for character in characters}
        return {character: found[point] for character, point in folded.items() if point in found}

    points, commonest = np.unique(shipped.table("reading_points"), return_index=True)
    syllables = shipped.table("reading_syllables")[commonest]
    pinyin = by_character(points, shipped.table("syllables")[syllables].tolist())
    chinese = shipped.language_counts("zh")
    common = np.isin(points, chinese.points[np.argsort(-chinese.shares)[:_COMMON_CHINESE]])
    offered = list(zip(map(chr, points[common]), syllables[common].tolist(), strict=True))
    fuzzy = sounds.fuzzy_syllables()
    numbers = {name: number for number, name in enumerate(shipped.table("syllables").tolist())}
    alike = grouped((fuzzy[syllable], (typed, syllable)) for typed, syllable in offered)

    def sounding(same: bool) -> Swaps:
        """Common characters with the same syllable, or else with one that is merged with it."""
        return {
            meant: [
                typed
                for typed, heard in alike[fuzzy[numbers[name]]]
                if (heard == numbers[name]) == same and typed != meant
            ]
            for meant, (name,) in pinyin.items()
        }

    first, second, whole = shipped.table("halves").T
    emoji, named = shipped.table("emoji_pairs")[shipped.table("emoji_weights") == 1].T
    confusable, letter = shipped.table("latin_confusables").T
    is_cyrillic_or_greek = (confusable >= ord("α")) & (confusable <= ord("ӿ"))
    return Lists(
        look_alikes=_nearest_glyphs(characters),
        homophones=sounding(same=True),
        near_homophones=sounding(same=False),
        pinyin=pinyin,
        splits=by_character(whole, (chr(a) + chr(b) for a, b in zip(first, second, strict=True))),
        emoji=by_character(named, map(chr, emoji)),
        confusables=by_character(
            letter[is_cyrillic_or_greek], map(chr, confusable[is_cyrillic_or_greek])
        ),
    )


def grouped(pairs: Iterable[tuple]) -> defaultdict:
    """For each first item, the list of its second items."""
    groups = defaultdict(list)
    for key, value in pairs:
        groups[key].append(value)
    return groups


def _nearest_glyphs(characters: list[str]) -> Swaps:
    letters = [letter for letter in map(chr, FontSet().code_points) if letter.isalpha()]
    # A form that normalising would undo is no disguise.
    letters = [a for a, normal in zip(letters, normalize(letters), strict=True) if a == normal]
    _, _, rows = np.intersect1d(characters, letters, return_indices=True)
    vectors = pretrained.glyph_vectors(map(ord, letters))
    nearest, _ = nearest_by_cosine(vectors[rows], vectors, _LOOK_ALIKES, skip=rows)
    return {
        letters[row]: [letters[other] for other in near]
        for row, near in zip(rows, nearest, strict=True)
    }
