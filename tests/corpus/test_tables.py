import csv
import json

import openpyxl
import pandas as pd
import pytest

from glyphtf.cli.tables import add_predictions, read_table, write_table
from glyphtf.errors import InputError

FORMULAS = ["=1+1", "+A1", "-A1", "@SUM(A1)", " =1", "\t=1", "＝1"]


def table(tmp_path, content, name="a.csv", **options):
    (tmp_path / name).write_bytes(content.encode())
    return read_table(tmp_path / name, **options)


def test_every_row_and_column_is_kept(tmp_path):
    frame, texts = table(tmp_path, "調査\n\nid;声;id\n007;好;NA\n;;\n\n009;;x\n", text_column="声")
    assert texts == ["好", "", ""]
    assert frame.to_dict("list") == {"id": ["007", "", "009"], "声": texts, "id_2": ["NA", "", "x"]}


def test_one_column(tmp_path):
    assert table(tmp_path, '声\n"一,二"\n三\n', text_column="声")[1] == ["一,二", "三"]
    assert table(tmp_path, "声\n一,二\n三,四\n", text_column="声")[1] == ["一,二", "三,四"]
    assert table(tmp_path, "一\n二\n", text_column=1)[1] == ["一", "二"]


GENRES = "".join(f"稿{n},{genre}\n" for n, genre in enumerate([*"甲乙甲乙", "评论", *"甲乙甲乙甲"]))
ARTICLES = [f"稿{n}" for n in range(10)]


def test_a_cell_that_is_a_usual_name_is_no_header(tmp_path):
    with pytest.raises(InputError, match=r"line 1.*--text-column: by name"):
        table(tmp_path, "稿件,体裁\n" + GENRES)
    assert table(tmp_path, "稿件,体裁\n" + GENRES, text_column="稿件")[1] == ARTICLES
    assert table(tmp_path, GENRES)[1] == ARTICLES
    assert table(tmp_path, "一,\n二,标题\n" + GENRES, text_column=1)[1] == ["一", "二", *ARTICLES]
    assert table(tmp_path, "一\n\n评论\n三\n")[1] == ["一", "", "评论", "三"]


def test_totals_and_repeated_headers_keep_their_rows(tmp_path):
    texts = table(tmp_path, "id,text\n1,一\nid,text\n2,二\nTotal,2\n")[1]
    assert texts == ["一", "text", "二", "2"]


def test_lines_with_commas(tmp_path):
    lines = ["一,二", "三,四,五", "六,七"]
    with pytest.raises(InputError, match="--separator none"):
        table(tmp_path, "\n".join(lines), "a.txt")
    assert table(tmp_path, "\n".join(lines), "a.txt", separator="none")[1] == lines


def test_parquet_types_can_be_written(tmp_path):
    when = pd.Timestamp("2024-01-02", tz="UTC")
    frame = pd.DataFrame({"text": ["好"], "when": [when], "raw": [b"\0"], "gap": [float("nan")]})
    frame.to_parquet(tmp_path / "a.parquet")
    for name in "a.xlsx", "a.jsonl", "a.csv":
        write_table(read_table(tmp_path / "a.parquet")[0], tmp_path / name)
        assert read_table(tmp_path / name)[0]["when"].tolist() == [str(when)]


def test_a_missing_column_or_a_ragged_row_is_named(tmp_path):
    with pytest.raises(InputError, match="no column 'body'; its columns are 'id', '声'"):
        table(tmp_path, "id,声\n1,好\n2,坏\n", text_column="body")
    with pytest.raises(InputError, match="line 3: ragged"):
        table(tmp_path, "id,声\n1,好\n2,坏,了\n", text_column="声")


def test_predictions_never_overwrite_a_column():
    frame = pd.DataFrame({"Label": ["a"], "predicted_label": ["b"]})
    assert add_predictions(frame, ["c"], [0.5]).to_dict("records") == [
        {"Label": "a", "predicted_label": "b", "predicted_label_2": "c", "score": 0.5}
    ]


def test_json_keeps_its_types(tmp_path):
    record = {"id": 7, "text": "好\ud83d", "tags": {"a": [1]}, "note": None}
    frame, _ = table(tmp_path, json.dumps([record]), "a.json", text_column="text")
    frame = add_predictions(frame, [["a", "b"]], [[0.5, 0.25]])
    write_table(frame, tmp_path / "b.json")
    written = json.loads((tmp_path / "b.json").read_bytes())
    assert written == [{**record, "label": ["a", "b"], "score": [0.5, 0.25]}]
    write_table(frame, tmp_path / "b.csv")
    assert read_table(tmp_path / "b.csv")[0]["label"].tolist() == ["a,b"]


@pytest.mark.parametrize(("name", "delimiter"), [("a.csv", ","), ("a.TSV", "\t")])
def test_no_delimited_cell_is_a_formula(tmp_path, name, delimiter):
    write_table(pd.DataFrame({"=head": [*FORMULAS, "-1.5", "好"]}), tmp_path / name)
    assert (tmp_path / name).read_bytes().startswith(b"\xef\xbb\xbf")
    with (tmp_path / name).open(encoding="utf-8-sig", newline="") as file:
        cells = [cell for (cell,) in csv.reader(file, delimiter=delimiter)]
    assert cells == [f"'{cell}" for cell in ["=head", *FORMULAS]] + ["-1.5", "好"]


def test_no_workbook_cell_is_a_formula(tmp_path):
    cells = [*FORMULAS, "#N/A", "007"]
    write_table(pd.DataFrame({"=head": cells, "score": 0.5}), tmp_path / "a.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "a.xlsx").active
    assert [(c.value, c.data_type) for c in sheet["A"]] == [(c, "s") for c in ["=head", *cells]]
    assert sheet["B2"].value == 0.5


def test_a_failed_write_leaves_the_old_file(tmp_path):
    (tmp_path / "a.xlsx").write_bytes(b"old")
    with pytest.raises(InputError, match="Row 2 does not fit"):
        write_table(pd.DataFrame({"text": ["長" * 40_000]}), tmp_path / "a.xlsx")
    with pytest.raises(InputError, match=r"End it in \.csv"):
        write_table(pd.DataFrame({"text": ["好"]}), tmp_path / "a.doc")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]
