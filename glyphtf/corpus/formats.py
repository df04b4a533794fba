"""Which reader a path needs. Contents count for more than names: people's suffixes often lie."""

from pathlib import Path

from glyphtf.corpus.decoding import blocks, choose_encoding, naming_bad_line, read_bytes, to_utf8
from glyphtf.corpus.delimited import read_delimited
from glyphtf.corpus.excel import is_workbook, read_workbook
from glyphtf.corpus.fasttext import is_fasttext, read_fasttext
from glyphtf.corpus.folders import read_folders
from glyphtf.corpus.grid import Grid
from glyphtf.corpus.names import Request
from glyphtf.corpus.records import is_json, read_json
from glyphtf.errors import InputError


def read_grid(path: Path, request: Request) -> Grid:
    if path.is_dir():
        return read_folders(path, request.encoding)
    data = read_bytes(path)
    if is_workbook(data):
        return read_workbook(data, path, request)
    encoding = choose_encoding(data, request.encoding)
    with naming_bad_line(data, encoding, path):
        grid = _read_text(to_utf8(data, encoding), path, request)
    grid.form += f", {encoding}"
    return grid


def _read_text(data: bytes, path: Path, request: Request) -> Grid:
    start = next((block for block in blocks(data) if not block.isspace()), None)
    if start is None:
        raise InputError(f"{path} is empty. Give a file with one example in each row.")
    if is_json(start, path):
        return read_json(data.decode(), path)
    if is_fasttext(start):
        return read_fasttext(data.decode(), path)
    return read_delimited(data, start, path, request)
