"""Stream the rows of a MediaWiki SQL dump, as mysqldump and mariadb-dump write it."""

import re
from collections.abc import Iterator
from pathlib import Path

from glyphtf.corpus.decoding import opened
from glyphtf.errors import InputError

# Bytes, not text: sort keys are binary and seldom valid UTF-8.
VALUE = rb"(?:_binary )?'(?:[^'\\]++|\\.|'')*+'|[^,'()]++"
COLUMN = re.compile(rb"\s+`(\w+)` ")
INSERT = re.compile(rb"INSERT INTO `\w+` VALUES\s*")
ESCAPE = re.compile(rb"\\(.)|'(')", re.DOTALL)
ESCAPED = {b"0": b"\0", b"n": b"\n", b"r": b"\r", b"t": b"\t", b"Z": b"\x1a"}


def table_columns(path: Path) -> list[str]:
    """Name the table's columns. They differ between MediaWiki versions, and so does their order."""
    columns = []
    with opened(path) as file:
        for line in file:
            if INSERT.match(line):
                break
            if column := COLUMN.match(line):
                columns.append(column[1].decode())
    return columns


def table_rows(path: Path, *wanted: str) -> Iterator[tuple[bytes, ...]]:
    """Yield two or more named values of each row as SQL spells them; `unquote` reads a string."""
    columns = table_columns(path)
    if missing := [name for name in wanted if name not in columns]:
        raise InputError(
            f"{path} has no column {missing[0]}. Give that table's SQL dump (.sql or .sql.gz)."
        )
    values = [b"(?P<%s>%s)" % (name.encode(), VALUE) for name in columns]
    row = re.compile(rb"\(%s\)([,;])\s*" % b",".join(values), re.DOTALL)
    inside = False
    with opened(path) as file:
        for number, line in enumerate(file, 1):
            position = 0
            if statement := INSERT.match(line):
                inside, position = True, statement.end()
            # A statement is one long line or, from newer servers, a line for each row.
            while inside and position < len(line):
                match = row.match(line, position)
                if match is None:
                    raise InputError(f"{path}, line {number}: a broken row. Download it again.")
                yield match.group(*wanted)  # type: ignore[misc]
                inside, position = match[len(columns) + 1] == b",", match.end()
    if inside:
        raise InputError(f"{path} stops in the middle of its rows. Download it again.")


def unquote(value: bytes) -> str:
    inner = value.removeprefix(b"_binary ")[1:-1]
    plain = ESCAPE.sub(lambda match: match[2] or ESCAPED.get(match[1], match[1]), inner)
    return plain.decode(errors="replace")
