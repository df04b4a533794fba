"""Which reader a path needs. Contents count for more than names: people's suffixes often lie."""

from pathlib import Path

from glyphtf.corpus.decoding import choose_encoding, decode, read_bytes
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
    text = decode(data, encoding, path)
    del data  # It may be large.
    if not text or text.isspace():
        raise InputError(f"{path} is empty. Give a file with one example in each row.")
    if is_json(text, path):
        grid = read_json(text, path)
    elif is_fasttext(text):
        grid = read_fasttext(text, path)
    else:
        grid = read_delimited(text, path, request)
    grid.form += f", {encoding}"
    return grid
