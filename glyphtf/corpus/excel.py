"""Excel workbooks."""

import io
import re
import warnings
import zipfile
from pathlib import Path
from typing import Any

import pandas as pd

from glyphtf.corpus.decoding import check_size
from glyphtf.corpus.grid import TOP_ROWS, Grid, Row, numbered, quoted, stripped
from glyphtf.corpus.request import Request, find_usual
from glyphtf.errors import InputError

# XML cannot hold most control characters, so Excel spells them out.
ESCAPED_CONTROL = re.compile(r"_x(00[01][0-9A-F]|FFF[EF])_")
# Scripts save a text such as =_= as a formula with no result. A real one has a function or a cell.
FALSE_FORMULA = re.compile(r"=(?!.*([A-Z]\(|(?<![A-Za-z])[A-Z]{1,3}\$?\d))")


def read_workbook(data: bytes, path: Path, request: Request) -> Grid:
    """Read the first visible sheet that has the needed columns and is no legend, or the longest."""
    try:
        check_size(path, sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).filelist))
        # openpyxl's warnings are about styles and extensions, which do not matter here.
        with warnings.catch_warnings(action="ignore"):
            book = pd.ExcelFile(io.BytesIO(data), engine="openpyxl")
            visible = [s.title for s in book.book.worksheets if s.sheet_state == "visible"]
            if request.sheet and request.sheet not in book.sheet_names:
                raise InputError(f"{path}: --sheet must be one of {quoted(book.sheet_names)}.")
            sheets = {t: _rows(book, t) for t in ([request.sheet] if request.sheet else visible)}
            longest = max(sheets, key=lambda title: len(sheets[title]))
            title = next((t for t in sheets if _has_examples(sheets[t], request)), longest)
            rows = typed = sheets[title]
            if any("" in row or not any(row) for row in rows):  # perhaps from formulas
                formulas = pd.ExcelFile(io.BytesIO(data), engine_kwargs={"data_only": False})
                typed = _rows(formulas, title)
    except InputError:
        raise
    except Exception as error:  # openpyxl lets through whatever its ZIP and XML readers raise.
        raise InputError(
            f"{path} is a ZIP archive but not a readable .xlsx workbook. Unpack it, or save it "
            "again as .xlsx or CSV."
        ) from error
    # Filled down past the data, a reference to an empty cell gives 0.
    while rows and not any(rows[-1]) and rows[-1] != typed[len(rows) - 1]:
        rows.pop()
    cells = numbered(map(_cell, *pair) for pair in zip(rows, typed, strict=False))
    others = quoted(other for other in book.sheet_names if other != title)
    notes = [f"other sheets (see --sheet) not read: {others}"] if others else []
    return Grid(path, f"Excel sheet {title!r}", "row", cells, notes=notes)


def _rows(book: pd.ExcelFile, title: str) -> list[Row]:
    return book.parse(title, header=None, dtype=object, na_filter=False).to_numpy().tolist()


def _has_examples(rows: list[Row], request: Request) -> bool:
    for at, header in enumerate(rows[:TOP_ROWS]):
        if request.is_header(header):
            labels = stripped([r[i] for i in find_usual("label", header) for r in rows[at + 1 :]])
            return not labels or len(set(labels)) < len(labels)  # A legend has each label once.
    return False


def _cell(result: Any, typed: Any) -> Any:
    cell = typed if result == "" and FALSE_FORMULA.match(str(typed)) else result
    if isinstance(cell, str):
        return ESCAPED_CONTROL.sub(lambda match: chr(int(match[1], 16)), cell)
    return cell
