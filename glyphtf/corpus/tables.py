"""Tables to be labelled: read as they are, written back with the predictions added."""

import csv
import json
import logging
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from glyphtf.corpus.cells import texts_of
from glyphtf.corpus.columns import choose_columns, column_name
from glyphtf.corpus.excel import escape_controls
from glyphtf.corpus.formats import read_grid
from glyphtf.corpus.grid import as_text, filled_width
from glyphtf.corpus.header import NUMBER, ragged, take_header
from glyphtf.corpus.names import Request, fold
from glyphtf.corpus.reading import corpus_files
from glyphtf.errors import InputError
from glyphtf.files import FilePath, check_writable, replacing

# Spreadsheets in CJK locales also take the full-width signs for the start of a formula.
FORMULA_START = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
EXCEL_ROWS = 1_048_576
EXCEL_CELL_CHARACTERS = 32_767

logger = logging.getLogger("glyphtf")


def read_table(
    path: FilePath, *, text_column: str | int | None = None, encoding: str | None = None
) -> tuple[pd.DataFrame, list[str]]:
    """Read all the rows and columns of what `read_corpus` reads, with or without labels.

    Returns:
        The table, its cells unchanged, and the text of each of its rows.
    """
    request = Request({"text": None if text_column is None else str(text_column)}, encoding)
    frames, texts = [], []
    for shard in corpus_files(path):
        grid = read_grid(shard, request)
        # Only blank lines go. A row of empty cells stays, so that the output lines up with it.
        if grid.unit != "record":
            grid.cells = grid.cells.dropna(how="all")
        take_header(grid, request)
        index = choose_columns(grid, request)["text"]
        for number, extra in grid.overflow.items():
            raise ragged(grid, number, [*grid.cells.loc[number], *extra[: filled_width(extra)]])
        texts += texts_of(grid, index)
        logger.info("; ".join([grid.form, f"text from {column_name(grid, index)}", *grid.notes]))
        names: list[str] = []
        for name in grid.names or [f"column {i + 1}" for i in grid.cells.columns]:
            names.append(_unused(name, names) if name in names else name)
        frames.append(grid.cells.set_axis(names, axis="columns"))
    return pd.concat(frames, ignore_index=True), texts


def add_predictions(
    frame: pd.DataFrame, labels: Sequence[Any], scores: Sequence[Any]
) -> pd.DataFrame:
    """Append `label` and `score`, as `predicted_label` and so on where the table has that name."""
    frame = frame.copy()
    for name, values in (("label", labels), ("score", scores)):
        if name in map(fold, frame.columns):
            name = _unused(f"predicted_{name}", frame.columns)
        frame[name] = pd.Series(list(values), index=frame.index, dtype=object)
    return frame


def check_table_path(path: FilePath) -> None:
    """Fail now, not after predicting, if `write_table` could not write there."""
    if Path(path).suffix.lower() not in WRITERS:
        raise InputError(f"Cannot tell a format from {path}. End it in {', '.join(WRITERS)}.")
    check_writable(path)


def write_table(frame: pd.DataFrame, path: FilePath) -> None:
    """Write the format that the suffix names. A file that is there is replaced only on success."""
    check_table_path(path)
    rows = (list(map(_plain, row)) for row in frame.itertuples(index=False, name=None))
    with replacing(path) as temporary:
        WRITERS[Path(path).suffix.lower()](list(map(str, frame.columns)), rows, temporary)


def _unused(name: str, names: Iterable[Any]) -> str:
    taken = set(map(fold, names))
    candidates = [name, *(f"{name}_{number}" for number in range(2, len(taken) + 2))]
    return next(candidate for candidate in candidates if fold(candidate) not in taken)


def _plain(cell: Any) -> Any:
    """Turn NumPy's values into Python's, and NaN into None."""
    if hasattr(cell, "tolist"):
        cell = cell.tolist()
    return None if cell is pd.NA or cell != cell else cell


def _flat(cell: Any) -> Any:
    """Fit a value into one spreadsheet cell: a list as `a,b`, which --label-separator reads."""
    if isinstance(cell, list | tuple) and not any(isinstance(x, list | dict) for x in cell):
        return ",".join(as_text(_plain(part)) for part in cell)
    return _json(cell) if isinstance(cell, list | dict) else cell


def _json(value: Any) -> str:
    def convert(cell: Any) -> Any:
        return cell.tolist() if hasattr(cell, "tolist") else str(cell)

    return json.dumps(value, ensure_ascii=False, default=convert)


def _write_delimited(
    names: list[str], rows: Iterator[list[Any]], path: Path, delimiter: str
) -> None:
    def inert(cell: Any) -> Any:
        cell = _flat(cell)
        is_formula = isinstance(cell, str) and FORMULA_START.match(cell)
        return f"'{cell}" if is_formula and not NUMBER.fullmatch(cell) else cell

    # Quoting every text keeps a spreadsheet that also splits at semicolons from cutting one up.
    quoting: Any = csv.QUOTE_NONNUMERIC if delimiter == "," else csv.QUOTE_MINIMAL
    # Without the byte-order mark, Excel reads the file in the system's legacy code page.
    with path.open("w", encoding="utf-8-sig", errors="replace", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerow(map(inert, names))
        writer = csv.writer(file, delimiter=delimiter, quoting=quoting)
        writer.writerows(map(inert, row) for row in rows)


def _write_json(names: list[str], rows: Iterator[list[Any]], path: Path, lines: bool) -> None:
    records = (_json(dict(zip(names, row, strict=True))) for row in rows)
    # A lone surrogate is written as the escape that it was read from.
    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
        if lines:
            file.writelines(f"{record}\n" for record in records)
        else:
            file.write("[\n" + ",\n".join(records) + "\n]\n")


def _write_workbook(names: list[str], rows: Iterator[list[Any]], path: Path) -> None:
    from openpyxl import Workbook  # Slow to import, and most files are not workbooks.
    from openpyxl.cell import WriteOnlyCell

    def fitted(cell: Any, number: int) -> Any:
        cell = _flat(cell)
        if isinstance(cell, int) and abs(cell) >= 10**15:  # Excel keeps 15 digits of a number.
            cell = str(cell)
        if isinstance(cell, str):
            cell = escape_controls(cell)
        if number > EXCEL_ROWS or (isinstance(cell, str) and len(cell) > EXCEL_CELL_CHARACTERS):
            raise InputError(
                f"Row {number:,} does not fit in {path.name}: a sheet holds {EXCEL_ROWS:,} rows "
                f"and a cell {EXCEL_CELL_CHARACTERS:,} characters. Write .csv or .jsonl instead."
            )
        return cell

    def typed(cell: Any) -> Any:
        if isinstance(cell, str):
            cell = WriteOnlyCell(sheet, cell)
            cell.data_type = "s"  # openpyxl would make =… a formula and #N/A an error.
        return cell

    table = [[fitted(cell, n) for cell in row] for n, row in enumerate([names, *rows], 1)]
    book = Workbook(write_only=True)
    sheet = book.create_sheet("Sheet1")
    for row in table:
        sheet.append(list(map(typed, row)))
    book.save(path)


WRITERS: dict[str, Callable[[list[str], Iterator[list[Any]], Path], None]] = {
    ".csv": partial(_write_delimited, delimiter=","),
    ".tsv": partial(_write_delimited, delimiter="\t"),
    ".xlsx": _write_workbook,
    ".json": partial(_write_json, lines=False),
    ".jsonl": partial(_write_json, lines=True),
}
