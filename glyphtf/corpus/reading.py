"""Labelled texts from a file, a folder or a pattern of shards."""

import glob
import os
from collections import Counter
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any, Literal

from glyphtf.corpus.cells import clean_label, labels_of, texts_of
from glyphtf.corpus.columns import choose_columns, column_name
from glyphtf.corpus.formats import read_grid
from glyphtf.corpus.grid import Grid, quoted
from glyphtf.corpus.header import drop_blank_rows, ragged, take_header, take_long_rows
from glyphtf.corpus.names import Request
from glyphtf.errors import InputError

ASSETS = Path(__file__).resolve().parent.parent / "assets"


@dataclass(frozen=True)
class Corpus:
    """Texts, each with a label or a list of labels, and one line on how they were read."""

    texts: list[str] = field(repr=False)
    labels: list[str] | list[list[str]] = field(repr=False)
    description: str = ""

    def __len__(self) -> int:
        return len(self.texts)

    @property
    def multi_label(self) -> bool:
        return bool(self.labels) and isinstance(self.labels[0], list)

    def label_counts(self) -> dict[str, int]:
        """Count the texts that have each label, the commonest label first."""
        labels: Any = chain.from_iterable(self.labels) if self.multi_label else self.labels
        return dict(Counter(labels).most_common())


def read_corpus(
    path: str | os.PathLike[str],
    *,
    text_column: str | int | None = None,
    label_column: str | int | None = None,
    encoding: str | None = None,
    label_separator: str | None = None,
) -> Corpus:
    """Read CSV, TSV, fastText, JSON, JSON Lines, Excel or a folder per label, gzipped or not.

    Args:
        path: A file, a folder that holds a folder per label, or a glob of shards.
        text_column: A name, or a number from 1. Found by its name or content if None.
        label_column: Likewise.
        encoding: A Python codec name. Detected if None.
        label_separator: What stands between several labels in one cell.

    Raises:
        InputError: If a row cannot be read, or the file can be read in more than one way.
    """
    if label_separator == "":
        raise InputError("The label separator is empty. Give a character, such as a comma.")
    options = {"text": text_column, "label": label_column}
    columns = {role: None if given is None else str(given) for role, given in options.items()}
    request = Request(columns, encoding, label_separator)
    paths = corpus_files(path)
    shards = [_read_one(shard, request) for shard in paths]
    return shards[0] if len(shards) == 1 else _join(shards, paths)


def corpus_files(path: str | os.PathLike[str]) -> list[Path]:
    """List the shards that `path` stands for, sorted. A path that exists is never a pattern."""
    name = os.path.expanduser(path)
    if os.path.exists(name):
        return [Path(name)]
    if matches := sorted(glob.glob(name, recursive=True)):
        files = [Path(match) for match in matches if not os.path.isdir(match)]
        return files or list(map(Path, matches))
    problem = "matches no file" if glob.has_magic(name) else "does not exist"
    raise InputError(f"{name} {problem}. Check the path.")


def demo_corpus(split: Literal["train", "test"]) -> Corpus:
    """Load the built-in corpus: Unicode CLDR's emoji names and keywords, by emoji group."""
    if split not in ("train", "test"):
        raise InputError(f"Expected split 'train' or 'test', got {split!r}.")
    return read_corpus(ASSETS / f"demo_{split}.tsv", encoding="utf-8")


def _read_one(path: Path, request: Request) -> Corpus:
    grid = read_grid(path, request)
    drop_blank_rows(grid)
    take_header(grid, request)
    long_rows = take_long_rows(grid)
    if long_rows and (grid.names or not grid.delimiter or grid.cells.shape[1] != 2):
        if grid.cells.shape[1] == 1:
            choose_columns(grid, request)  # Having no labels is the greater fault.
        raise ragged(grid, *next(iter(long_rows.items())))
    chosen = choose_columns(grid, request)
    text, label = chosen["text"], chosen["label"]
    if long_rows:
        _rejoin_texts(grid, long_rows, label)
    _check_texts(grid, text)
    texts = texts_of(grid, text)
    labels = labels_of(grid, label, request.label_separator)
    layout = f"text from {column_name(grid, text)}, labels from {column_name(grid, label)}"
    parts = [grid.form + ("" if grid.names else ", no header"), layout, *grid.notes]
    return Corpus(texts, labels, "; ".join(parts))


def _check_texts(grid: Grid, index: int) -> None:
    """An empty text is an example; a row that stops short of its text is a mistake."""
    cells = grid.cells[index].tolist()
    if all(cells):
        return
    if None in cells:
        number = grid.cells.index[cells.index(None)]
        raise grid.error(
            number,
            f"no text beside {quoted(filter(None, grid.cells.loc[number]))}. Complete or remove "
            "it; a text with a line break needs quotes.",
        )
    if (empty := cells.count("")) == len(cells):
        raise InputError(
            f"{grid.path}: every text in {column_name(grid, index)} is empty. Choose another "
            "column with --text-column."
        )
    if empty:
        grid.notes.append(f"empty texts: {empty:,}")


def _rejoin_texts(grid: Grid, long_rows: dict[int, list[str]], label: int) -> None:
    """In two columns, a known label at its own end of a row makes the rest one unquoted text."""
    assert grid.delimiter
    known = set(map(clean_label, set(grid.cells[label].drop(index=list(long_rows)))))
    mended = []
    for number, row in long_rows.items():
        found, pieces = (row[0], row[1:]) if label == 0 else (row[-1], row[:-1])
        text = grid.delimiter.join(pieces)
        may_be_two_rows = "\r" in text or not known.isdisjoint(map(clean_label, pieces))
        if clean_label(found) not in known or may_be_two_rows:
            raise ragged(grid, number, row)
        mended.append([found, text] if label == 0 else [text, found])
    grid.cells = grid.cells.copy()
    grid.cells.loc[list(long_rows)] = mended
    grid.notes.append(
        f"texts joined from several cells: {len(mended):,}, first at {grid.unit} {min(long_rows)}"
    )


def _join(shards: list[Corpus], paths: list[Path]) -> Corpus:
    several = any(shard.multi_label for shard in shards)
    labels: list[Any] = []
    readings: dict[str, list[str]] = {}
    for shard, path in zip(shards, paths, strict=True):
        wrap = several and not shard.multi_label
        labels += [[label] for label in shard.labels] if wrap else shard.labels
        readings.setdefault(shard.description, []).append(path.name)
    description = " | ".join(f"{quoted(names, 2)}: {how}" for how, names in readings.items())
    texts = [text for shard in shards for text in shard.texts]
    return Corpus(texts, labels, f"{len(shards)} files; {description}")
