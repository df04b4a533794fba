"""Files to bytes, and bytes to text whose lines end in LF."""

import codecs
import gzip
import io
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

from glyphtf.errors import InputError
from glyphtf.limits import MAX_FILE_BYTES

# Without single-byte encodings, which decode anything, a damaged file is an error and not mojibake.
ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("gb18030", "big5hkscs", "cp932", "euc_jis_2004", "cp949"),
)
SAMPLE_BYTES = 200_000  # what chardet looks at
WORKBOOK, PARQUET = b"PK\x03\x04", b"PAR1\x15"
OTHER_FORMATS = {
    (b"\xd0\xcf\x11\xe0",): "an .xls or password-protected workbook. Save it as a plain .xlsx",
    (b"BZh91AY&SY", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd"): "compressed, but not by gzip. Unpack it",
    (b"%PDF-",): "a PDF document. Save its table as CSV",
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
        size = MAX_FILE_BYTES + 1
        if path.is_file():  # Measured first, so that a refusal needs no memory. A pipe cannot be.
            size = file.seek(size) if isinstance(file, gzip.GzipFile) else path.stat().st_size
            check_size(path, size)
            file.seek(0)
        data = file.read(size)
    check_size(path, len(data))
    return data


def detect_encoding(data: bytes) -> str:
    # chardet takes a tenth of a second to start, which most files can be spared.
    if b"\0" not in data[:SAMPLE_BYTES] and fits(data[:SAMPLE_BYTES], "utf-8"):
        return "utf-8"
    import chardet

    found = chardet.detect(
        data, include_encodings=ENCODINGS, no_match_encoding=None, compat_names=False
    )["encoding"]
    # chardet has one name for the Big5 family. Taiwan's CP950 differs in signs such as ～ and €.
    return "cp950" if found == "big5hkscs" and fits(data, "cp950") else found or "utf-8"


def fits(data: bytes, encoding: str) -> bool:
    try:
        codecs.getincrementaldecoder(encoding)().decode(data, final=len(data) < SAMPLE_BYTES)
    except UnicodeDecodeError:
        return False
    return True


def decode(
    chunks: Iterable[bytes], encoding: str, name: object, errors: str = "strict"
) -> Iterator[str]:
    """Yield text with LF line ends and no byte-order marks, of which joined files have several.

    A lone CR ends a line only where that is the rule, as on old Macs. Elsewhere it is text.
    """
    try:
        "a".encode(encoding)
    except (LookupError, UnicodeError) as error:
        raise InputError(f"Unknown encoding {encoding!r}. Try {', '.join(ENCODINGS)}.") from error
    decoder = codecs.getincrementaldecoder(encoding)(errors)
    line, held, is_mac, fault = 1, "", None, None
    for chunk in chain(chunks, [b""]):
        try:
            text = held + decoder.decode(chunk, final=not chunk)
        except UnicodeError as error:  # What precedes the bad byte comes before the error.
            good = getattr(error, "object", b"")[: getattr(error, "start", 0)]
            text, fault = held + good.decode(encoding, "replace"), error
        if is_mac is None and ("\r" in text or "\n" in text):
            is_mac = "\r" in text and text.count("\r") > 2 * text.count("\n")
        if "\r" in text:
            complete = text.rstrip("\r") if chunk else text  # The next chunk may start with LF.
            held = text[len(complete) :]
            # Python's csv module, used carelessly on Windows, ends lines in CR CR LF.
            text = complete.replace("\r\r\n", "\n").replace("\r\n", "\n")
            text = text.replace("\r", "\n") if is_mac or not chunk else text
        if text:
            yield text.replace("\ufeff", "")
        line += text.count("\n")
        if fault:
            raise InputError(
                f"{name}, line {line}: the bytes are not valid {encoding}. Name the right encoding "
                "with --encoding (gb18030, cp950, big5hkscs, cp932, euc-jp, cp949), or mend them."
            ) from fault
