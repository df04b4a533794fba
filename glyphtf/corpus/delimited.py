"""CSV, TSV and their relatives."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

import numpy as np
import pandas as pd

from glyphtf.corpus.decoding import BLOCK_BYTES, blocks
from glyphtf.corpus.grid import Grid, arrange, filled_width
from glyphtf.corpus.names import Request
from glyphtf.errors import InputError
from glyphtf.limits import MAX_FILE_BYTES

DELIMITERS = {"\t": "tab", ",": "comma", ";": "semicolon", "|": "bar"}
SAMPLE_ROWS = 200


def read_delimited(data: bytes, sample: str, path: Path, request: Request) -> Grid:
    """Read UTF-8 `data`, with the delimiter that suits `sample`, its first lines."""
    csv.field_size_limit(MAX_FILE_BYTES)
    delimiter, width = _layout(sample, request)
    contents = _quoted_contents(data, delimiter)
    # A spreadsheet saves a lone column as CSV, quotes and all, with no comma to show for it.
    is_csv = delimiter != "\t" or (width == 1 and ".csv" in path.name.lower())
    has_quotes = is_csv or _tabs_are_quoted(data, contents, width)
    lines = [line for line in sample.split("\n", SAMPLE_ROWS)[:-1] if delimiter in line]
    spaced = is_csv and bool(lines) and all(delimiter + " " in line for line in lines)

    cells = None if spaced else _read_tidy(data, delimiter, width, contents if has_quotes else [])
    overflow: dict[int, Sequence[str]] = {}
    if cells is None:
        rows = _parse(data, delimiter, spaced, path) if has_quotes else _split(data, delimiter)
        cells, overflow = arrange(rows, width)
    spans_lines = (
        has_quotes and contents != [] and _count(data, "\n") + (data[-1:] != b"\n") != len(cells)
    )
    form = f"{DELIMITERS[delimiter]}-separated" if width > 1 else "one column"
    unit = "row" if spans_lines else "line"
    return Grid(path, form, unit, cells, overflow=overflow, delimiter=delimiter)


def _read_tidy(
    data: bytes, delimiter: str, width: int, contents: list[bytes] | None
) -> pd.DataFrame | None:
    """Read with pandas, which is faster, if the file is one that it cannot misread.

    It ends a cell at NUL and a row at CR, lets faulty quotes pass, and pads short rows unnoticed.
    """
    if contents is None or width == 1 or b"\0" in data or b"\r" in data:
        return None
    try:
        cells = pd.read_csv(
            io.BytesIO(data),
            sep=delimiter,
            header=None,
            dtype=object,
            na_filter=False,
            skip_blank_lines=False,
            quoting=csv.QUOTE_MINIMAL if contents else csv.QUOTE_NONE,
        )
    except (pd.errors.ParserError, pd.errors.EmptyDataError):
        return None
    between_cells = _count(data, delimiter) - _count(b"".join(contents), delimiter)
    if cells.shape[1] != width or between_cells != len(cells) * (width - 1):
        return None
    cells.index += 1
    return cells


def _count(data: bytes, character: str) -> int:
    """Several times faster than `bytes.count`; the slices keep the temporary arrays in cache."""
    array = np.frombuffer(data, np.uint8)
    slices = np.array_split(array, len(array) // BLOCK_BYTES + 1)
    return sum(int(np.count_nonzero(part == ord(character))) for part in slices)


def _parse(data: bytes, delimiter: str, spaced: bool, path: Path) -> Iterator[list[str]]:
    reader = csv.reader(_lines(data), delimiter=delimiter, skipinitialspace=spaced, strict=True)
    done = 0  # The parser only knows where it gave up, not where the faulty row starts.
    try:
        for row in reader:
            done = reader.line_num
            yield row
    except csv.Error as error:
        raise InputError(
            f"{path}, line {done + 1}: a cell opens with a quote mark that does not close at its "
            'end. Put the whole cell in quotes and double each " inside it, or save the file '
            "tab-separated."
        ) from error


def _lines(data: bytes) -> Iterator[str]:
    return chain.from_iterable(io.StringIO(block, newline="") for block in blocks(data))


def _split(data: bytes, delimiter: str) -> Iterator[list[str]]:
    for block in blocks(data):
        for line in block.removesuffix("\n").split("\n"):
            yield line.split(delimiter) if line else []


def _layout(sample: str, request: Request) -> tuple[str, int]:
    """Choose the delimiter and width that reveal a header, or else give the most even rows."""
    data = sample.encode()
    readings = [("\t", _split(data, "\t"))] + [
        (delimiter, csv.reader(_lines(data), delimiter=delimiter)) for delimiter in DELIMITERS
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


def _quoted_contents(data: bytes, delimiter: str) -> list[bytes] | None:
    """List what the quoted cells hold, or return None if some quote mark is not part of one."""
    if b'"' not in data:
        return []
    inside = f"[^{delimiter}\\n]"
    contents = re.findall(f'"(?<!{inside}")((?:[^"]++|"")*+)"(?!{inside})'.encode(), data)
    return (
        contents
        if 2 * len(contents) + b"".join(contents).count(b'"') == _count(data, '"')
        else None
    )


def _tabs_are_quoted(data: bytes, contents: list[bytes] | None, width: int) -> bool:
    """Tell a spreadsheet's tab-separated file from a plain one, where a quote mark is text.

    Quoting must account for every quote mark, and must have had a reason: a cell that holds a
    quote mark, a row that is broken without it, or a writer that quotes in every row.
    """
    if not contents:
        return False
    if any(b'"' in content for content in contents):
        return True
    lines = [line for line in data.split(b"\n") if line.strip()]
    with_quotes = [line for line in lines if b'"' in line]
    # Some writers leave the header bare, but one or two quoted texts are no sign of a habit.
    habit = len(lines) - 1 if len(lines) > 3 else max(len(lines), 2)
    return (
        any(line.count(b"\t") != width - 1 for line in with_quotes)
        or any(b"\t" not in line for content in contents for line in content.split(b"\n")[1:-1])
        or (width == 1 and any(b"\n" in content for content in contents))
        or len(with_quotes) >= habit
    )
