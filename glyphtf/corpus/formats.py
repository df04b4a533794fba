"""Which reader a file needs. Contents count for more than names: people's suffixes often lie."""

from pathlib import Path

from glyphtf.corpus import records
from glyphtf.corpus.decoding import PARQUET, WORKBOOK, decode, detect_encoding, read_bytes
from glyphtf.corpus.delimited import read_delimited
from glyphtf.corpus.folders import read_folders
from glyphtf.corpus.grid import Grid, quoted, stripped, trimmed
from glyphtf.corpus.header import find_table
from glyphtf.corpus.request import Request
from glyphtf.errors import InputError
from glyphtf.files import FilePath


def read_grid(path: Path, request: Request) -> Grid:
    """Read the table in a file, or in a folder per label."""
    grid = read_folders(path, request.encoding) if path.is_dir() else _read_rows(path, request)
    if grid.names is None:
        find_table(grid, request)
    if not any(map(trimmed, grid.rows.values())):
        problem = "; ".join([f"{path} has no examples", *grid.notes])
        raise InputError(f"{problem}. Give a file with one in each row.")
    return grid


def read_pairs(path: FilePath) -> list[tuple[str, str]]:
    """Read a table of two columns. Every row that is not blank is a pair, the first one too."""
    grid = _read_rows(Path(path).expanduser(), Request())
    pairs = []
    for number, row in grid.rows.items():
        if cells := stripped(trimmed(row)):
            if len(cells) != 2 or not all(cells):
                advice = "Write two, with a tab or a comma between them"
                raise grid.error(
                    number, f"expected two filled cells, not {quoted(cells)}. {advice}."
                )
            pairs.append((cells[0], cells[1]))
    return pairs


def _read_rows(path: Path, request: Request) -> Grid:
    data = read_bytes(path)
    if data.startswith(WORKBOOK):
        from glyphtf.corpus.excel import read_workbook  # which loads pandas

        return read_workbook(data, path, request)
    if data.startswith(PARQUET):
        return records.read_parquet(data, path)
    encoding = request.encoding or detect_encoding(data)
    text = "".join(decode([data], encoding, path))
    del data  # up to 500 MB
    if not text or text.isspace():
        raise InputError(f"{path} is empty. Give a file with one example in each row.")
    if not request.separator and records.is_json(text, path):
        grid = records.read_json(text, path, request.labelled)
    elif not request.separator and records.FASTTEXT_START.match(text):
        grid = records.read_fasttext(text, path)
    else:
        grid = read_delimited(text, path, request)
    grid.form += f", {encoding}"
    return grid
