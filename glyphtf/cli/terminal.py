"""Users' text in a terminal."""

import json
import re
from collections.abc import Sequence
from typing import Any

from rich.table import Table
from rich.text import Text

# Controls, line breaks, and the marks that turn the direction of a line.
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """The text with control characters spelled out, so that it cannot steer the terminal."""
    return _CONTROLS.sub(lambda found: repr(found[0])[1:-1], text)


def printable_json(value: Any) -> str:
    """One line of JSON with readable CJK, in which control characters are JSON's own escapes."""
    text = json.dumps(value, ensure_ascii=False)
    return _CONTROLS.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def table(rows: Sequence[Sequence[str]]) -> Table:
    """The first row is the header. The first column holds names, and the others figures."""
    result = Table(box=None, pad_edge=False)
    for number, title in enumerate(rows[0]):
        result.add_column(title, justify="right" if number else "left", overflow="fold")
    for row in rows[1:]:
        result.add_row(*(Text(printable(cell)) for cell in row))
    return result
