"""Group variant forms by Unicode's data and write glyphtf/assets/variants.txt.

Each line is one group: the form that a model reads, then the forms that it reads as that one.
"""

import argparse
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from scipy.cluster.hierarchy import DisjointSet

from assets.unihan import (
    DEFAULT_FOLDER,
    Unihan,
    read_equivalent_ideographs,
    read_unihan,
    referenced,
)

ASSET = Path(__file__).parents[2] / "glyphtf" / "assets" / "variants.txt"


def same_character(unihan: Unihan, radicals: dict[int, int]) -> Iterator[tuple[int, int]]:
    """Pairs that are one character in different scripts or shapes."""
    yield from radicals.items()
    fields = ["kSimplifiedVariant", "kTraditionalVariant", "kZVariant"]
    # These two lists name the old forms of Japanese characters.
    for field in [*fields, "kJinmeiyoKanji", "kJoyoKanji"]:
        for point, value in unihan[field].items():
            yield from ((point, other) for other in referenced(value))


def related(unihan: Unihan) -> Iterator[tuple[int, int]]:
    """Pairs with a looser tie, the most reliable first."""
    # EACC gives variants, Japan's new forms among them, the same cell in planes six apart.
    cells = defaultdict(list)
    for point, code in sorted(unihan["kEACC"].items(), key=lambda item: item[1]):
        if (plane := int(code[:2], 16)) < 0x69:
            cells[plane % 6, code[2:]].append(point)
    for first, *others in cells.values():
        yield from ((first, other) for other in others)
    for field in ("kSemanticVariant", "kSpoofingVariant"):
        for point, value in sorted(unihan[field].items()):
            yield from ((point, other) for other in referenced(value))


def groups(unihan: Unihan, radicals: dict[int, int]) -> list[list[int]]:
    def commonness(point: int) -> tuple[bool, ...]:
        return tuple(point in unihan[field] for field in ("kTGH", "kGB0", "kBigFive", "kJis0"))

    def normalised(point: int) -> int:
        return ord(unicodedata.normalize("NFKC", chr(point)))

    sets = DisjointSet()

    def merge(*pair: int) -> None:
        for point in pair:
            sets.add(normalised(point))
        sets.merge(*map(normalised, pair))

    for pair in same_character(unihan, radicals):
        merge(*pair)

    def is_standard(point: int) -> bool:
        sets.add(point := normalised(point))
        return any(form in unihan["kTGH"] for form in sets.subset(point))

    # Chains of loose ties would join distinct words, so they never join two standard characters.
    for pair in related(unihan):
        if not all(map(is_standard, pair)):
            merge(*pair)

    ordered = [sorted(sorted(group), key=commonness, reverse=True) for group in sets.subsets()]
    return sorted(group for group in ordered if len(group) > 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--unicode", type=Path, default=DEFAULT_FOLDER)
    parser.add_argument("--output", type=Path, default=ASSET)
    arguments = parser.parse_args()
    found = groups(read_unihan(arguments.unicode), read_equivalent_ideographs(arguments.unicode))
    lines = ["".join(map(chr, group)) + "\n" for group in found]
    arguments.output.write_text("".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main()
