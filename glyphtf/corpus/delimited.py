"""CSV, TSV and their relatives."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from glyphtf.corpus.decoding import MAX_FILE_BYTES
from glyphtf.corpus.grid import Grid, arrange, filled_width
from glyphtf.corpus.names import Request
from glyphtf.errors import InputError

DELIMITERS = {"\t": "tab", ",": "comma", ";": "semicolon", "|": "bar"}
BLOCK_CHARACTERS = 100_000
SAMPLE_ROWS = 200
QUOTED_TAB_CELL = re.compile(r'"(?<![^\t\n]")((?:[^"]++|"")*+)"(?![^\t\n])')


def read_delimited(text: str, path: Path, request: Request) -> Grid:
    csv.field_size_limit(MAX_FILE_BYTES)
    sample = next(_blocks(text))
    delimiter, width = _layout(sample, request)
    # A spreadsheet saves a lone column as CSV, quotes and all, with no comma to show for it.
    if delimiter == "\t" and not (width == 1 and ".csv" in path.name.lower()):
        has_quotes = _tabs_are_quoted(text, width)
    else:
        has_quotes = True
    form = f"{DELIMITERS[delimiter]}-separated" if width > 1 else "one column"
    if not has_quotes:
        cells, overflow = arrange(_split(text, delimiter), width)
        return Grid(path, form, "line", cells, overflow=overflow, delimiter=delimiter)

    lines = [line for line in sample.split("\n", SAMPLE_ROWS)[:-1] if delimiter in line]
    spaced = bool(lines) and all(delimiter + " " in line for line in lines)
    reader = csv.reader(_lines(text), delimiter=delimiter, skipinitialspace=spaced, strict=True)
    try:
        cells, overflow = arrange(reader, width)
    except csv.Error as error:
        raise InputError(
            f"{path}, line {_bad_quote_line(text, delimiter, spaced)}: a cell opens with a quote "
            'mark that does not close at its end. Put the whole cell in quotes and double each " '
            "inside it, or save the file tab-separated."
        ) from error
    unit = "line" if reader.line_num == len(cells) else "row"
    return Grid(path, form, unit, cells, overflow=overflow, delimiter=delimiter)


def _blocks(text: str) -> Iterator[str]:
    """Cut at line ends into pieces that fit the processor's cache and need no second full copy."""
    start = 0
    while start < len(text):
        stop = text.find("\n", start + BLOCK_CHARACTERS) + 1 or len(text)
        yield text[start:stop]
        start = stop


def _lines(text: str) -> Iterator[str]:
    return chain.from_iterable(io.StringIO(block, newline="") for block in _blocks(text))


def _split(text: str, delimiter: str) -> Iterator[list[str]]:
    for block in _blocks(text):
        for line in block.removesuffix("\n").split("\n"):
            yield line.split(delimiter) if line else []


def _layout(sample: str, request: Request) -> tuple[str, int]:
    """Choose the delimiter and width that reveal a header, or else give the most even rows."""
    readings = [("\t", _split(sample, "\t"))] + [
        (delimiter, csv.reader(_lines(sample), delimiter=delimiter)) for delimiter in DELIMITERS
    ]
    best, best_share = ("\t", 1), 0.0
    lone_header = False
    for delimiter, reader in readings:
        rows = list(islice(filter(filled_width, reader), SAMPLE_ROWS))
        header = request.header_among(rows)
        if header is not None and len(rows[header]) > 1:
            return delimiter, len(rows[header])
        if not rows:
            continue
        lone_header |= len(rows[0]) == 1 and bool(request.matches("text", rows[0]))
        counts = Counter(map(len, rows))
        width = max(counts, key=lambda width: (counts[width], width))
        if width > 1 and counts[width] / len(rows) > best_share:
            best, best_share = (delimiter, width), counts[width] / len(rows)
    return ("\t", 1) if lone_header else best


def _tabs_are_quoted(text: str, width: int) -> bool:
    """Tell a spreadsheet's tab-separated file from a plain one, where a quote mark is text.

    Quoting must account for every quote mark, and must have had a reason: a cell that holds a
    quote mark, a row that is broken without it, or a writer that quotes in every row.
    """
    if '"' not in text:
        return False
    contents = QUOTED_TAB_CELL.findall(text)
    inner_quotes = sum(content.count('"') for content in contents)
    if 2 * len(contents) + inner_quotes != text.count('"'):
        return False
    lines = [line for line in text.split("\n") if line.strip()]
    with_quotes = [line for line in lines if '"' in line]
    # Some writers leave the header bare, but one or two quoted texts are no sign of a habit.
    habit = len(lines) - 1 if len(lines) > 3 else max(len(lines), 2)
    return (
        inner_quotes > 0
        or any(line.count("\t") != width - 1 for line in with_quotes)
        or any("\t" not in line for content in contents for line in content.split("\n")[1:-1])
        or (width == 1 and any("\n" in content for content in contents))
        or len(with_quotes) >= habit
    )


def _bad_quote_line(text: str, delimiter: str, spaced: bool) -> int:
    """Find where the faulty row starts; the parser only knows where it gave up."""
    reader = csv.reader(_lines(text), delimiter=delimiter, skipinitialspace=spaced, strict=True)
    line = 1
    try:
        for _ in reader:
            line = reader.line_num + 1
    except csv.Error:
        pass
    return line
