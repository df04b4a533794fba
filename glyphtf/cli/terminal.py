"""Users' text in a terminal."""

from collections.abc import Sequence

from rich.table import Table
from rich.text import Text


def printable(text: str) -> str:
    """The text with control characters spelled out, so that it cannot steer the terminal."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def table(rows: Sequence[Sequence[str]]) -> Table:
    """The first row is the header. The first column holds names, and the others figures."""
    result = Table(box=None, pad_edge=False)
    for number, title in enumerate(rows[0]):
        result.add_column(title, justify="right" if number else "left", overflow="fold")
    for row in rows[1:]:
        result.add_row(*(Text(printable(cell)) for cell in row))
    return result
