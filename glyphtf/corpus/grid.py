"""The form that every kind of file is brought to before its columns are chosen."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice, zip_longest
from operator import itemgetter
from pathlib import Path
from typing import Any

from glyphtf.errors import InputError

NUMBER = re.compile(r"[+-]?\d+(\.\d*)?([eE][+-]?\d+)?")
# Enough to tell labels from texts, and few enough to cost a small file nothing.
SAMPLE_ROWS = 500
TOP_ROWS = 20  # how far down a header may stand

Row = Sequence[Any]


@dataclass
class Grid:
    """A file's rows, by their `unit`'s number. A cell that a row lacks is None."""

    path: Path
    form: str
    unit: str
    rows: dict[int, Row]
    names: list[str] | None = None
    separator: str | None = None
    notes: list[str] = field(default_factory=list)
    """Whatever was skipped, mended or guessed, for the user to see."""

    def error(self, number: int, message: str) -> InputError:
        return InputError(f"{self.path}, {self.unit} {number}: {message}")

    def column(self, index: int) -> list[Any]:
        return list(map(itemgetter(index), self.rows.values()))

    def sample(self) -> list[list[str]]:
        """Filled rows as text, from the top and from all over, since files are often sorted."""
        rows = iter(self.rows.values())
        top = list(islice(filter(trimmed, rows), TOP_ROWS))
        spread = islice(rows, 0, None, len(self.rows) // SAMPLE_ROWS + 1)
        return list(filter(any, map(stripped, [*top, *spread])))


def numbered(rows: Iterable[Iterable[Any]]) -> dict[int, Row]:
    # Tuples, because the garbage collector would walk a million lists again and again.
    return dict(enumerate(map(tuple, rows), 1))


def columns_of(rows: Iterable[Sequence[str]]) -> list[Sequence[str]]:
    return list(zip_longest(*rows, fillvalue=""))


def as_text(cell: Any) -> str:
    """Spell a cell as a spreadsheet shows it: 1.0 is 1, and a missing value is empty."""
    if cell is None or cell != cell:
        return ""
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)


def stripped(row: Row) -> list[str]:
    return [(cell if type(cell) is str else as_text(cell)).strip() for cell in row]


def trimmed(row: Row) -> Row:
    """The row up to the last cell that holds something."""
    width = len(row)
    while width and not as_text(row[width - 1]).strip():
        width -= 1
    return row[:width]


def is_numeric(values: Sequence[str]) -> bool:
    return all(map(NUMBER.fullmatch, filter(None, values))) and any(values)


def quoted(values: Iterable[Any], limit: int = 12) -> str:
    """List values for a message: on one line, shortened, with control characters escaped."""
    texts = [as_text(value) for value in values]
    shown = [repr(text if len(text) <= 30 else text[:29] + "…") for text in texts[:limit]]
    return ", ".join(shown) + (f" and {len(texts) - limit:,} more" if len(texts) > limit else "")
