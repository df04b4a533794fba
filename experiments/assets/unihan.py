"""Readers for the Unicode Character Database, as Debian's `unicode-data` lays it out."""

import bz2
import re
from collections import defaultdict
from pathlib import Path

DEFAULT_FOLDER = Path("/usr/share/unicode")

Unihan = dict[str, dict[int, str]]


def read_unihan(folder: Path) -> Unihan:
    """Field name -> code point -> value."""
    fields: Unihan = defaultdict(dict)
    paths = sorted(folder.glob("Unihan_*.txt.bz2"))
    if not paths:
        raise SystemExit(f"{folder} has no Unihan_*.txt.bz2. Install unicode-data.")
    for path in paths:
        with bz2.open(path, "rt", encoding="utf-8") as lines:
            for line in lines:
                if line.startswith("U+"):
                    point, field, value = line.rstrip("\n").split("\t")
                    fields[field][int(point[2:], 16)] = value
    return fields


def referenced(value: str) -> list[int]:
    """The code points that a Unihan value names."""
    return [int(point, 16) for point in re.findall(r"U\+([0-9A-F]+)", value)]


def read_equivalent_ideographs(folder: Path) -> dict[int, int]:
    """Radical and stroke forms -> the ideograph that looks the same."""
    text = (folder / "EquivalentUnifiedIdeograph.txt").read_text(encoding="utf-8")
    return {
        point: int(ideograph, 16)
        for first, last, ideograph in re.findall(r"^(\w+)(?:\.\.(\w+))?\s*; (\w+)", text, re.M)
        for point in range(int(first, 16), int(last or first, 16) + 1)
    }
