"""The tables of `glyphtf predict`: read as they are, written back with the predictions added."""

import csv
import json
import logging
import re
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from glyphtf.corpus.columns import choose_columns, describe, texts_of
from glyphtf.corpus.folders import corpus_files
from glyphtf.corpus.formats import read_grid
from glyphtf.corpus.grid import NUMBER, as_text
from glyphtf.corpus.request import Request, fold
from glyphtf.errors import InputError
from glyphtf.files import FilePath, check_writable, replacing

# Spreadsheets in CJK locales also take the full-width signs for the start of a formula.
FORMULA_START = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
NOT_IN_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]")
EXCEL_ROWS, EXCEL_CELL_CHARACTERS = 1_048_576, 32_767

_json = partial(json.dumps, ensure_ascii=False, default=str)


def read_table(path: FilePath, **options: Any) -> tuple[pd.DataFrame, list[str]]:
    """Return every row and column of what `read_corpus` reads, and each row's text."""
    request = Request(**options, roles=("text",))
    frames, texts = [], []
    for shard in corpus_files(path):
        grid = read_grid(shard, request)
        text_columns, _ = choose_columns(grid, request)
        logging.getLogger("glyphtf").info(describe(grid, text_columns, []))
        texts += texts_of(grid, text_columns)
        frame = pd.DataFrame(list(grid.rows.values()), dtype=object)
        names: list[str] = []
        for name in grid.names or [f"column {index + 1}" for index in frame]:
            names.append(_unused(name, names) if name in names else name)
        frames.append(frame.set_axis(names, axis="columns"))
    return pd.concat(frames, ignore_index=True), texts


def add_predictions(frame: pd.DataFrame, labels: list[Any], scores: list[Any]) -> pd.DataFrame:
    """Append `label` and `score`, as `predicted_label` and so on where the table has that name."""
    for name, values in (("label", labels), ("score", scores)):
        name = _unused(f"predicted_{name}", frame) if name in map(fold, frame) else name
        frame = frame.assign(**{name: pd.Series(values, index=frame.index, dtype=object)})
    return frame


def check_table_path(path: FilePath) -> None:
    """Fail now, not after predicting, if `write_table` could not write there."""
    if Path(path).suffix.lower() not in WRITERS:
        raise InputError(f"Cannot tell a format from {path}. End it in {', '.join(WRITERS)}.")
    check_writable(path)


def write_table(frame: pd.DataFrame, path: FilePath) -> None:
    """Write the format that the suffix names. A file that is there is replaced only on success."""
    check_table_path(path)
    rows = frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
    with replacing(path) as temporary:
        WRITERS[Path(path).suffix.lower()]([list(frame), *rows], temporary)


def _unused(name: str, names: Iterable[Any]) -> str:
    taken = set(map(fold, names))
    candidates = [name, *(f"{name}_{number}" for number in range(2, len(taken) + 2))]
    return next(candidate for candidate in candidates if fold(candidate) not in taken)


def _flat(cell: Any) -> Any:
    """Fit a value into one spreadsheet cell: a list as `a,b`, which --label-separator reads."""
    if isinstance(cell, list) and not any(isinstance(part, list | dict) for part in cell):
        return ",".join(map(as_text, cell))
    if isinstance(cell, list | dict):
        return _json(cell)
    has_no_cell_type = isinstance(cell, bytes) or getattr(cell, "tzinfo", None)
    return str(cell) if has_no_cell_type else cell


def _write_delimited(rows: list[list[Any]], path: Path, **dialect: Any) -> None:
    def inert(cell: Any) -> Any:
        is_formula = isinstance(cell, str) and FORMULA_START.match(cell)
        return f"'{cell}" if is_formula and not NUMBER.fullmatch(cell) else cell

    # Without the byte-order mark, Excel reads the file in the system's legacy code page.
    with path.open("w", encoding="utf-8-sig", errors="replace", newline="") as file:
        csv.writer(file, **dialect).writerows(map(inert, map(_flat, row)) for row in rows)


def _write_json(rows: list[list[Any]], path: Path, lines: bool) -> None:
    records = [_json(dict(zip(rows[0], row, strict=True))) for row in rows[1:]]
    text = "\n".join(records) if lines else "[\n" + ",\n".join(records) + "\n]"
    # A lone surrogate is written as the escape that it was read from.
    path.write_bytes(f"{text}\n".encode(errors="backslashreplace"))


def _write_workbook(rows: list[list[Any]], path: Path) -> None:
    import openpyxl

    def fitted(cell: Any, number: int) -> Any:
        is_long = isinstance(cell, int) and abs(cell) >= 10**15  # Excel keeps 15 digits.
        if number > EXCEL_ROWS or len(str(cell)) > EXCEL_CELL_CHARACTERS:
            raise InputError(
                f"Row {number:,} does not fit in {path.name}: a sheet holds {EXCEL_ROWS:,} rows "
                f"and a cell {EXCEL_CELL_CHARACTERS:,} characters. Write .csv or .jsonl instead."
            )
        if is_long or isinstance(cell, str):
            text = NOT_IN_XML.sub(lambda match: f"_x{ord(match[0]):04X}_", str(cell))
            cell = openpyxl.cell.WriteOnlyCell(sheet, text.encode(errors="replace").decode())
            cell.data_type = "s"  # openpyxl would make =… a formula and #N/A an error.
        return cell

    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("Sheet1")
    for cells in [[fitted(_flat(cell), n) for cell in row] for n, row in enumerate(rows, 1)]:
        sheet.append(cells)
    book.save(path)


WRITERS: dict[str, Callable[[list[list[Any]], Path], None]] = {
    # Quoting every text keeps a spreadsheet that also splits at semicolons from cutting one up.
    ".csv": partial(_write_delimited, quoting=csv.QUOTE_NONNUMERIC),
    ".tsv": partial(_write_delimited, delimiter="\t"),
    ".xlsx": _write_workbook,
    ".json": partial(_write_json, lines=False),
    ".jsonl": partial(_write_json, lines=True),
}
