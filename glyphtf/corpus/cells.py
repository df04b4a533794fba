"""Columns of cells to texts and labels."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection
from typing import Any

from glyphtf.corpus.grid import Grid, as_text, quoted
from glyphtf.corpus.names import fold
from glyphtf.limits import MAX_TEXT_BYTES

# These would break the lines that `predict` prints, or make twin labels that look the same.
BREAKS = re.compile(r"[\x00-\x1f\x85\u2028\u2029]+")
INVISIBLE = re.compile(r"[\u200b\u200e\u200f\u2060\ufeff]")


def texts_of(grid: Grid, index: int) -> list[str]:
    cells = grid.cells[index].tolist()
    if set(map(type, cells)) != {str}:
        for number, cell in zip(grid.cells.index, cells, strict=True):
            if isinstance(cell, list | dict):
                raise grid.error(number, "the text is a list or an object. Write it as one string.")
        cells = list(map(as_text, cells))
    if 4 * max(map(len, cells), default=0) > MAX_TEXT_BYTES:
        for number, text in zip(grid.cells.index, cells, strict=True):
            if len(text.encode(errors="replace")) > MAX_TEXT_BYTES:
                limit = f"the limit of {MAX_TEXT_BYTES:,} bytes"
                raise grid.error(number, f"the text is over {limit}. Split it.")
    return cells


def clean_label(cell: Any) -> str:
    label = INVISIBLE.sub("", BREAKS.sub(" ", as_text(cell)))
    return unicodedata.normalize("NFC", label).strip()


def labels_of(grid: Grid, index: int, separator: str | None) -> list[str] | list[list[str]]:
    """Return each row's label or, given a separator or cells that are lists, its list of them."""
    cells = grid.cells[index].tolist()
    kinds = set(map(type, cells))
    several = separator is not None or bool(kinds & {list, tuple})
    if kinds != {str}:
        cells = [_hashable(grid, number, cell) for number, cell in grid.cells[index].items()]
    distinct = set(cells)
    if several:
        missing = {None} & distinct
        lists = {cell: _split(cell, separator) for cell in distinct - missing}
    else:
        cleaned = {cell: clean_label(cell) for cell in distinct}
        missing = {cell for cell, label in cleaned.items() if not label}
    if missing:
        positions = [position for position, cell in enumerate(cells) if cell in missing]
        others = f" (and {len(positions) - 1:,} more like it)" if len(positions) > 1 else ""
        raise grid.error(
            grid.cells.index[positions[0]],
            f"no label{others}. Give every text a label, or remove those that have none.",
        )
    if several:
        grid.notes += _doubts({label for labels in lists.values() for label in labels})
        return [lists[cell].copy() for cell in cells]
    grid.notes += _doubts(set(cleaned.values()))
    if all(cell == label for cell, label in cleaned.items()):
        return cells
    return list(map(cleaned.__getitem__, cells))


def _hashable(grid: Grid, number: int, cell: Any) -> str | tuple[str, ...] | None:
    is_list = isinstance(cell, list | tuple)
    if any(isinstance(part, list | dict) for part in (cell if is_list else [cell])):
        raise grid.error(number, "the label is nested. Write it as a string or a list of strings.")
    if is_list:
        return tuple(map(as_text, cell))
    return None if cell is None else as_text(cell)


def _split(cell: str | tuple[str, ...], separator: str | None) -> list[str]:
    parts = [cell] if isinstance(cell, str) else cell
    if separator:
        parts = [piece for part in parts for piece in part.split(separator)]
    return list(dict.fromkeys(filter(None, map(clean_label, parts))))


def _doubts(labels: Collection[str]) -> list[str]:
    """Point out labels that are probably mistakes. They may be meant, so they stay as they are."""
    notes = []
    spellings = defaultdict(list)
    for label in sorted(labels):
        spellings[fold(label).removesuffix(".0").rstrip(".。")].append(label)
    if twins := [label for group in spellings.values() if len(group) > 1 for label in group]:
        notes.append(f"labels that differ only in case, width or a full stop: {quoted(twins, 6)}")
    for mark in ",;|、，":
        joined = (label for label in sorted(labels) if mark in label)
        for label in joined:
            if all(part.strip() in labels for part in label.split(mark)):
                notes.append(
                    f"{quoted([label])} is read as one label (--label-separator '{mark}' splits it)"
                )
                break
    return notes
