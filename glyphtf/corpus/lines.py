"""One text per line, as it arrives."""

import fcntl
import io
import os
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from glyphtf.corpus.decoding import PARQUET, WORKBOOK, decode, detect_encoding, opened
from glyphtf.errors import InputError
from glyphtf.limits import MAX_TEXT_BYTES

BATCH_LINES = 8192
CHUNK_BYTES = 2_000_000
_PIPE_BYTES = 1 << 20  # the most that Linux grants by default


def read_lines(
    source: str | os.PathLike[str] | BinaryIO | io.BufferedIOBase, encoding: str | None = None
) -> Iterator[list[str]]:
    """Yield every line, blank ones too, in batches of what can be had without waiting.

    A file may be gzipped, and its encoding is detected. A stream is UTF-8 unless `encoding` is
    given: one line is too little to go by.
    """
    if not isinstance(source, str | os.PathLike):
        # A batch is what the writer could queue during the last one, and a pipe holds only 64 kB.
        with suppress(AttributeError, OSError):  # not Linux, or not a pipe
            fcntl.fcntl(source.fileno(), fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
        arrivals = iter(partial(getattr(source, "read1", source.read), CHUNK_BYTES), b"")
        yield from _batches(arrivals, encoding, getattr(source, "name", "the input"))
        return
    with opened(Path(source)) as file:
        if not os.path.isfile(source):
            yield from read_lines(file, encoding)
            return
        start = file.read(CHUNK_BYTES)
        if start.startswith((WORKBOOK, PARQUET)):
            raise InputError(f"{source} is a table, not lines. Give --output, or --text-column.")
        chunks = chain([start], iter(partial(file.read, CHUNK_BYTES), b""))
        yield from _batches(chunks, encoding or detect_encoding(start), source)


def _batches(chunks: Iterator[bytes], encoding: str | None, name: object) -> Iterator[list[str]]:
    done, rest = 0, ""
    for text in decode(chunks, encoding or "utf-8", name):
        lines = (rest + text).split("\n")
        if len(lines[0].encode()) > MAX_TEXT_BYTES:  # The others fit in one chunk.
            raise InputError(
                f"{name}, line {done + 1}: longer than {MAX_TEXT_BYTES:,} bytes, the limit for one "
                "text. Put each text on a line of its own."
            )
        rest = lines.pop()
        for start in range(0, len(lines), BATCH_LINES):
            yield lines[start : start + BATCH_LINES]
        done += len(lines)
    if rest:
        yield [rest]
