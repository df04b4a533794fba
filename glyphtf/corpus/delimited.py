"""CSV, TSV and their relatives."""

import csv
import io
from collections.abc import Collection
from itertools import islice, repeat
from pathlib import Path
from statistics import mode

from glyphtf.corpus.grid import TOP_ROWS, Grid, Row, numbered, quoted
from glyphtf.corpus.request import NONE, Request
from glyphtf.errors import InputError
from glyphtf.limits import MAX_FILE_BYTES

PUNCTUATION = (",", ";", "|")
SEPARATORS = ("\t", "_!_", "|||", "\x01", *PUNCTUATION)
_NAMES = {"\t": "tab", ",": "comma", ";": "semicolon", "|": "bar"}
_SAMPLE = 100
# Shares of the rows that a mark is in: enough to be a separator, and past which more is no better.
_ENOUGH_ROWS, _NEARLY_EVERY_ROW = 0.5, 0.9
_BAD_QUOTE = (
    "a cell opens with a quote mark that does not close at its end. Put the whole cell in quotes "
    'and double each " inside it, or save the table as .xlsx.'
)


def read_delimited(text: str, path: Path, request: Request) -> Grid:
    if request.separator == NONE:
        return Grid(path, "a text a line", "line", _split(text, "\n"))
    found = (request.separator or "").replace("\\t", "\t") or find_separator(text, path, request)
    separator = found or "\t"
    form = f"{_NAMES.get(separator, repr(separator))}-separated" if found else "one column"
    grid = Grid(path, form, "line", {}, separator=separator)
    # A spreadsheet saves a lone column as CSV, quotes and all, with no comma to show for it.
    is_csv = separator in (",", ";") if found else ".csv" in path.name.lower()
    opens_quote = '"' in text and (text[0] == '"' or '\n"' in text or f'{separator}"' in text)
    may_be_quoted = len(separator) == 1 and (is_csv or opens_quote)
    if not (may_be_quoted and _read_quoted(grid, text, separator, is_csv)):
        grid.rows = _split(text, separator)
        grid.notes += ["quote marks are read as text"] if is_csv and '"' in text else []
    return grid


def first_lines(text: str) -> list[str]:
    return list(islice(filter(str.strip, text[:100_000].replace("\r", "").split("\n")), _SAMPLE))


def find_separator(text: str, path: Path, request: Request) -> str | None:
    """Choose the separator that reveals a header, or else the one that most rows have."""
    lines, ranks = first_lines(text), {}
    for separator in (s for s in SEPARATORS if any(s in line for line in lines)):
        plain = [line.split(separator) for line in lines]
        parsed = list(csv.reader(lines, delimiter=separator)) if len(separator) == 1 else plain
        if any(len(row) > 1 and request.is_header(row) for row in parsed[:TOP_ROWS]):
            return separator
        share = max(sum(len(row) > 1 for row in rows) / len(rows) for rows in (plain, parsed))
        if share >= _ENOUGH_ROWS:
            # Of marks in nearly every row, prefer no punctuation, then one that cuts off labels.
            spread = min(share, _NEARLY_EVERY_ROW)
            has_labels = 2 * _label_count(parsed) <= len(parsed)
            ranks[separator] = spread, separator not in PUNCTUATION, has_labels
    if not ranks or request.is_named("text", [lines[0].strip('"')]):
        return None
    best = [separator for separator in ranks if ranks[separator] == max(ranks.values())]
    is_likely_punctuation = ranks[best[0]] == (_NEARLY_EVERY_ROW, False, True)
    if len(best) > 1 and is_likely_punctuation:
        raise InputError(f"{path}: either of {quoted(best)} could part cells. Give --separator.")
    return best[0]


def _label_count(rows: Collection[Row]) -> int:
    """How many labels the rows would have, at whichever end has fewer."""
    return min(len({row[end] for row in rows if row}) for end in (0, -1))


def _split(text: str, separator: str) -> dict[int, Row]:
    lines = text.split("\n")
    return numbered(map(str.split, lines if lines[-1] else lines[:-1], repeat(separator)))


def _read_quoted(grid: Grid, text: str, separator: str, is_csv: bool) -> bool:
    """Parse with quoting, and tell whether the file was written so or its quote marks are text."""
    is_spaced = is_csv and all(f"{separator} " in x for x in first_lines(text) if separator in x)
    csv.field_size_limit(MAX_FILE_BYTES)
    parser = csv.reader(
        io.StringIO(text), delimiter=separator, skipinitialspace=is_spaced, strict=True
    )
    rows = grid.rows
    try:
        rows.update(enumerate(map(tuple, parser), 1))
    except csv.Error as error:
        if is_csv and _has_reason_to_quote(text, separator):
            line = 1 + len(rows) + sum(cell.count("\n") for row in rows.values() for cell in row)
            raise grid.error(line, _BAD_QUOTE) from error
        return False
    if parser.line_num == len(rows):
        if is_csv:
            return True
        inner = islice((cell for row in rows.values() for cell in row if '"' in cell), _SAMPLE)
        are_doubled = ['"' + cell.replace('"', '""') + '"' in text for cell in inner]
        return all(are_doubled) if are_doubled else _has_reason_to_quote(text, separator)

    # Cells span lines. Between two stray quote marks, these are whole rows with no new labels.
    folded = {n: cell for n, row in rows.items() for cell in row if "\n" in cell}
    inside = [line for cell in folded.values() for line in cell.split("\n")[1:-1] if line]
    if all(separator in piece for piece in [*folded.values(), *inside]):
        plain = [line.split(separator) for line in text.split("\n") if line]
        has_labels = len(plain) > 3 and _label_count(plain) <= _label_count(rows.values())
        is_even = not _has_reason_to_quote(text, separator)
        if is_even and (has_labels or not is_csv):
            return False
        if inside and (is_even or has_labels):
            raise grid.error(min(folded), _BAD_QUOTE)
    grid.unit = "row"
    return True


def _has_reason_to_quote(text: str, separator: str) -> bool:
    """A writer quotes the cells that would break a row, or does so in every row but the header."""
    lines = list(filter(str.strip, text.split("\n")))
    with_quotes = [line for line in lines if '"' in line]
    usual = mode(line.count(separator) for line in lines[:_SAMPLE])
    is_habit = len(with_quotes) >= (len(lines) - 1 if len(lines) > 3 else max(len(lines), 2))
    return is_habit or any(line.count(separator) != usual for line in with_quotes)
