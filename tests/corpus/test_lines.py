import gzip
import io
import os
import random
import subprocess
import sys

import pytest

from glyphtf.corpus import read_lines
from glyphtf.corpus.lines import BATCH_LINES, CHUNK_BYTES
from glyphtf.errors import InputError
from glyphtf.limits import MAX_TEXT_BYTES


def lines_of(source, encoding=None):
    return [line for batch in read_lines(source, encoding) for line in batch]


@pytest.mark.parametrize("content", ["好\n", "好\r\n", "好\r", "好", "\ufeff好\n"])
def test_one_text_however_it_ends(tmp_path, content):
    (tmp_path / "a.txt").write_bytes(content.encode())
    assert lines_of(tmp_path / "a.txt") == lines_of(io.BytesIO(content.encode())) == ["好"]


def test_only_a_line_feed_ends_a_line(tmp_path):
    lines = ["一\u2028二", "", "三\x85四\x0c", "五\r六", "\0", ""]
    (tmp_path / "a.txt").write_bytes("".join(f"{line}\n" for line in lines).encode())
    assert lines_of(tmp_path / "a.txt") == lines
    assert lines_of(io.BytesIO()) == []


@pytest.mark.parametrize("encoding", ["cp932", "utf-16", "utf-8"])
@pytest.mark.parametrize("ending", ["\r\n", "\r"])
def test_a_long_gzipped_file_comes_in_batches(tmp_path, encoding, ending):
    lines = [f"今朝の天気予報は晴れです、その{number}" for number in range(40_000)]
    (tmp_path / "a.gz").write_bytes(gzip.compress(ending.join(lines).encode(encoding), 1))
    batches = list(read_lines(tmp_path / "a.gz"))
    assert [line for batch in batches for line in batch] == lines
    assert max(map(len, batches)) == BATCH_LINES


def test_gzip_does_not_shrink_the_batches(tmp_path):
    content = random.Random(0).randbytes(2 * CHUNK_BYTES).hex("\n", 1000).encode()
    (tmp_path / "a.txt").write_bytes(content)
    (tmp_path / "a.gz").write_bytes(gzip.compress(content, 1))
    assert list(read_lines(tmp_path / "a.gz")) == list(read_lines(tmp_path / "a.txt"))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can widen a pipe")
def test_a_fast_pipe_gives_large_batches():
    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    with open(reader, "rb") as source, open(writer, "wb", buffering=0) as sink:
        batches = read_lines(source)
        sink.write(b"first\n")
        next(batches)
        sink.write((b"a" * 999 + b"\n") * 500)
        assert len(next(batches)) == 500


def test_a_pipe_is_answered_line_by_line():
    reader, writer = os.pipe()
    with open(reader, "rb") as source, open(writer, "wb", buffering=0) as sink:
        batches = read_lines(source)
        for line in ("一", "", "二"):
            sink.write(f"{line}\n".encode())
            assert next(batches) == [line]


def test_lines_before_a_bad_byte_are_answered():
    batches = read_lines(io.BytesIO("一\n二\n".encode() + "三\n".encode("gbk")))
    assert next(batches) == ["一", "二"]
    with pytest.raises(InputError, match=r"line 3.*--encoding"):
        next(batches)


def test_the_line_limit():
    assert lines_of(io.BytesIO(b"a" * MAX_TEXT_BYTES + b"\r\n")) == ["a" * MAX_TEXT_BYTES]
    stream = io.BytesIO(b"ok\n" + b"a" * 2 * MAX_TEXT_BYTES)
    with pytest.raises(InputError, match="line 2: longer than 16,000,000 bytes"):
        lines_of(stream)
    assert stream.tell() <= MAX_TEXT_BYTES + CHUNK_BYTES


@pytest.mark.parametrize(("name", "message"), [("absent", "Cannot read"), ("a.xlsx", "--output")])
def test_files_that_are_not_lines(tmp_path, name, message):
    (tmp_path / "a.xlsx").write_bytes(b"PK\x03\x04")
    with pytest.raises(InputError, match=message):
        lines_of(tmp_path / name)


def test_lines_need_no_heavy_library(write):
    script = (
        "import sys; from glyphtf.corpus import read_lines; list(read_lines(sys.argv[1]));"
        "print(*{'chardet', 'openpyxl', 'pandas', 'pyarrow', 'tensorflow'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, write("好\n")]).strip() == b""
