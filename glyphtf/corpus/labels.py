"""Cells to labels: plain, joined by a mark, in lists, or as flags."""

import ast
import json
import re
import unicodedata
import warnings
from collections import defaultdict
from collections.abc import Collection, Iterable
from contextlib import suppress
from itertools import compress
from typing import Any

from glyphtf.corpus.grid import Grid, as_text, is_numeric, quoted
from glyphtf.corpus.request import NONE, fold

# These would break the lines that `predict` prints, or make twin labels that look the same.
BREAKS = re.compile(r"[\x00-\x1f\x85\u2028\u2029]+")
INVISIBLE = re.compile(r"[\u200b\u200e\u200f\u2060\ufeff]")
MARKS = ",#;|、，；/ "
FLAGS = {
    **dict.fromkeys(["1", "1.0", "true", "yes", "是", "○", "〇", "✓", "✔", "√"], True),
    **dict.fromkeys(["0", "0.0", "false", "no", "否", "×", ""], False),
}


def labels_of(grid: Grid, indexes: list[int], separator: str | None) -> list[Any]:
    """Return each row's label or, if a row has several or a separator is given, a list for each."""
    cells = grid.column(indexes[0])
    if len(indexes) > 1:
        cells = list(zip(*map(grid.column, indexes), strict=True))
    try:  # Each distinct cell is worked out once.
        keys, distinct = cells, {cell: cell for cell in set(cells)}
    except TypeError:  # A list cannot be a key, but its spelling can.
        keys = list(map(repr, cells))
        distinct = dict(zip(keys, cells, strict=True))

    def refuse(faulty: set[Any], problem: str, advice: str) -> None:
        if faulty:
            numbers = [n for n, key in zip(grid.rows, keys, strict=True) if key in faulty]
            others = f" (and {len(numbers) - 1:,} more like it)" if numbers[1:] else ""
            raise grid.error(numbers[0], f"{problem}{others}. {advice}.")

    lists = {key: _listed(cell) for key, cell in distinct.items()}
    nested = {key for key, parts in lists.items() if any(isinstance(p, list | dict) for p in parts)}
    refuse(nested, "the label is nested", "Write it as a string or a list of strings")
    lists = {key: list(map(clean_label, parts)) for key, parts in lists.items()}
    mark = separator or find_mark({part for parts in lists.values() for part in parts})
    if mark and mark != NONE:
        lists = {key: [clean_label(p) for s in lists[key] for p in s.split(mark)] for key in lists}
        grid.notes.append(f"labels split at {mark!r}")

    has_flags = len(indexes) > 1 or _are_vectors(lists.values())
    if has_flags:
        names = [str(position) for position in range(len(lists[keys[0]]))]
        if len(indexes) > 1 and grid.names:
            names = [clean_label(grid.names[index]) for index in indexes]
        else:
            grid.notes.append("flags of 0 and 1 are read as labels named by position, from 0")
        flags = {key: [FLAGS.get(fold(part)) for part in parts] for key, parts in lists.items()}
        odd = {key for key, row in flags.items() if None in row or len(row) != len(names)}
        refuse(odd, f"expected {len(names)} flags, one for each label", "Write each as 0 or 1")
        lists = {key: list(compress(names, row)) for key, row in flags.items()}
    lists = {key: list(dict.fromkeys(filter(None, parts))) for key, parts in lists.items()}

    empty = {key for key, labels in lists.items() if not labels}
    several = separator not in (None, NONE) or any(len(labels) > 1 for labels in lists.values())
    several |= has_flags and bool(empty)
    absent = None, (None,) * len(indexes)  # The row stops short, or the record lacks the key.
    advice = "Give every text a label, or remove those that have none"
    refuse({key for key in empty if distinct[key] in absent}, "no label", advice)
    if not several:
        refuse(empty, "no label", f"{advice}. If none is an answer, give --label-separator ','")
    grid.notes += _doubts({label for labels in lists.values() for label in labels}, mark)
    if several:
        if empty:
            grid.notes.append(f"texts with no label: {sum(key in empty for key in keys):,}")
        return [lists[key].copy() for key in keys]
    return list(map({key: labels[0] for key, labels in lists.items()}.__getitem__, keys))


def are_flags(values: Iterable[Any]) -> bool:
    return all(fold(value) in FLAGS for value in values)


def clean_label(cell: Any) -> str:
    label = INVISIBLE.sub("", BREAKS.sub(" ", as_text(cell)))
    return unicodedata.normalize("NFC", label).strip()


def _listed(cell: Any) -> list[Any]:
    if isinstance(cell, str) and cell.strip().startswith(("[", "{", "('")):
        cell = _parsed(cell.strip())
    if isinstance(cell, dict) and "choices" in cell:  # Label Studio
        cell = cell["choices"]
    elif isinstance(cell, dict) and are_flags(cell.values()):  # spaCy
        cell = [name for name, flag in cell.items() if FLAGS[fold(flag)]]
    return list(cell) if isinstance(cell, list | tuple) else [cell]


def _parsed(cell: str) -> Any:
    """Read a list as JSON, Python or NumPy prints it. Anything else stays as it is."""
    with suppress(ValueError, RecursionError):
        return json.loads(cell)
    with_commas = re.sub(r"(?<=')\s+(?=')" if "'" in cell else r"(?<=[\d.e])\s+", ",", cell)
    failures = ValueError, SyntaxError, TypeError, RecursionError, MemoryError
    with suppress(*failures), warnings.catch_warnings(action="ignore"):
        value = ast.literal_eval(with_commas)
        return sorted(value) if isinstance(value, set) else value
    return cell


def find_mark(labels: Collection[str]) -> str | None:
    """Find a mark that, in most labels that have it, joins labels which also stand alone."""
    for mark in MARKS:
        joined = [[part.strip() for part in s.split(mark)] for s in labels if mark in s]
        sure = sum(
            all(part and part in labels for part in parts)
            or set(parts) <= {"0", "1"}
            or any(part.startswith(parts[0] + "##") for part in parts)  # PaddleNLP's levels
            for parts in joined
        )
        if 2 * sure > len(joined):
            return mark
    return None


def _are_vectors(lists: Collection[list[str]]) -> bool:
    """Tell a figure for every label from a list of the numbers of those labels that apply."""
    if any(len(parts) > 2 and set(parts) <= {"0", "1"} for parts in lists):
        return True
    values = [part for parts in lists for part in parts]
    are_scores = any(len(set(parts)) < len(parts) or "." in "".join(parts) for parts in lists)
    return min(map(len, lists)) > 1 and (are_flags(values) or (are_scores and is_numeric(values)))


def _doubts(labels: Collection[str], separator: str | None) -> list[str]:
    """Point out labels that are probably mistakes. They may be meant, so they stay as they are."""
    notes = []
    spellings = defaultdict(list)
    for label in sorted(labels):
        spellings[fold(label).removesuffix(".0").rstrip(".。")].append(label)
    if twins := [label for group in spellings.values() if len(group) > 1 for label in group]:
        notes.append(f"labels that differ only in case, width or a full stop: {quoted(twins, 6)}")
    for mark in "" if separator else MARKS.strip():
        if joined := [label for label in sorted(labels) if all(label.partition(mark))][:1]:
            notes.append(f"{quoted(joined)} is one label (--label-separator '{mark}' splits it)")
    return notes
