"""Excel workbooks."""

import io
import re
import warnings
import zipfile
from pathlib import Path
from typing import Any

from glyphtf.corpus.decoding import check_size
from glyphtf.corpus.grid import Grid, arrange, filled_width, quoted
from glyphtf.corpus.names import Request
from glyphtf.errors import InputError

# XML cannot hold most control characters, so Excel spells them out.
ESCAPED_CONTROL = re.compile(r"_x(00[01][0-9A-F]|FFF[EF])_")
CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]")
Sheets = dict[str, list[list[Any]]]


def is_workbook(data: bytes) -> bool:
    return data.startswith(b"PK\x03\x04")


def escape_controls(text: str) -> str:
    """Make a text fit for a cell. A lone surrogate becomes a question mark."""
    text = text.encode(errors="replace").decode()
    return CONTROL.sub(lambda match: f"_x{ord(match[0]):04X}_", text)


def read_workbook(data: bytes, path: Path, request: Request) -> Grid:
    """Read the first sheet that has the needed columns, or else the longest."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            check_size(path, sum(member.file_size for member in archive.infolist()))
        sheets = _sheets(data, computed=False)
        if any(_is_formula(cell) for rows in sheets.values() for row in rows for cell in row):
            _fill_in_results(sheets, _sheets(data, computed=True))
    except InputError:
        raise
    except Exception as error:  # openpyxl lets through whatever its ZIP and XML readers raise.
        raise InputError(
            f"{path} is a ZIP archive but not a readable .xlsx workbook. Unpack it, or save it "
            "again as .xlsx or CSV."
        ) from error
    for rows in sheets.values():
        while rows and not filled_width(rows[-1]):
            rows.pop()
    sheets = {title: rows for title, rows in sheets.items() if rows}
    if not sheets:
        raise InputError(f"{path} is empty. Give a file with one example in each row.")
    headed = [title for title, rows in sheets.items() if request.header_among(rows) is not None]
    title = headed[0] if headed else max(sheets, key=lambda title: len(sheets[title]))
    rows = sheets.pop(title)
    width = max(map(filled_width, rows))
    cells, _ = arrange(([*map(_value, row), *[""] * (width - len(row))] for row in rows), width)
    notes = [f"other sheets not read: {quoted(sheets)}"] if sheets else []
    return Grid(path, f"Excel sheet {title!r}", "row", cells, notes=notes)


def _sheets(data: bytes, *, computed: bool) -> Sheets:
    import openpyxl  # Slow to import, and most files are not workbooks.

    sheets = {}
    # Its warnings are about styles and extensions, which do not matter here.
    with warnings.catch_warnings(action="ignore"):
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=computed)
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # Some writers declare a wrong size, which would cut rows off.
            sheets[sheet.title] = [list(row) for row in sheet.iter_rows(values_only=True)]
    return sheets


def _is_formula(cell: Any) -> bool:
    return cell.startswith("=") if isinstance(cell, str) else hasattr(cell, "ref")


def _fill_in_results(sheets: Sheets, results: Sheets) -> None:
    """Replace formulas by their results. One that has none is text that a script saved."""
    for title, rows in sheets.items():
        for row, computed in zip(rows, results[title], strict=True):
            row[:] = [old if new is None else new for old, new in zip(row, computed, strict=True)]


def _value(cell: Any) -> Any:
    if isinstance(cell, str):
        return ESCAPED_CONTROL.sub(lambda match: chr(int(match[1], 16)), cell)
    return "" if cell is None else cell
