"""fastText's lines: a text, and words that start with __label__."""

import re
from pathlib import Path

from glyphtf.corpus.grid import Grid, arrange

LABEL = re.compile(r"(?<!\S)__label__(\S+)")
# A comma glued to the label makes the line a CSV row.
FIRST_LINE = re.compile(r"\s*+(?:[^\n]*[ \t])??__label__[^\s,]++(?!,)")


def is_fasttext(text: str) -> bool:
    return bool(FIRST_LINE.match(text))


def read_fasttext(text: str, path: Path) -> Grid:
    texts, labels = [], []
    for line in text.removesuffix("\n").split("\n"):
        parts = LABEL.split(line)
        texts.append("".join(parts[::2]).strip(" \t") if line else None)
        labels.append(tuple(parts[1::2]) or None)
    single = all(len(found) == 1 for found in labels if found)
    cells = [found[0] if found and single else found for found in labels]
    rows = zip(cells, texts, strict=True)
    return Grid(path, "fastText", "line", arrange(rows, 2)[0], names=["label", "text"])
