"""From a file's cells to the table in them: no titles, header or empty rows, and no ragged ones."""

import re
from collections import Counter
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from glyphtf.corpus.grid import Grid, as_text, filled_width, is_blank, quoted
from glyphtf.corpus.names import HEADER_SEARCH_ROWS, USUAL_NAMES, Request, fold
from glyphtf.errors import InputError

NUMBER = re.compile(r"[+-]?\d+(\.\d+)?([eE][+-]?\d+)?")
SAMPLE_ROWS = 5000
ANY_USUAL_NAME = frozenset().union(*USUAL_NAMES.values())


def sample_columns(cells: pd.DataFrame) -> list[list[str]]:
    """Give each column's stripped values from the top and from all over: files are often sorted."""
    step = len(cells) // SAMPLE_ROWS + 1
    rows = cells.iloc[np.r_[: min(100, len(cells)), 100 : len(cells) : step]].to_numpy()
    return [[as_text(cell).strip() for cell in column] for column in rows.T]


def is_numeric(values: list[str]) -> bool:
    return all(map(NUMBER.fullmatch, filter(None, values))) and any(values)


def drop_blank_rows(grid: Grid) -> None:
    first = grid.cells[0].tolist()
    with suppress(TypeError):  # A quick look is enough where every row starts with text.
        if all(map(str.strip, first)):
            return
    cells = grid.cells.to_numpy()
    suspects = [p for p, cell in enumerate(first) if not (isinstance(cell, str) and cell.strip())]
    blank = grid.cells.index[[p for p in suspects if all(map(is_blank, cells[p]))]]
    if numbers := [number for number in blank if number not in grid.overflow]:
        grid.cells = grid.cells.drop(index=numbers)


def take_header(grid: Grid, request: Request) -> None:
    """Move the header, if there is one, from `grid.cells` to `grid.names`."""
    if grid.names is None and len(grid.cells):
        top = grid.cells.head(HEADER_SEARCH_ROWS).to_numpy().tolist()
        position = request.header_among(top)
        if position is None:
            position = _header_by_contrast(grid, top, request)
        if position is not None:
            _cut_above(grid, top, position, request)
            _drop_repeats(grid, top[position])
    if grid.cells.empty:
        raise InputError(f"{grid.path} has no examples. Give a file with one in each row.")


def _header_by_contrast(grid: Grid, top: list[list[Any]], request: Request) -> int | None:
    """Find a header with names of its own, below any one-cell titles."""
    columns = sample_columns(grid.cells)
    is_table = sum(map(any, columns)) > 1
    for position, row in enumerate(top):
        first = [as_text(cell).strip() for cell in row]
        below = [column[position + 1 :] for column in columns]
        recurs = any(
            part and part.strip() in column
            for cell, column in zip(first, below, strict=True)
            for part in (cell.split(request.label_separator) if request.label_separator else [cell])
        )
        is_pandas_default = len(first) > 1 and first == [str(i) for i in range(len(first))]
        filled = sum(map(bool, first))
        is_named = any(
            request.matches(role, first) for role in request.columns if not request.number(role)
        )
        if not filled or (is_table and filled == 1 and not (recurs or is_named)):
            continue
        if is_pandas_default or (not recurs and _is_header(grid, position, first, below, request)):
            return position
        break
    for number, row in zip(grid.cells.index, top[:position], strict=False):
        if filled_width(row) and "label" in request.columns:
            raise grid.error(
                number,
                f"{quoted(filter(None, row))} stands alone, like a title or a text with no label. "
                "Remove or complete it.",
            )
    return None


def _is_header(
    grid: Grid, position: int, first: list[str], below: list[list[str]], request: Request
) -> bool:
    """Judge a first row none of whose cells comes again in its column."""
    numbered = [request.number(role) is not None for role in request.columns]
    has_given_name = any(
        given is not None and not is_number
        for given, is_number in zip(request.columns.values(), numbered, strict=True)
    )
    if has_given_name or any(fold(cell) in ANY_USUAL_NAME for cell in first):
        return True
    if any(map(NUMBER.fullmatch, first)):
        return False
    if len(below[0]) >= 5 and any(map(is_numeric, below)):
        return True
    if all(numbered) or "label" not in request.columns:
        return False
    could_be_names = all(len(cell) <= (24 if cell.isascii() else 6) for cell in first)
    other_script = "".join(first).isascii() and any(
        len(column) >= 3 and not any(map(str.isascii, column)) for column in below
    )
    # Where nearly every value of a column repeats, a first row that does not is suspect.
    odd_label = any(
        any(column) and 10 * (list(Counter(column).values()).count(1) + 1) <= len(column)
        for column in below
    )
    if could_be_names and len(first) > 1 and (other_script or odd_label):
        raise grid.error(
            grid.cells.index[position],
            f"{quoted(first)} could be a header or an example. Give --text-column and "
            "--label-column: as names if it is a header, or as numbers from 1 if it is not.",
        )
    return False


def _cut_above(grid: Grid, top: list[list[Any]], position: int, request: Request) -> None:
    names = [as_text(cell).strip() for cell in top[position]]
    numbers = grid.cells.index[: position + 1]
    grid.names, grid.cells = names, grid.cells.iloc[position + 1 :]
    skipped = [row for row in top[:position] if filled_width(row)]
    if skipped and "label" in request.columns:
        columns = sample_columns(grid.cells)
        for index in request.matches("label", names):
            if any(as_text(row[index]).strip() in filter(None, columns[index]) for row in skipped):
                raise grid.error(
                    numbers[-1], "the header comes after examples. Move it to the top."
                )
    if skipped:
        titles = [next(cell for cell in row if not is_blank(cell)) for row in skipped]
        grid.notes.append(f"skipped above the header: {quoted(titles, 3)}")
    for number in numbers[:-1]:
        grid.overflow.pop(number, None)


def _drop_repeats(grid: Grid, header: list[Any]) -> None:
    """Files joined end to end have their header several times."""
    if filled_width(header) < 2:
        return
    suspects = grid.cells[grid.cells[0].to_numpy() == header[0]]
    if repeats := [number for number, *row in suspects.itertuples() if row == header]:
        grid.cells = grid.cells.drop(index=repeats)
        grid.notes.append(f"repeats of the header skipped: {len(repeats):,}")


def take_long_rows(grid: Grid) -> dict[int, list[Any]]:
    """Narrow the grid to the columns that are named or mostly filled; return longer rows."""
    cells = grid.cells
    width = max(filled_width(grid.names or []), min(2, cells.shape[1]))
    if width < cells.shape[1]:
        filled = [2 * sum(map(bool, column)) > len(column) for column in sample_columns(cells)]
        width = max([width, *(index + 1 for index, mostly in enumerate(filled) if mostly)])
    numbers = set(grid.overflow)
    for index in range(width, cells.shape[1]):
        numbers.update(n for n, cell in cells[index].items() if cell and not is_blank(cell))
    ordered = sorted(numbers.intersection(cells.index)) if numbers else []
    rows = {
        number: [*row, *grid.overflow.get(number, ())]
        for number, row in zip(ordered, cells.loc[ordered].to_numpy().tolist(), strict=True)
    }
    grid.cells = cells.iloc[:, :width]
    grid.names = grid.names and grid.names[:width]
    return {number: row[: filled_width(row)] for number, row in rows.items()}


def ragged(grid: Grid, number: int, row: list[Any]) -> InputError:
    return grid.error(
        number,
        f"ragged row of {len(row)} cells where the table has {grid.cells.shape[1]}. Put a text "
        "that holds the separator in quotes, or give every column a name.",
    )
