"""Write the built-in corpus: emoji names and keywords from Unicode CLDR, labelled by emoji group.

Needs Debian's unicode-cldr-core (41) and unicode-data (15.0) to give the shipped files exactly.
"""

import argparse
import zlib
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

LOCALES = ("zh", "zh_Hant", "ja", "ko")
# Skin tones and hair are not pictures, and CLDR's annotations name only a handful of flags.
SKIPPED_GROUPS = {"Component", "Flags"}
TEST_ONE_IN = 5
ASSETS = Path(__file__).resolve().parents[2] / "glyphtf" / "assets"


def emoji_groups(path: Path) -> dict[str, str]:
    """Map each emoji of emoji-test.txt, spelt without U+FE0F as CLDR spells it, to its group."""
    groups = {}
    group = ""
    for line in path.read_text(encoding="utf-8").splitlines():
        if line.startswith("# group:"):
            group = line.removeprefix("# group:").strip()
        elif line and not line.startswith("#") and group not in SKIPPED_GROUPS:
            points = line.split(";")[0].split()
            groups["".join(chr(int(point, 16)) for point in points if point != "FE0F")] = group
    return groups


def descriptions(path: Path) -> dict[str, str]:
    """Map each symbol of a CLDR annotations file to its name followed by its other keywords."""
    words: dict[str, list[str]] = {}
    for node in ElementTree.parse(path).iter("annotation"):
        found = [word.strip() for word in (node.text or "").split("|")]
        known = words.get(node.attrib["cp"], [])
        words[node.attrib["cp"]] = found + known if node.get("type") == "tts" else known + found
    return {symbol: " ".join(dict.fromkeys(found)) for symbol, found in words.items()}


def rows(unicode_dir: Path) -> Iterator[tuple[str, str, str]]:
    """Yield (split, label, text). All of an emoji's translations fall in one split."""
    annotations = unicode_dir / "cldr" / "common" / "annotations"
    translations = [descriptions(annotations / f"{locale}.xml") for locale in LOCALES]
    seen = set()
    for emoji, group in emoji_groups(unicode_dir / "emoji" / "emoji-test.txt").items():
        split = "test" if zlib.crc32(emoji.encode()) % TEST_ONE_IN == 0 else "train"
        for translation in translations:
            text = translation.get(emoji)
            if text and text not in seen:
                seen.add(text)
                yield split, group, text


def write_corpus(unicode_dir: Path, output: Path) -> None:
    examples = list(rows(unicode_dir))
    for split in ("train", "test"):
        lines = [f"{label}\t{text}\n" for part, label, text in examples if part == split]
        path = output / f"demo_{split}.tsv"
        path.write_text("label\ttext\n" + "".join(lines), encoding="utf-8", newline="\n")
        print(f"{path}: {len(lines):,} rows")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--unicode", type=Path, default=Path("/usr/share/unicode"))
    parser.add_argument("--output", type=Path, default=ASSETS)
    arguments = parser.parse_args()
    write_corpus(arguments.unicode, arguments.output)
