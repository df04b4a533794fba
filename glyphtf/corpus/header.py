"""From a file's rows to the table in them: no titles, header or total, and no ragged rows."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice

from glyphtf.corpus.grid import NUMBER, TOP_ROWS, Grid, columns_of, quoted, stripped, trimmed
from glyphtf.corpus.request import USUAL_NAMES, Request, fold

TOTAL = re.compile(r"((grand |sub)?totals?|sum|[合总總総小共]? ?[计計]|[합총소]? ?계)\W*(\d.{,9})?")
# A first row whose label never recurs is a header if at most this share of rows are like it. That
# is the chance of losing one example. Up to the second share, the user is asked.
_LONE_IS_HEADER, _LONE_IS_SUSPECT = 1 / 50, 1 / 3
# A longer cell is taken for a text, not for a column's name.
_LONGEST_ASCII_NAME, _LONGEST_OTHER_NAME = 24, 10


def find_table(grid: Grid, request: Request) -> None:
    """Set `grid.names` if there is a header, and leave rows that are all of one width."""
    sample = grid.sample()
    numbers = list(islice((n for n, row in grid.rows.items() if trimmed(row)), TOP_ROWS))
    position = _find_header(grid, sample, numbers, request)
    if position is not None:
        grid.names, header = sample[position], grid.rows[numbers[position]]
        for number in range(1, numbers[position] + 1):
            del grid.rows[number]
        if titles := [next(filter(None, row)) for row in sample[:position]]:
            grid.notes.append(f"skipped above the header: {quoted(titles, 3)}")
        if request.labelled and header in grid.rows.values():  # files joined end to end
            grid.rows = {number: row for number, row in grid.rows.items() if row != header}
            grid.notes.append("repeats of the header skipped")
        sample = sample[position + 1 :]
    if sample and request.labelled:
        _drop_total(grid, sample)
    if sample:
        _even_out(grid, _width(grid, sample, request), request)


def _find_header(
    grid: Grid, sample: list[list[str]], numbers: list[int], request: Request
) -> int | None:
    """Return the header's position in `sample`, whose first rows have these `numbers`."""
    top = sample[:TOP_ROWS]
    sizes = [sum(map(bool, row)) for row in top]
    for at, row in enumerate(top):
        if request.labelled and request.is_header(row):
            pairs = zip(columns_of(top[:at]), columns_of(sample[at + 1 :]), row, strict=False)
            if any(set(above) & set(below) - {"", name} for above, below, name in pairs):
                raise grid.error(numbers[at], "the header comes after examples. Move it up.")
            return at
    # Any cell may hold one name, so then the rows above it must be narrower or stand apart.
    for at, row in enumerate(top):
        after_gap = numbers[at - 1] < numbers[at] - 1 and (sizes[at] > 1 or request.given("text"))
        is_apart = at == 0 or after_gap or max(sizes[:at]) < sizes[at]
        if is_apart and request.is_named("text", row) and _is_header(grid, sample[at:], request):
            return at
    at = next((at for at, size in enumerate(sizes) if size > 1), 0)  # below any one-cell titles
    at = at if 2 * sizes.count(1) < len(sizes) else 0
    verdict = bool(top) and _is_header(grid, sample[at:], request)
    if verdict is None and not any(map(request.given, request.roles)):
        options = " and ".join(f"--{role}-column" for role in request.roles)
        raise grid.error(
            numbers[at],
            f"{quoted(top[at])} could be a header or an example. Give {options}: by name if it "
            "is a header, or by number from 1 if it is not.",
        )
    if at and not verdict and request.labelled and not request.label_separator:
        advice = "like a title or half an example. Remove or complete it"
        raise grid.error(numbers[0], f"{quoted(filter(None, top[0]))} stands alone, {advice}.")
    return at if verdict else None


