"""Data in several files: shards, a file for each label, or a folder for each label."""

import glob
import os
import re
from collections import Counter
from pathlib import Path
from statistics import mode

from glyphtf.corpus.decoding import SAMPLE_BYTES, decode, detect_encoding, fits, opened, read_bytes
from glyphtf.corpus.delimited import PUNCTUATION, find_separator, first_lines
from glyphtf.corpus.grid import Grid, numbered, quoted
from glyphtf.corpus.records import FASTTEXT_START, JSON_START
from glyphtf.corpus.request import Request
from glyphtf.errors import InputError
from glyphtf.files import FilePath

NOT_DATA = re.compile(r"\.|~\$|(thumbs\.db|desktop\.ini|__macosx|_success)$", re.IGNORECASE)
ABOUT_DATA = re.compile(r"(readme|licen[cs]e)\b", re.IGNORECASE)
TABLE_SUFFIX = re.compile(r"\.(csv|tsv|xlsx|jsonl?|ndjson|parquet)(\.gz)?$", re.IGNORECASE)
# Names of splits, of numbered documents, and of what `split` writes.
SHARD_NAME = re.compile(r"(?<![a-z])(train(ing)?|test|dev|val|valid(ation)?)(?![a-z])|\d|^xa[a-z]$")
# Crawled collections have a few broken characters; more than this share means a wrong encoding.
MAX_DAMAGE = 0.01


def corpus_files(path: FilePath) -> list[Path]:
    """List the files that `path` stands for, sorted. A folder per label counts as one."""
    name = os.path.expanduser(path)
    if os.path.isdir(name):
        entries = [entry for entry in _entries(Path(name)) if not ABOUT_DATA.match(entry.name)]
        return entries if entries and not any(map(Path.is_dir, entries)) else [Path(name)]
    if os.path.exists(name):  # and so is no pattern, whatever its name
        return [Path(name)]
    if matches := sorted(map(Path, glob.glob(name, recursive=True))):
        return [match for match in matches if not match.is_dir()] or matches
    problem = "matches no file" if glob.has_magic(name) else "does not exist"
    raise InputError(f"{name} {problem}. Check the path.")


def label_in_name(path: Path) -> str:
    return re.sub(r"(?i)(\.txt)?(\.gz)?$", "", TABLE_SUFFIX.sub("", path.name))


def are_named_for_labels(path: FilePath, files: list[Path], request: Request) -> bool:
    """Tell files such as pos.txt and neg.txt, with a text a line, from shards of a table."""
    names = {label_in_name(file).lower() for file in files}
    if request.labels_from_names or len(names) < 2 or request.separator or files[0].is_dir():
        return request.labels_from_names and not files[0].is_dir()
    is_folder = os.path.isdir(os.path.expanduser(path))
    holds = f"{path} holds {quoted((file.name for file in files), 3)}"
    advice = f"{holds}. If each is named for its label, add --labels-from-names. Otherwise"
    may_be_lines = not any(map(SHARD_NAME.search, names)) and not any(
        map(request.given, request.roles)
    )
    if may_be_lines and not any(TABLE_SUFFIX.search(file.name) for file in files):
        marks = {_separator_in(file, request) for file in files}
        if marks <= {None, *PUNCTUATION}:
            if is_folder or None in marks:
                return True
            raise InputError(f"{advice} add --separator '{marks.pop()}'.")
    # Spark's parts are one data set. Other files in a folder may be a training and a test split.
    if is_folder and not all(name.startswith("part-") for name in names):
        pattern = f"{glob.escape(str(files[0].parent))}/*{mode(file.suffix for file in files)}"
        raise InputError(f"{advice} give one file, or '{pattern}' to join them.")
    return False


def _separator_in(path: Path, request: Request) -> str | None:
    """The separator at the top of a file, or "" if the file names its fields."""
    with opened(path) as file:
        data = file.read(SAMPLE_BYTES)
    text = "".join(decode([data], request.encoding or detect_encoding(data), path, "replace"))
    mark = find_separator(text, path, request)
    has_header = mark and request.is_header(first_lines(text)[0].replace('"', "").split(mark))
    if has_header or "\0" in text or JSON_START.match(text) or FASTTEXT_START.match(text):
        return ""
    return mark


def read_folders(root: Path, given: str | None) -> Grid:
    """Read a folder for each label, with a file for each text."""
    entries = _entries(root)
    paths = [path for folder in entries if folder.is_dir() for path in _entries(folder)]
    for path in filter(Path.is_dir, paths):
        raise InputError(
            f"{path} is a folder where a text file was expected. Give the folder that "
            f"directly holds the label folders, perhaps {path.parent}."
        )
    documents = [read_bytes(path) for path in paths]
    # A short text is too little to tell legacy encodings apart, so those files vote on one.
    found = [given or detect_encoding(data) for data in documents]
    votes: Counter[str] = Counter()
    for data, own in zip(documents, found, strict=True):
        votes[own] += 0 if "utf" in own else len(data)
    legacy = max(votes, key=votes.__getitem__, default="utf-8")
    rows, damaged = [], []
    for path, data, own in zip(paths, documents, found, strict=True):
        encoding = own if "utf" in own and fits(data, own) else legacy
        text = "".join(decode([data], encoding, path, "replace"))
        if text.count("\ufffd") > MAX_DAMAGE * len(text):
            text = "".join(decode([data], encoding, path))
        elif "\ufffd" in text:
            damaged.append(path.name)
        rows.append((path.parent.name, text.rstrip("\n")))
    grid = Grid(root, f"a folder per label, {legacy}", "file", numbered(rows), ["label", "text"])
    if damaged:
        grid.notes.append(f"invalid bytes read as U+FFFD in {quoted(damaged, 3)}")
    if loose := [path.name for path in entries if not path.is_dir()]:
        grid.notes.append(f"outside the label folders and not read: {quoted(loose, 3)}")
    return grid


def _entries(folder: Path) -> list[Path]:
    try:
        return sorted(path for path in folder.iterdir() if not NOT_DATA.match(path.name))
    except OSError as error:
        raise InputError(f"Cannot list {folder}: {error.strerror}. Check the path.") from error
