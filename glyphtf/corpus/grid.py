"""The form that every kind of file is brought to before its columns are chosen."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from glyphtf.errors import InputError


@dataclass
class Grid:
    """A file's cells, indexed by their `unit`'s number. A cell that a row lacks is None."""

    path: Path
    form: str
    unit: str
    cells: pd.DataFrame
    names: list[str] | None = None
    overflow: dict[int, Sequence[Any]] = field(default_factory=dict)
    """By row, the cells beyond the last column."""
    delimiter: str | None = None
    notes: list[str] = field(default_factory=list)
    """Whatever was skipped or mended, for the user to see."""

    def error(self, number: int, message: str) -> InputError:
        return InputError(f"{self.path}, {self.unit} {number}: {message}")


def arrange(
    rows: Iterable[Sequence[Any]], width: int
) -> tuple[pd.DataFrame, dict[int, Sequence[Any]]]:
    """Return the rows, numbered from 1 and padded or cut to `width`, and what was cut off."""
    # One flat list: a million live row lists would keep the garbage collector busy for seconds.
    flat: list[Any] = []
    overflow = {}
    for row in rows:
        if len(row) != width:
            if not all(map(is_blank, row[width:])):
                overflow[len(flat) // width + 1] = row[width:]
            row = [*row[:width], *[None] * (width - len(row))]
        flat += row
    cells = np.fromiter(flat, dtype=object, count=len(flat)).reshape(-1, width)
    index = pd.RangeIndex(1, len(cells) + 1)
    return pd.DataFrame(cells, index=index, dtype=object, copy=False), overflow


def as_text(cell: Any) -> str:
    """Spell a cell as a spreadsheet shows it: 1.0 is 1, and a missing value is empty."""
    if cell is None or cell != cell:
        return ""
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return str(cell)


def is_blank(cell: Any) -> bool:
    return not as_text(cell).strip()


def filled_width(row: Sequence[Any]) -> int:
    """Count the cells up to the last one that holds something."""
    width = len(row)
    while width and is_blank(row[width - 1]):
        width -= 1
    return width


def quoted(values: Iterable[Any], limit: int = 12) -> str:
    """List values for a message: on one line, shortened, with control characters escaped."""
    texts = [as_text(value) for value in values]
    shown = [repr(text if len(text) <= 30 else text[:29] + "…") for text in texts[:limit]]
    return ", ".join(shown) + (f" and {len(texts) - limit:,} more" if len(texts) > limit else "")