def _is_header(grid: Grid, rows: list[list[str]], request: Request) -> bool | None:
    """Judge the first row by its contrast with the columns below it. None is doubt."""
    columns = columns_of([rows[0], *(row for row in rows if row != rows[0])])
    pairs = [(column[0], column[1:]) for column in columns if column[0]]
    names = [fold(cell) for cell, _ in pairs]
    given = {fold(n) for role in request.roles for n in request.given(role) if not n.isdecimal()}
    is_from_pandas = len(names) > 1 and names == list(map(str, range(len(names))))
    if is_from_pandas or not {"text", *given}.isdisjoint(names):
        return True
    for cell, below in pairs:
        if NUMBER.fullmatch(cell) or set(below) & {cell, *re.split(r"\s*[,#;|]\s*", cell)} - {""}:
            return False
    for name, (_, below) in zip(names, pairs, strict=True):
        # Above values that repeat, a usual name for texts is likelier one more such value.
        repeats = len(pairs) > 1 and 2 * len(set(below)) <= len(below)
        if any(name in USUAL_NAMES[role] for role in USUAL_NAMES if role != "text" or not repeats):
            return True
        if given or (len(below) >= 5 and all(map(NUMBER.fullmatch, below))):
            return True
    lone_share, label = min((_lone_share(below), cell) for cell, below in pairs)
    if len(pairs) < 2 or lone_share > _LONE_IS_SUSPECT:
        return False
    if any(label in row and stripped(row) != rows[0] for row in grid.rows.values()):
        return False  # It recurs outside the sample.
    if request.labelled and lone_share <= _LONE_IS_HEADER:
        return True
    return None if all(map(_may_be_a_name, names)) else False


def _may_be_a_name(cell: str) -> bool:
    return len(cell) <= (_LONGEST_ASCII_NAME if cell.isascii() else _LONGEST_OTHER_NAME)


def _lone_share(column: Sequence[str]) -> float:
    """The share of values that come only once, with the row above the column counted as one."""
    counts = list(Counter(filter(None, column)).values())
    return (counts.count(1) + 1) / (sum(counts) + 1)


def _drop_total(grid: Grid, sample: list[list[str]]) -> None:
    """A closing row of a word for "total" and figures goes, unless it has a label of others."""
    number = next((n for n in reversed(grid.rows) if trimmed(grid.rows[n])), 0)
    row = stripped(grid.rows.get(number, ()))
    words = [fold(cell) for cell in row if cell and not re.match(r"共? ?\d", cell)]
    if words and all(map(TOTAL.fullmatch, words)):
        pairs = zip(row, columns_of(other for other in sample if other != row), strict=False)
        if not (all(row) and any(cell in column for cell, column in pairs)):
            del grid.rows[number]
            grid.notes.append(f"skipped the closing row {quoted(filter(None, row), 3)}")


def _width(grid: Grid, sample: list[list[str]], request: Request) -> int:
    """Count the columns. Unnamed, mostly empty ones at the end hold texts that spilled over."""
    usual, count = Counter(map(len, sample)).most_common(1)[0]
    columns = columns_of(sample)[: len(grid.names or ()) or usual]
    filled = max((n for n, c in enumerate(columns, 1) if 2 * c.count("") <= len(c)), default=1)
    if grid.names:
        return max(filled, len(trimmed(grid.names) if request.labelled else grid.names))
    is_uneven = usual > 2 and count < 0.8 * len(sample)  # as the separator is in the texts
    return 2 if is_uneven or (filled == 2 and request.labelled) else usual


def _even_out(grid: Grid, width: int, request: Request) -> None:
    grid.names = grid.names and grid.names[:width]
    too_long = {}
    for number in [number for number, row in grid.rows.items() if len(row) != width]:
        row = grid.rows[number]
        grid.rows[number] = (*row, *[None] * width)[:width]
        if trimmed(row[width:]):
            too_long[number] = trimmed(row)
        elif len(row) < 2 <= width and not trimmed(row):  # In a lone column, it is an empty cell.
            del grid.rows[number]
    if not too_long or (width == 1 and request.labelled):  # Having no labels is the greater fault.
        return
    # In two columns, a known label at its own end of a row makes the rest one unquoted text.
    rows = (grid.rows | too_long).values()
    first, last = (Counter(stripped([row[end] for row in rows])) for end in (0, -1))
    labels = min(first, last, key=len)
    can_join = width == 2 and 2 * len(labels) <= len(rows)
    can_join &= bool(request.separator) or not (grid.names and grid.separator == ",")
    for number, row in too_long.items():
        label, pieces = (row[0], row[1:]) if labels is first else (row[-1], row[:-1])
        may_be_more = any(cell and (labels[cell] > 1 or "\r" in cell) for cell in stripped(pieces))
        is_sure = request.separator or not may_be_more
        if not (grid.separator and can_join and is_sure and labels[label.strip()] > 1):
            raise grid.error(
                number,
                f"ragged row of {len(row)} cells where the table has {width}. Put a text that "
                "holds the separator in quotes, or give every column a name."
                + ("" if request.labelled else " If each line is a text, give --separator none."),
            )
        text = grid.separator.join(pieces)
        grid.rows[number] = (label, text) if labels is first else (text, label)
    grid.notes.append(f"texts rejoined: {len(too_long):,}, first at {grid.unit} {min(too_long)}")
