"""JSON and JSON Lines."""

import json
import re
from pathlib import Path
from typing import Any

from glyphtf.corpus.grid import Grid, arrange
from glyphtf.errors import InputError

JSON_START = re.compile(r'\s*(\{\s*"|\[\s*(\{\s*"|\[\s*["\d]))')
SPACE = re.compile(r"\s*")
MAX_KEYS = 1000


def is_json(text: str, path: Path) -> bool:
    suffixes = {suffix.lower() for suffix in path.suffixes[-2:]}
    if suffixes & {".csv", ".tsv"}:
        return False
    return bool(suffixes & {".json", ".jsonl", ".ndjson"} or JSON_START.match(text))


def read_json(text: str, path: Path) -> Grid:
    values = _values(text, path)
    form, records = ("JSON", _records(values[0])) if len(values) == 1 else ("JSON Lines", values)
    kind = dict if records and isinstance(records[0], dict) else list
    for number, record in enumerate(records, 1):
        if not isinstance(record, kind):
            raise InputError(
                f"{path}, record {number}: expected an object such as "
                '{"text": "…", "label": "…"}. Write every example in that form.'
            )
    if kind is list:
        width = max(map(len, records), default=0)
        return Grid(path, form, "record", arrange(records, min(max(width, 1), MAX_KEYS))[0])
    names = list({key: None for record in records for key in record})
    if not 0 < len(names) <= MAX_KEYS:
        raise InputError(
            f"{path}: its objects have {len(names):,} different keys. Write each example as "
            '{"text": "…", "label": "…"}.'
        )
    rows = (list(map(record.get, names)) for record in records)
    return Grid(path, form, "record", arrange(rows, len(names))[0], names=names)


def _values(text: str, path: Path) -> list[Any]:
    """Parse one JSON value after another, however they are spread over lines."""
    parse = json.JSONDecoder(strict=False).raw_decode
    text = text.strip(" \t").rstrip()
    values = []
    end = 0
    try:
        while end < len(text):
            value, end = parse(text, SPACE.match(text, end).end())  # type: ignore[union-attr]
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
    lists = [part for part in parts if isinstance(part, list)]
    tables = [part for part in lists if part and isinstance(part[0], dict)]
    if len(tables) == 1:
        return tables[0]
    if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):
        return [value["columns"], *value["data"]]
    if not tables and len(lists) == len(parts) and len(set(map(len, lists))) == 1:
        return [dict(zip(value, row, strict=True)) for row in zip(*lists, strict=True)]
    if parts and all(isinstance(part, dict) for part in parts):
        if all(key.isdecimal() for key in parts[0]):
            keys = {key: None for part in parts for key in part}
            return [{name: part.get(key) for name, part in value.items()} for key in keys]
        return parts
    return [value]
