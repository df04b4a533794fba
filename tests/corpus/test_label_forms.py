import json

import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from glyphtf.errors import InputError

NAMES = ["价格", "物流", "质量"]


def table(cells):
    return pd.DataFrame({"text": [f"文{n}" for n in range(len(cells))], "label": cells})


def as_csv(cells):
    return table(cells).to_csv(index=False)


def flags(row):
    return [int(name in row) for name in NAMES]


SPELLINGS = {
    **{f"joined by {mark!r}": mark.join for mark in [*",#;|、，/ ", ", "]},
    "Python": repr,
    "tuple": lambda row: repr(tuple(row)),
    "NumPy": lambda row: repr(row).replace(",", ""),
    "JSON": json.dumps,
    "Label Studio": lambda row: json.dumps({"choices": row}) if row[1:] else row[0],
    "spaCy": lambda row: json.dumps({name: name in row for name in row + NAMES}),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
@settings(
    max_examples=5,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=HealthCheck,
)
@given(st.lists(st.lists(st.sampled_from(NAMES), min_size=1, unique=True), max_size=5))
def test_several_labels_however_they_are_spelled(read, spelling, rows):
    rows = [*rows, NAMES[:2], *([name] for name in NAMES)]
    assert read(as_csv(list(map(SPELLINGS[spelling], rows)))).labels == rows


@pytest.mark.parametrize(
    "spell", [list, str, lambda v: str(v).replace(",", "."), lambda v: ",".join(map(str, v))]
)
def test_vectors_are_named_by_position(read, spell):
    cells = list(map(spell, [[1, 0, 0], [0, 1, 1], [0, 0, 0]]))
    assert read(table(cells).to_json(orient="records"), "a.json").labels == [["0"], ["1", "2"], []]
    assert read(table(cells).to_parquet(), "a.parquet").labels == [["0"], ["1", "2"], []]


def test_lists_of_label_numbers_are_no_vectors(read):
    assert read(as_csv([[0], [0, 1], [1]])).labels == [["0"], ["0", "1"], ["1"]]
    assert read(as_csv([[0, 2], [0, 1]])).labels == [["0", "2"], ["0", "1"]]


@pytest.mark.parametrize("odd", [[0, 1], [0.3, 0.7, 0], [-1, 0, 0], ["n/a", 0, 0], [1]])
def test_a_faulty_vector_is_named(read, odd):
    with pytest.raises(InputError, match="line 3: expected 3 flags"):
        read(as_csv([[1, 0, 0], odd]))


def test_one_label_a_text_is_not_several(read):
    assert read(table([["a"], ["b"]]).to_json(orient="records"), "a.json").labels == ["a", "b"]
    assert read(as_csv([[0, 1], [1, 0]])).labels == ["1", "0"]
    assert read("text,好,坏\n一,1,0\n二,0,1\n").labels == ["好", "坏"]


def test_an_empty_list_among_single_labels_needs_a_choice(read):
    content = as_csv([["a"], [], ["b"]])
    with pytest.raises(InputError, match=r"line 3: no label.*--label-separator ','"):
        read(content)
    assert read(content, label_separator=",").labels == [["a"], [], ["b"]]


def test_a_given_separator(read):
    corpus = read("label\ttext\na+ b\t一\nb+b\t二\n\t三\n", label_separator="+")
    assert corpus.labels == [["a", "b"], ["b"], []]
    assert corpus.label_counts() == {"b": 2, "a": 1}
    assert read("__label__a __label__b 一\n\n__label__b 二\n").labels == [["a", "b"], ["b"]]


def test_marks_inside_labels_stay(read):
    labels = ["C#", "C", "[广告]", "体育#足球", "Arts, Culture", "very good", "good"]
    corpus = read(as_csv(labels))
    assert corpus.labels == labels
    assert "'体育#足球' is one label (--label-separator '#'" in corpus.description


def test_levels_of_a_hierarchy(read):
    corpus = read("这个一\t商品,商品##质量\n这个二\t服务,服务##售后\n这个三\t商品,商品##质量\n")
    assert corpus.labels[:2] == [["商品", "商品##质量"], ["服务", "服务##售后"]]


@pytest.mark.parametrize(("on", "off"), [("1", "0"), ("TRUE", "FALSE"), ("○", ""), ("1.0", "0.0")])
def test_a_column_for_each_label(read, on, off):
    rows = [NAMES[:1], NAMES[1:], []]
    cells = [",".join(on if flag else off for flag in flags(row)) for row in rows]
    lines = [f"{n},文{n},{row}" for n, row in enumerate(cells)]
    assert read("\n".join([f"id,comment_text,{','.join(NAMES)}", *lines])).labels == rows


def test_flags_beside_another_column_need_a_choice(read):
    content = "text,site,好,坏\n一,x,1,1\n二,x,0,1\n"
    with pytest.raises(InputError, match=r"--label-column.*repeat"):
        read(content)
    assert read(content, label_column=["好", "坏"]).labels == [["好", "坏"], ["坏"]]


def test_label_studio(read):
    def annotation(*choices, **fields):
        value = {"choices": choices}
        return {"result": [{"type": "choices", "from_name": "mood", "value": value}], **fields}

    annotations = [
        [annotation("a")],
        [],
        [annotation("b", ground_truth=True), annotation("a")],
        [annotation("b"), annotation("a"), annotation(was_cancelled=True)],
    ]
    tasks = [{"data": {"text": f"文{n}"}, "annotations": a} for n, a in enumerate(annotations)]
    corpus = read(json.dumps(tasks), "a.json")
    assert (corpus.texts, corpus.labels) == (["文0", "文2", "文3"], ["a", "b", "a"])
    assert "skipped for having no choice: 1" in corpus.description
    tasks[0]["data"]["label"] = "imported"
    assert read(json.dumps(tasks), "a.json").labels == ["a", "b", "a"]
    content = "annotator,id,lead_time,mood,text\n1,1,2.5,a,一\n1,2,2.5,b,二\n1,3,2.5,a,三\n"
    assert read(content).labels == ["a", "b", "a"]
