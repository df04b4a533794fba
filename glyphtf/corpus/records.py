"""Formats that name their own fields: JSON, JSON Lines, Parquet and fastText."""

import json
import re
from pathlib import Path
from typing import Any

from glyphtf.corpus.decoding import check_size
from glyphtf.corpus.grid import Grid, numbered
from glyphtf.errors import InputError

JSON_START = re.compile(r'\s*(\{\s*"|\[\s*(\{\s*"|\[\s*["\d]))')
NOT_SPACE = re.compile(r"\S")
MAX_KEYS = 1000
FASTTEXT_LABEL = re.compile(r"__label__(?<!\S__label__)(\S+)")
# A comma glued to the label makes the line a CSV row.
FASTTEXT_START = re.compile(r"\s*+(?:[^\n]*[ \t])??__label__[^\s,]++(?!,)")


def read_fasttext(text: str, path: Path) -> Grid:
    rows: dict[int, Any] = {}
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            parts = FASTTEXT_LABEL.split(line)
            labels = parts[1] if len(parts) == 3 else parts[1::2] or None
            rows[number] = labels, "".join(parts[::2]).strip(" \t")
    return Grid(path, "fastText", "line", rows, ["label", "text"])


def read_parquet(data: bytes, path: Path) -> Grid:
    import pyarrow
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(pyarrow.BufferReader(data))
        names, size = file.schema_arrow.names, 0
        rows: list[Any] = []
        for batch in file.iter_batches(4096):  # in small steps, since little may unpack to much
            check_size(path, size := size + batch.nbytes)
            rows += zip(*(column.to_pylist() for column in batch.columns), strict=True)
    except (pyarrow.ArrowException, OSError, UnicodeError, OverflowError) as error:
        raise InputError(f"{path} is not a readable Parquet file. Export it again.") from error
    return Grid(path, "Parquet", "record", dict(enumerate(rows, 1)), names)


def is_json(text: str, path: Path) -> bool:
    suffixes = {suffix.lower() for suffix in path.suffixes[-2:]}
    if suffixes & {".csv", ".tsv"}:
        return False
    return bool(suffixes & {".json", ".jsonl", ".ndjson"} or JSON_START.match(text))


def read_json(text: str, path: Path, labelled: bool) -> Grid:
    values = _values(text, path)
    form, records = ("JSON", _records(values[0])) if len(values) == 1 else ("JSON Lines", values)
    grid = Grid(path, form, "record", {})
    kind = dict if records and isinstance(records[0], dict) else list
    example = '{"text": "…", "label": "…"}'
    for number, record in enumerate(records, 1):
        if not isinstance(record, kind):
            raise grid.error(number, f"expected an object. Write every example as {example}.")
    if kind is list:
        grid.rows = numbered(records)
        return grid
    if all(isinstance(record.get("data"), dict) for record in records):
        records = _label_studio(grid, records, labelled)
    grid.names = list({key: None for record in records for key in record})
    if len(grid.names) > MAX_KEYS:
        raise InputError(f"{path} has {len(grid.names):,} keys. Write every example as {example}.")
    grid.rows = numbered(map(record.get, grid.names) for record in records)
    return grid


def _values(text: str, path: Path) -> list[Any]:
    """Parse one JSON value after another, however they are spread over lines."""
    parse = json.JSONDecoder(strict=False).raw_decode
    values, end = [], 0
    try:
        while start := NOT_SPACE.search(text, end):
            value, end = parse(text, start.start())
            values.append(value)
    except json.JSONDecodeError as error:
        raise InputError(
            f"{path}, line {error.lineno}, column {error.colno}: not valid JSON ({error.msg}). "
            "Mend it there or just before."
        ) from error
    except (RecursionError, ValueError) as error:
        raise InputError(f"{path} is not usable JSON ({error}). Export it again.") from error
    return values


def _records(value: Any) -> list[Any]:
    """Find the examples in a whole-file value: a list, a wrapped list, or pandas' layouts."""
    if not isinstance(value, dict):
        return value if isinstance(value, list) else [value]
    parts = list(value.values())
    tables = [part for part in parts if isinstance(part, list) and part and type(part[0]) is dict]
    if len(tables) == 1 and not isinstance(value.get("data"), dict):
        return tables[0]
    if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):
        return [value["columns"], *value["data"]]
    if all(isinstance(part, list) and len(part) == len(parts[0]) for part in parts):
        return [dict(zip(value, row, strict=True)) for row in zip(*parts, strict=True)]
    if all(isinstance(part, dict) for part in parts):
        keys = {key: None for part in parts for key in part}
        are_columns = all(map(str.isdecimal, keys))
        return [{n: value[n].get(key) for n in value} for key in keys] if are_columns else parts
    return [value]


def _label_studio(grid: Grid, tasks: list[Any], labelled: bool) -> list[dict[str, Any]]:
    """Give each task's data, and the choices of its ground truth or else its last annotation."""
    grid.form = f"Label Studio {grid.form}"
    records = []
    questions: set[str] = set()
    for number, task in enumerate(tasks, 1):
        try:
            done = [one for one in task.get("annotations", []) if not one.get("was_cancelled")]
            final = [one for one in done if one.get("ground_truth")] or done
            results = final[-1]["result"] if final else []
            answers = {r["from_name"]: r["value"] for r in results if r["type"] == "choices"}
        except (AttributeError, KeyError, TypeError) as error:
            raise grid.error(number, "not a task of Label Studio. Export it again.") from error
        if answers or not labelled or "annotations" not in task:
            records.append({"id": task.get("id"), **task["data"], **answers})
            questions.update(answers)
    if labelled and len(questions) == 1:  # Its answer beats any label that came with the data.
        question = questions.pop()
        records = [record | {"label": record.get(question)} for record in records]
    if skipped := len(tasks) - len(records):
        grid.notes.append(f"tasks skipped for having no choice: {skipped:,}")
    return records
