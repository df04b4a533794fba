"""One text per line, as it arrives."""

import codecs
import fcntl
import io
import os
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from glyphtf.corpus.decoding import choose_encoding, opened, undecodable
from glyphtf.corpus.excel import is_workbook
from glyphtf.errors import InputError
from glyphtf.limits import MAX_TEXT_BYTES

BATCH_LINES = 8192
CHUNK_BYTES = 2_000_000
_PIPE_BYTES = 1 << 20  # the most that Linux grants by default
BYTE_ORDER_MARK = "\ufeff"


def read_lines(
    source: str | os.PathLike[str] | BinaryIO | io.BufferedIOBase, encoding: str | None = None
) -> Iterator[list[str]]:
    """Yield every line, blank ones too, in batches of what can be had without waiting.

    Lines end at LF or CRLF, or at CR where there is no LF. A file may be gzipped, and its encoding
    is detected. A stream is UTF-8 unless `encoding` is given: one line is too little to go by.
    """
    if not isinstance(source, str | os.PathLike):
        name = getattr(source, "name", "the input")
        yield from _batches(_arrivals(source), choose_encoding(b"", encoding or "utf-8"), name)
        return
    path = Path(source)
    with opened(path) as file:
        if path.is_file():
            start = file.read(CHUNK_BYTES)
            if is_workbook(start):
                raise InputError(f"{path} is a workbook. Give --output, or --text-column.")
            encoding = choose_encoding(start, encoding)
            rest = iter(partial(file.read, CHUNK_BYTES), b"")
            yield from _batches(chain([start], rest), encoding, path)
        else:
            yield from read_lines(file, encoding)


def _arrivals(stream: BinaryIO | io.BufferedIOBase) -> Iterator[bytes]:
    # A batch is what the writer could queue during the last one, and a pipe holds only 64 kB.
    with suppress(AttributeError, OSError):  # not Linux, or not a pipe
        fcntl.fcntl(stream.fileno(), fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
    read = getattr(stream, "read1", stream.read)
    while chunk := read(CHUNK_BYTES):
        yield chunk


def _batches(chunks: Iterator[bytes], encoding: str, name: object) -> Iterator[list[str]]:
    done = 0
    pending: list[str] = []
    pending_bytes = 0
    ending = ""
    try:
        for text in _decoded(chunks, encoding):
            ending = ending or ("\n" if "\n" in text else "")
            if not ending and (text == "" or pending_bytes > CHUNK_BYTES):
                ending = "\r" if any("\r" in piece for piece in [*pending, text]) else ""
                if ending:
                    text, pending, pending_bytes = "".join([*pending, text]), [], 0
            *lines, rest = text.replace(BYTE_ORDER_MARK, "").split(ending or "\n")
            if lines:
                lines[0] = "".join([*pending, lines[0]])
                _check_length(len(lines[0].removesuffix("\r").encode()), name, done + 1)
                pending, pending_bytes = [], 0
            for start in range(0, len(lines), BATCH_LINES):
                batch = lines[start : start + BATCH_LINES]
                yield [line.removesuffix("\r").removeprefix("\n") for line in batch]
            done += len(lines)
            pending.append(rest)
            pending_bytes += len(rest.encode())
            _check_length(pending_bytes - rest.endswith("\r"), name, done + 1)
    except UnicodeError as error:
        raise undecodable(name, encoding, done + 1) from error
    if last := "".join(pending).removeprefix("\n"):
        yield [last.removesuffix("\r")]


def _decoded(chunks: Iterator[bytes], encoding: str) -> Iterator[str]:
    """Yield text, then "" at the end. All that precedes a bad byte comes before the error."""
    decoder = codecs.getincrementaldecoder(encoding)()
    for chunk in chunks:
        state = decoder.getstate()
        try:
            text = decoder.decode(chunk)
        except UnicodeDecodeError as error:
            decoder.setstate(state)
            good = len(chunk) - (len(error.object) - error.start)
            if text := decoder.decode(chunk[: max(good, 0)]):
                yield text
            raise
        if text:
            yield text
    if text := decoder.decode(b"", final=True):
        yield text
    yield ""


def _check_length(size: int, name: object, line: int) -> None:
    if size > MAX_TEXT_BYTES:
        raise InputError(
            f"{name}, line {line}: longer than {MAX_TEXT_BYTES:,} bytes, the limit for one text. "
            "Put each text on a line of its own."
        )
