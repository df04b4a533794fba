"""Any corpus, written in a supported form, reads back the same."""

import csv
import gzip
import io
import json
import tempfile
from contextlib import suppress
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from glyphtf.cli.tables import read_table, write_table
from glyphtf.corpus import read_corpus, read_lines
from glyphtf.errors import InputError

quick = settings(max_examples=60, derandomize=True, deadline=None, database=None)
AWKWARD = "好語한𠮷a07 \u3000\"',;|\\=[{#\u2028\x85\0"
LABELS = st.sampled_from(["体育", "정치", "NA", "007", "7", "-1"])


def corpora(alphabet):
    rows = st.lists(st.tuples(LABELS, st.text(alphabet, max_size=8)), min_size=1, max_size=12)
    return rows.filter(lambda rows: any(text for _, text in rows))


def read_back(data, name, **options):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / name
        path.write_bytes(data)
        corpus = read_corpus(path, **options)
    return list(zip(corpus.labels, corpus.texts, strict=True))


@quick
@given(
    corpora(AWKWARD + "\t\n"),
    st.sampled_from(",;|\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from([1, -1]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.sampled_from([bytes, gzip.compress]),
)
def test_quoted_tables(rows, delimiter, quoting, ending, order, encoding, pack):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, quoting=quoting, lineterminator=ending)
    writer.writerows(row[::order] for row in [("label", "text"), *rows])
    assert read_back(pack(text.getvalue().encode(encoding)), "a.csv") == rows


@quick
@given(corpora(AWKWARD), st.booleans(), st.sampled_from([1, -1]), st.sampled_from(["\n", "\r"]))
def test_unquoted_tab_separated(rows, header, order, ending):
    rows = [*rows, ("7", '5"')]  # One quote mark that no CSV writer would leave bare.
    rows = [(label, f"{text}第{i}行") for i, (label, text) in enumerate(rows * 2)]
    lines = ["\t".join(row[::order]) + ending for row in [("label", "text")] * header + rows]
    assert read_back("".join(lines).encode(), "a.tsv") == rows


@quick
@given(corpora(AWKWARD + "\t\n\r"), st.booleans(), st.booleans())
def test_json(rows, lines, escaped):
    records = [json.dumps({"label": a, "text": b}, ensure_ascii=escaped) for a, b in rows]
    text = "\n".join(records) if lines else f"[{','.join(records)}]"
    assert read_back(text.encode(), "a.json") == rows


@quick
@given(corpora(AWKWARD))
def test_fasttext(rows):
    text = "".join(f"__label__{label} {text}\n" for label, text in rows)
    rows = [(label, text.strip(" ")) for label, text in rows]
    if any(text for _, text in rows):
        assert read_back(text.encode(), "a.txt") == rows


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx", ".json", ".jsonl"])
@settings(quick, max_examples=20)
@given(corpora(AWKWARD.replace("=", "") + "\n"))
def test_written_tables(suffix, rows):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / f"a{suffix}"
        write_table(pd.DataFrame(rows, columns=["label", "text"]), path)
        frame, texts = read_table(path)
    assert list(zip(frame["label"], texts, strict=True)) == rows


class Trickle(io.BytesIO):
    def read1(self, size):
        return super().read1(min(size, self.step))


@quick
@given(
    st.lists(st.text(AWKWARD + "\t", max_size=5), max_size=8),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from(["utf-8", "utf-16", "gb18030"]),
    st.integers(1, 9),
)
def test_lines_however_the_bytes_arrive(lines, ending, encoding, step):
    stream = Trickle("".join(line + ending for line in lines).encode(encoding))
    stream.step = step
    assert [line for batch in read_lines(stream, encoding) for line in batch] == lines


@settings(quick, max_examples=300)
@given(
    st.lists(
        st.sampled_from([*'好a1",;\t\n\n\r []{}:', "text", "label", "__label__"]), max_size=25
    ),
    st.sampled_from(["a.csv", "a.txt", "a.json"]),
)
def test_any_file_is_read_or_refused(pieces, name):
    with tempfile.TemporaryDirectory() as folder, suppress(InputError):
        (Path(folder) / name).write_text("".join(pieces), encoding="utf-8")
        frame, texts = read_table(Path(folder) / name)
        assert len(frame) == len(texts) > 0
    try:
        rows = read_back("".join(pieces).encode(), name)
    except InputError as error:
        assert name in str(error)
    else:
        assert all(label and isinstance(text, str) for label, text in rows)
