"""Labelled texts from a file, a folder or a pattern of shards."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import Any, Literal

from glyphtf.corpus import folders
from glyphtf.corpus.columns import choose_columns, describe, texts_of
from glyphtf.corpus.formats import read_grid
from glyphtf.corpus.grid import quoted, trimmed
from glyphtf.corpus.labels import clean_label, find_mark, labels_of
from glyphtf.corpus.request import NONE, Request
from glyphtf.errors import InputError
from glyphtf.files import FilePath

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


def read_corpus(path: FilePath, **options: Any) -> Corpus:
    """Read a file, a folder with a file or a folder for each label, or a glob of shards.

    The options, in docs/data.md, are `text_column`, `label_column`, `encoding`, `separator`,
    `label_separator`, `sheet` and `labels_from_names`. A row that cannot be read, or a file that
    can be read in more than one way, raises `InputError`.
    """
    shards = list(read_shards(path, **options))
    if len(shards) == 1:
        return shards[0]
    labels: list[Any] = [label for shard in shards for label in shard.labels]
    if any(shard.multi_label for shard in shards):
        labels = [label if isinstance(label, list) else [label] for label in labels]
    readings: dict[str, list[str]] = {}
    for shard, file in zip(shards, folders.corpus_files(path), strict=True):
        readings.setdefault(shard.description, []).append(file.name)
    description = " | ".join(f"{quoted(names, 2)}: {how}" for how, names in readings.items())
    texts = [text for shard in shards for text in shard.texts]
    return Corpus(texts, labels, f"{len(shards)} files; {description}")


def read_shards(path: FilePath, **options: Any) -> Iterator[Corpus]:
    """Yield what `read_corpus` joins, one file at a time."""
    request, files = Request(**options), folders.corpus_files(path)
    if folders.are_named_for_labels(path, files, request):
        yield from (_read_named(file, request) for file in files)
        return
    seen: set[str] = set()
    for file in files:
        shard = _read_labelled(file, request)
        seen.update(shard.label_counts() if files[1:] and not request.label_separator else ())
        if mark := find_mark(seen):  # which one file alone gave no reason to split at
            advice = f"Give --label-separator '{mark}', or --label-separator {NONE}"
            raise InputError(f"{path}: {mark!r} may join several labels in a cell. {advice}.")
        yield shard


def demo_corpus(split: Literal["train", "test"]) -> Corpus:
    """Load the built-in corpus: Unicode CLDR's emoji names and keywords, by emoji group."""
    if split not in ("train", "test"):
        raise InputError(f"Expected split 'train' or 'test', got {split!r}.")
    return read_corpus(ASSETS / f"demo_{split}.tsv", encoding="utf-8")


def _read_named(path: Path, request: Request) -> Corpus:
    is_table = request.given("text") or folders.TABLE_SUFFIX.search(path.name)
    separator = request.separator or (None if is_table else NONE)
    request = replace(request, roles=("text",), label_column=None, separator=separator)
    grid = read_grid(path, request)
    columns, _ = choose_columns(grid, request)
    texts = list(filter(str.strip, texts_of(grid, columns)))
    label = clean_label(folders.label_in_name(path))
    return Corpus(
        texts, [label] * len(texts), f"{describe(grid, columns, [])}; label from its name"
    )


def _read_labelled(path: Path, request: Request) -> Corpus:
    grid = read_grid(path, request)
    text_columns, label_columns = choose_columns(grid, request)
    texts = texts_of(grid, text_columns)
    if not all(map(str.strip, texts)):
        for number in [n for n, text in zip(grid.rows, texts, strict=True) if not text.strip()]:
            row = grid.rows[number]
            if trimmed(row) and all(row[index] is None for index in text_columns):
                advice = "Complete or remove it; a text with a line break needs quotes"
                raise grid.error(number, f"no text beside {quoted(filter(None, row))}. {advice}.")
            if not trimmed([row[index] for index in label_columns]):
                del grid.rows[number]  # It holds an id at most. With a label, it is an example.
        texts = texts_of(grid, text_columns)
        grid.notes += [f"empty texts: {texts.count(''):,}"] if "" in texts else []
    if not any(texts):
        raise InputError(f"{path}: every text is empty. Choose another column with --text-column.")
    labels = labels_of(grid, label_columns, request.label_separator)
    return Corpus(texts, labels, describe(grid, text_columns, label_columns))
