import re
import zipfile

import openpyxl
import pandas as pd
import pytest

from glyphtf.corpus import read_corpus
from glyphtf.errors import InputError

DATA = [["text", "label"], ["一", "a"], ["二", "b"], ["三", "a"]]


def pairs(corpus):
    return list(zip(corpus.labels, corpus.texts, strict=True))


def workbook(path, hidden=(), **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title in hidden else "visible"
        for row in rows:
            sheet.append(row)
    book.save(path / "a.xlsx")
    return path / "a.xlsx"


def test_hidden_sheets_are_read_only_when_named(tmp_path):
    path = workbook(tmp_path, hidden=["old"], old=DATA + DATA[1:], new=DATA)
    assert len(read_corpus(path)) == 3
    assert len(read_corpus(path, sheet="old")) == 6
    with pytest.raises(InputError, match="--sheet must be one of 'old', 'new'"):
        read_corpus(path, sheet="newer")


@pytest.mark.parametrize(("header", "labels"), [(DATA[0], 9), (["review", "mood"], 2)])
def test_a_legend_is_not_the_data(tmp_path, header, labels):
    legend = [["类别", "内容"], *([f"L{n}", f"说明{n}"] for n in range(labels))]
    corpus = read_corpus(workbook(tmp_path, legend=legend, data=[header, *DATA[1:]]))
    assert corpus.texts == ["一", "二", "三"]


def test_formulas_without_results_are_empty(tmp_path):
    path = workbook(tmp_path, data=[*DATA, ["=_= 无语", "b"], ['=IF(D6="","",D6)', "=E6"]])
    assert read_corpus(path).texts == ["一", "二", "三", "=_= 无语"]


def test_a_failed_lookup_is_no_label(tmp_path):
    with pytest.raises(InputError, match="row 5: no label"):
        read_corpus(workbook(tmp_path, data=[*DATA, ["四", "#N/A"]]))


def test_a_workbook_with_a_cover_sheet_a_title_numbers_and_formulas(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["About this survey"])
    sheet = book.create_sheet("回答")
    for row in [["調査"], [], ["text", "label"], ["一\n二", 1.0], [], [7, 2], ["=好", "1"]]:
        sheet.append([None, *row])
    book.save(tmp_path / "a.xlsx")
    corpus = read_corpus(tmp_path / "a.xlsx")
    assert pairs(corpus) == [("1", "一\n二"), ("2", "7"), ("1", "=好")]
    assert "sheet '回答'" in corpus.description
    assert "not read: 'Sheet'" in corpus.description


def test_a_formula_is_read_as_its_result(tmp_path):
    pd.DataFrame({"text": ["好"], "label": ["=1+1"]}).to_excel(tmp_path / "a.xlsx", index=False)
    with (
        zipfile.ZipFile(tmp_path / "a.xlsx") as old,
        zipfile.ZipFile(tmp_path / "b.xlsx", "w") as new,
    ):
        for name in old.namelist():
            data = old.read(name).replace(b"<v />", b"<v></v>").replace(b"<v/>", b"<v></v>")
            new.writestr(name, data.replace(b"<v></v>", b"<v>2</v>"))
    assert read_corpus(tmp_path / "b.xlsx").labels == ["2"]


def test_references_filled_down_past_the_data(tmp_path):
    path = workbook(tmp_path, data=[*DATA, ["=D5", "=E5"]])
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(tmp_path / "b.xlsx", "w") as new:
        for name in old.namelist():
            new.writestr(name, re.sub(rb"<v ?/>|<v></v>", b"<v>0</v>", old.read(name)))
    assert read_corpus(tmp_path / "b.xlsx").texts == ["一", "二", "三"]
