"""A folder for each label, and a file for each text."""

from collections import Counter
from pathlib import Path

from glyphtf.corpus.decoding import (
    choose_encoding,
    detect_encoding,
    naming_bad_line,
    read_bytes,
    to_utf8,
)
from glyphtf.corpus.grid import Grid, arrange, quoted
from glyphtf.errors import InputError

SYSTEM_FILES = {"thumbs.db", "desktop.ini", "__macosx"}
MAX_DAMAGE = 0.01


def read_folders(root: Path, encoding: str | None) -> Grid:
    entries = _entries(root)
    paths = [path for folder in entries if folder.is_dir() for path in _entries(folder)]
    if not paths:
        raise InputError(
            f"{root} has no folder of texts for each label. Give one file, or a quoted pattern "
            f"such as '{root}/*.csv'."
        )
    for path in paths:
        if path.is_dir():
            raise InputError(
                f"{path} is a folder where a text file was expected. Give the folder that "
                f"directly holds the label folders, perhaps {path.parent}."
            )
    documents = [read_bytes(path) for path in paths]
    encodings = _encodings(documents, encoding)
    rows, damaged = [], []
    for path, data, codec in zip(paths, documents, encodings, strict=True):
        # Crawled collections have a few broken characters; many mean a wrong encoding.
        text = to_utf8(data, codec, errors="replace").decode()
        if text.count("\ufffd") > MAX_DAMAGE * len(text):
            with naming_bad_line(data, codec, path):
                data.decode(codec)
        elif "\ufffd" in text:
            damaged.append(path.name)
        rows.append((path.parent.name, text.rstrip("\n")))
    form = f"a folder per label, {' and '.join(sorted(set(encodings)))}"
    grid = Grid(root, form, "file", arrange(rows, 2)[0], names=["label", "text"])
    if damaged:
        grid.notes.append(f"invalid bytes read as U+FFFD in {quoted(damaged, 3)}")
    if loose := [path.name for path in entries if not path.is_dir()]:
        grid.notes.append(f"outside the label folders and not read: {quoted(loose, 3)}")
    return grid


def _entries(folder: Path) -> list[Path]:
    try:
        paths = sorted(folder.iterdir())
    except OSError as error:
        raise InputError(f"Cannot list {folder}: {error.strerror}. Check the path.") from error
    return [p for p in paths if not p.name.startswith(".") and p.name.lower() not in SYSTEM_FILES]


def _encodings(documents: list[bytes], given: str | None) -> list[str]:
    """A short text is too little to tell legacy encodings apart, so those files vote on one."""
    if given is not None:
        return [choose_encoding(b"", given)] * len(documents)
    found = [detect_encoding(data) or "" for data in documents]
    votes: Counter[str] = Counter()
    for data, encoding in zip(documents, found, strict=True):
        if encoding and not encoding.startswith("utf"):
            votes[encoding] += len(data)
    winner = max(votes, key=votes.__getitem__, default="utf-8")
    return [encoding if encoding.startswith("utf") else winner for encoding in found]
