"""Files to bytes, and bytes to text."""

import codecs
import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import chardet

from glyphtf.errors import InputError
from glyphtf.limits import MAX_FILE_BYTES

# Without single-byte encodings, which decode anything, a damaged file is an error and not mojibake.
ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("gb18030", "big5hkscs", "cp932", "euc_jis_2004", "cp949"),
)
BLOCK_BYTES = 200_000
_READ_BYTES = 1 << 20
_UNMEASURED_BYTES = 100 * _READ_BYTES
OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an .xls or password-protected workbook. Save it as a plain .xlsx",
    b"PAR1\x15": "a Parquet file. Convert it to CSV or JSON Lines",
    b"BZh91AY&SY": "compressed with bzip2. Unpack it, or compress it with gzip",
    b"\xfd7zXZ": "compressed with xz. Unpack it, or compress it with gzip",
    b"\x28\xb5\x2f\xfd": "compressed with zstd. Unpack it, or compress it with gzip",
    b"%PDF-": "a PDF document. Save its table as CSV",
}


@contextmanager
def opened(path: Path) -> Iterator[io.BufferedIOBase]:
    """Open a file for reading, through gzip if its first bytes say so."""
    try:
        with path.open("rb") as file:
            start = file.peek(16)
            for magic, advice in OTHER_FORMATS.items():
                if start.startswith(magic):
                    raise InputError(f"{path} is {advice}.")
            yield gzip.GzipFile(fileobj=file) if start.startswith(b"\x1f\x8b") else file
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"{path} is a damaged gzip file ({error}). Copy it again.") from error
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from error


def check_size(path: Path, size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(
            f"{path} holds more than {MAX_FILE_BYTES // 1_000_000} MB, the limit for one file. "
            "Split it into shards and give a quoted pattern such as 'shards/*.tsv.gz'."
        )


def read_bytes(path: Path) -> bytes:
    with opened(path) as file:
        check_size(path, path.stat().st_size)
        data = io.BytesIO()
        while chunk := file.read(_READ_BYTES):
            data.write(chunk)
            check_size(path, data.tell())
            if data.tell() == _UNMEASURED_BYTES and isinstance(file, gzip.GzipFile):
                _check_unpacked_size(path)
    return data.getvalue()


def _check_unpacked_size(path: Path) -> None:
    """Unpack without keeping anything, so that a refusal needs no more memory."""
    if path.is_file():  # a pipe can be read only once
        with gzip.open(path) as file:
            check_size(path, file.seek(MAX_FILE_BYTES + 1))


def detect_encoding(data: bytes) -> str | None:
    found = chardet.detect(
        data, include_encodings=ENCODINGS, no_match_encoding=None, compat_names=False
    )["encoding"]
    # chardet has one name for the Big5 family. Windows, where such files are made, writes CP950.
    return "cp950" if found == "big5hkscs" else found


def choose_encoding(data: bytes, given: str | None) -> str:
    """Return the user's encoding, checked, or else the one that `data` seems to be in."""
    if given is None:
        return detect_encoding(data) or "utf-8"
    try:
        "a".encode(given)
    except (LookupError, UnicodeError) as error:
        raise InputError(
            f"Unknown encoding {given!r}. Usual ones are utf-8, utf-16, gb18030, cp950, cp932, "
            "euc-jp and cp949."
        ) from error
    return given


def undecodable(name: object, encoding: str, line: int) -> InputError:
    return InputError(
        f"{name}, line {line}: the bytes are not valid {encoding}. Name the right encoding with "
        "--encoding (such as gb18030, cp950, cp932, euc-jp or cp949), or mend that line."
    )


@contextmanager
def naming_bad_line(data: bytes, encoding: str, path: Path) -> Iterator[None]:
    """Turn a failure to decode any part of `data` into an error that says where."""
    try:
        yield
    except UnicodeDecodeError:
        try:
            data.decode(encoding)
        except UnicodeDecodeError as error:
            line = error.object[: error.start].decode(encoding, "replace").count("\n") + 1
            raise undecodable(path, encoding, line) from error
        raise


def to_utf8(data: bytes, encoding: str, errors: str = "strict") -> bytes:
    """Return UTF-8 with LF line ends and no byte-order marks (joined files have several).

    What is UTF-8 already is not checked: decoding it whole would add half to a large file's time.
    """
    if errors != "strict" or codecs.lookup(encoding).name not in ("utf-8", "utf-8-sig"):
        data = data.decode(encoding, errors).encode(errors="replace")
    data = data.replace(codecs.BOM_UTF8, b"")
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n")
    if b"\r" in data:
        # Again, because Python's csv module, used carelessly on Windows, ends lines in CR CR LF.
        data = data.replace(b"\r\n", b"\n")
        if data.count(b"\r") > data.count(b"\n"):
            data = data.replace(b"\r", b"\n")
    return data


def blocks(data: bytes) -> Iterator[str]:
    """Decode UTF-8 in pieces of whole lines, small enough for the processor's cache."""
    start = 0
    while start < len(data):
        stop = data.find(b"\n", start + BLOCK_BYTES) + 1 or len(data)
        yield data[start:stop].decode()
        start = stop
