import gzip
import json

import pandas as pd
import pytest

from glyphtf.corpus import decoding, demo_corpus, read_corpus, read_pairs
from glyphtf.errors import InputError

TEXTS = [f"{word}{number}番の話" for number in range(8) for word in ("野球", "選挙", "株価")]
LABELS = ["体育", "政治", "経済"] * 8
ROWS = list(zip(LABELS, TEXTS, strict=True))


def body(pattern="{0},{1}\n", rows=ROWS):
    return "".join(pattern.format(label, text, number) for number, (label, text) in enumerate(rows))


CLEAN = "label,text\n" + body()


def pairs(corpus):
    return list(zip(corpus.labels, corpus.texts, strict=True))


MESSY = {
    "semicolons": CLEAN.replace(",", ";"),
    "bars": CLEAN.replace(",", "|"),
    "tabs named csv": CLEAN.replace(",", "\t"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "CR CR LF": CLEAN.replace(",", "\t").replace("\n", "\r\r\n"),
    "mixed ends": CLEAN.replace("\n", "\r\n", 5),
    "no last end": CLEAN.rstrip(),
    "BOM": "\ufeff" + CLEAN,
    "BOM inside": CLEAN.replace("\n政治", "\n\ufeff政治", 1),
    "joined files": "label,text\n"
    + body(rows=ROWS[:9])
    + "\ufefflabel,text\n"
    + body(rows=ROWS[9:]),
    "title": "Survey, March\n\n" + CLEAN,
    "padded title": "調査,\n,\n" + CLEAN,
    "title and own names": "調査\n\n分野,本文\n" + body(),
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "empty rows": CLEAN.replace("\n経済", "\n\n,\n \n経済") + ",\n\n",
    "spaced labels": "label,text\n" + body(" {0}\u3000,{1}\n"),
    "space after comma": "label, text\n" + body('{0}, "{1}"\n'),
    "all quoted tabs": '"label"\t"text"\n' + body('"{0}"\t"{1}"\n'),
    "trailing commas": CLEAN.replace("\n", ",,\n"),
    "header case": " Label ,ＴＥＸＴ\n" + body(),
    "pandas index": ",text,label\n" + body("{2},{1},{0}\n"),
    "pandas default names": "0,1\n" + body(),
    "extra columns": "id,title,text,category,note\n" + body("{2},題,{1},{0},\n"),
    "Chinese names": "文本,标签\n" + body("{1},{0}\n"),
    "Korean names": "분류,제목\n" + body(),
    "own label name": "review,mood\n" + body("{1},{0}\n"),
    "no header": body(),
    "no header, text first": body("{1}\t{0}\n"),
    "no header, with ids": body("{2}\t{1}\t{0}\n"),
    "fastText": body("__label__{0} {1}\n"),
    "fastText, label last": body("{1}\t__label__{0}\n"),
    "_!_": body("{1}_!_{0}\n"),
    "three bars": body("{0}|||{1}\n"),
    "Hive": body("{2}\x01{0}\x01{1}\n"),
    "total": CLEAN + "Total,24\n",
    "total under ids": "id,text,label\n" + body("{2},{1},{0}\n") + "合计：,,24条\n\n",
    "total with no header": body("{1}\t{0}\n") + "합계\t24\n",
    "ids past the data": "id,text,label\n" + body("{2},{1},{0}\n") + "24,,\n25,,\n",
    "export details": "Exported by,tool\nDate,2024-01-02\n" + CLEAN,
    "Parquet": pd.DataFrame({"text": TEXTS, "label": LABELS}).to_parquet(),
    "gzip": gzip.compress(CLEAN.encode()),
}


@pytest.mark.parametrize("form", MESSY)
def test_messy_files_read_like_a_clean_one(read, form):
    corpus = read(MESSY[form])
    assert pairs(corpus) == ROWS
    assert not corpus.multi_label
    assert "\n" not in corpus.description


REFUSED = {
    "": "is empty",
    "label,text\n": "no examples",
    "text\n" + body("{1}\n"): "data.csv has no labels",
    "text\n" + body("{1},だ,{2}\n"): "data.csv has no labels",
    "id,text\n1,好\n2,坏\n": "data.csv has no labels",
    body("{1}\n"): "data.csv has no labels",
    body("{2}\t{1}\n"): "data.csv has no labels",
    "label,text\n" + body("{0},\n"): "every text is empty",
    CLEAN + ",名無し\n": "line 26: no label",
    CLEAN + "続き\n": "line 26: no text beside '続き'",
    CLEAN + "体育,一,二\n": "line 26: ragged",
    body("{0}\t{1}\n").replace("\n", "\r", 1): "line 1: ragged",
    CLEAN + "続き\n体育,一,二\n": "line 27: ragged",
    body() + "体育,政治,二\n": "line 25: ragged",
    'label,text\n体育,"一\n二"\n,三\n': "row 3: no label",
    'label,text\n体育,一\n体育,"二,三\n' + body(): "line 3: a cell opens with a quote",
    "調査\n" + body(): "line 1: '調査' stands alone",
    body(rows=ROWS[:3]) + CLEAN: "line 4: the header comes after examples",
    "甲,乙\n" + body(): "'甲', '乙' could be a header or an example",
    "title,comment,label\n" + body("題{2},{1},{0}\n"): "'title', 'comment', 'label'.*--text-column",
    "text,mood,topic\n" + body("{1},{0},{0}\n"): "'text', 'mood', 'topic'.*--label-column",
    b"\xd0\xcf\x11\xe0\xa1\xb1": "Save it as a plain .xlsx",
    body("{1};{0},a\n"): "either of ',', ';' could part cells. Give --separator",
    "text,a,b\n一,1,1\n二,0,1\n三\n": "line 4: no label",
    b"PAR1\x15 cut short": "not a readable Parquet",
    'id,text\n1,"一\n2,二\n3,三"\n4,四\n': "line 2: a cell opens with a quote",
    CLEAN + '体育,"一\n政治,二\n体育,三"\n体育,"四,五"\n': "line 26: a cell opens with a quote",
    b"PK\x03\x04 cut short": "not a readable .xlsx",
    gzip.compress(CLEAN.encode())[:-20]: "damaged gzip",
    CLEAN.encode() + b"a,\xff\xff\n": "line 26: the bytes are not valid utf-8",
}


@pytest.mark.parametrize("content", REFUSED, ids=REFUSED.values())
def test_errors_name_the_file_and_the_cause(read, content):
    with pytest.raises(InputError, match=REFUSED[content]) as error:
        read(content)
    assert "data.csv" in str(error.value)
    assert "\n" not in str(error.value)


def test_options_settle_what_is_ambiguous(read):
    assert pairs(read("甲,乙\n" + body(), text_column="乙", label_column="甲")) == ROWS
    assert pairs(read("甲,乙\n" + body(), text_column=2, label_column="1"))[0] == ("甲", "乙")
    assert pairs(read("title,text\n" + body(), label_column="title")) == ROWS
    with pytest.raises(InputError, match="no column 'body'; its columns are 'label', 'text'"):
        read(CLEAN, text_column="body")
    with pytest.raises(InputError, match="the same column"):
        read(CLEAN, text_column="text", label_column="text")


def test_the_description_owns_up_to_what_was_skipped(read):
    assert "skipped above the header: '調査'" in read(MESSY["padded title"]).description
    assert "repeats of the header" in read(MESSY["joined files"]).description
    assert "'Spam', 'spam'" in read("label,text\nspam,一\nSpam,二\n").description


@pytest.mark.parametrize(
    "texts",
    [
        ['"开头', "中间", '结尾"'],
        ['"Hello, world."', "普通", "文字"],
        ['"引用"の話', '5"', '"'],
        ["NA", "007", "null", "1.50"],
        ["一\u2028二", "三\x85四", "五\x00六", "七\r八", "\u3000九 ", ""],
    ],
)
@pytest.mark.parametrize("header", ["", "label\ttext\n"])
def test_unquoted_tab_separated_text_is_kept_as_it_is(read, texts, header):
    rows = [(str(number % 2), text) for number, text in enumerate(texts)]
    assert pairs(read(header + body("{0}\t{1}\n", rows), "ko_train.txt")) == rows


@pytest.mark.parametrize("separator", ",;|\t")
@pytest.mark.parametrize("pattern", ["{0}_{1}\n", "{1}_{0}\n"])
@pytest.mark.parametrize(("first", "last"), [(2, 9), (2, 3), (2, 2)])
def test_stray_quotes_fold_no_rows(read, separator, pattern, first, last):
    rows = [list(row) for row in ROWS]
    rows[first][1] = '"' + rows[first][1]
    rows[last][1] += '27"' if first != last else ""
    corpus = read(body(pattern.replace("_", separator), [("label", "text"), *rows]), "a.txt")
    assert pairs(corpus) == list(map(tuple, rows))


def test_a_quoted_cell_may_span_lines_that_hold_commas(read):
    rows = [*ROWS, ("体育", "一,二\n三,四\n五"), ("政治", "六,七")]
    content = pd.DataFrame(rows, columns=["label", "text"])[["text", "label"]].to_csv(index=False)
    assert pairs(read(content)) == rows


@pytest.mark.parametrize(("separator", "option"), [("@@", "@@"), (" ", " "), ("\t", "\\t")])
def test_a_given_separator(read, separator, option):
    rows = [(label, text + " 今日 は"[: n % 3 * 3]) for n, (label, text) in enumerate(ROWS)]
    content = body("{0}" + separator + "{1}\n", rows)
    if separator == "@@":
        with pytest.raises(InputError, match="--separator"):
            read(content, "a.txt")
    assert pairs(read(content, "a.txt", separator=option)) == rows


def test_the_mark_that_cuts_off_labels_is_the_separator(read):
    rows = [(label, f"{text},続き{n}") for n, (label, text) in enumerate(ROWS)]
    assert pairs(read(body("{1}|{0}\n", rows), "a.txt")) == rows


def test_a_header_with_long_names_of_its_own(read):
    content = "今回のお問い合わせの内容をご記入ください,種別\n" + body("{1}{2},{0}\n", ROWS * 3)
    assert read(content).label_counts() == {"体育": 24, "政治": 24, "経済": 24}


def test_a_rare_first_label_that_recurs_is_no_header(read):
    rows = [("稀", "話"), *ROWS * 100]
    rows.insert(22, ("稀", "別の話"))
    assert pairs(read(body(rows=rows))) == rows


def test_a_last_text_may_be_the_word_total(read):
    assert read("text,label\n好,1\n坏,0\n合计,1\n").texts == ["好", "坏", "合计"]


def test_several_text_columns_are_joined(read):
    content = "title,body,label\n題,本文,a\n,本文,b\n"
    assert read(content, text_column=["title", 2]).texts == ["題 本文", "本文"]


@pytest.mark.parametrize(
    "content", ["沙比\t傻逼\n1\t一\n", "沙比, 傻逼\r\n\r\n1,一,\r\n", '"沙比","傻逼"\n1,一']
)
def test_pairs(write, content):
    assert read_pairs(write(content, "a.txt")) == [("沙比", "傻逼"), ("1", "一")]


def test_every_row_is_a_pair(write, tmp_path):
    assert read_pairs(write("文本,标签")) == [("文本", "标签")]
    assert read_pairs(write('"\t”\n,\t，\n')) == [('"', "”"), (",", "，")]
    assert read_pairs(write("评论\t評論\n")) == [("评论", "評論")]
    pd.DataFrame([[666, "溜"]]).to_excel(tmp_path / "a.xlsx", header=False, index=False)
    assert read_pairs(tmp_path / "a.xlsx") == [("666", "溜")]


@pytest.mark.parametrize("row", ["三", "三,", ",三", "三,四,五"])
def test_a_row_that_is_no_pair_is_named(write, row):
    with pytest.raises(InputError, match="line 3: expected two filled cells"):
        read_pairs(write(f"一,二\n\n{row}\n"))


def test_labels_stay_text(read):
    labels = ["NA", "007", "7", "null", "1.0"]
    assert read("label,text\n" + "".join(f"{label},文\n" for label in labels)).labels == labels


def test_a_label_is_one_label_however_it_is_composed(read):
    assert read("label,text\n한,一\n\u1112\u1161\u11ab,二\n").label_counts() == {"한": 2}


def test_a_lone_label_in_the_first_row_is_not_a_header(read):
    rows = [("稀", "これは一度だけ現れる話"), *ROWS]
    assert pairs(read(body(rows=rows))) == rows


def test_text_that_spills_over_cells_is_joined(read):
    corpus = read((body("{1}\t{0}\t\t\n") + "一\t二\t三\t体育\n").encode("gbk"), encoding="gbk")
    assert pairs(corpus) == [*ROWS, ("体育", "一\t二\t三")]
    assert "first at line 25" in corpus.description


SENTENCES = {
    "gbk": "这家餐厅的味道很不错，分量也很足，服务员的态度非常好",
    "cp950": "這家餐廳的味道很不錯，份量也很足，服務生的態度非常好～",
    "big5hkscs": "佢哋喺度食緊嘢，啲餸好好味，我哋聽日再嚟過",
    "cp932": "①髙橋さんは今朝の天気予報を見てから出かけました",
    "euc_jp": "高橋さんは今朝の天気予報を見てから出かけました",
    "cp949": "똠방각하는 오늘 아침 일기 예보를 보고 나서 집을 나섰다",
    "utf-16": "𠮷野家の新メニュー",
    "utf-16-le": "今朝の天気予報 and the news",
    "utf-8-sig": "𠮷野家の新メニュー",
}


@pytest.mark.parametrize("encoding", SENTENCES)
def test_encodings_are_detected(read, encoding):
    rows = [(label, SENTENCES[encoding] + label) for label in "ababab"]
    assert pairs(read(("label,text\r\n" + body("{0},{1}\r\n", rows)).encode(encoding))) == rows


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp932"])
@pytest.mark.parametrize("gap", ["", "\n"])
def test_a_bad_byte_far_down_is_found(read, encoding, gap):
    content = (CLEAN + gap + body() * 1000).encode(encoding) + b"a,\x81\nb,c\n"
    with pytest.raises(InputError, match=f"line {24_026 + len(gap)}: the bytes are not valid"):
        read(content)


def test_a_given_encoding_is_obeyed(read):
    assert read("label,text\na,café\n".encode("cp1252"), encoding="cp1252").texts == ["café"]
    with pytest.raises(InputError, match="line 2: the bytes are not valid utf-8"):
        read(CLEAN.encode("cp932"), encoding="utf-8")
    for name in ("klingon", "base64"):
        with pytest.raises(InputError, match="Unknown encoding"):
            read(CLEAN, encoding=name)


@pytest.mark.parametrize("orient", ["records", "columns", "index", "split", "table", "values"])
def test_json_as_pandas_writes_it(read, orient):
    frame = pd.DataFrame(ROWS, columns=["label", "text"])
    assert pairs(read(frame.to_json(orient=orient, indent=1), "a.json")) == ROWS


def test_other_json_layouts(read):
    assert pairs(read(json.dumps({"text": TEXTS, "label": LABELS}), "a.txt")) == ROWS
    lines = (
        '{"label": 1, "label_desc": "x", "sentence": "一\u2028"}\n\n{"sentence": 2, "label": 1.0}'
    )
    assert pairs(read(lines, "a.json")) == [("1", "一\u2028"), ("1", "2")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"text": "一", "label": "a"}\n{"text": "二", label}\n', "line 2, column 15"),
        ('{"text": "一", "label": "a"}\n{"text": "二"}\n', "record 2: no label"),
        ('[{"text": "一", "label": "a"}, 3]', "record 2: expected an object"),
        ('[{"text": ["一"], "label": "a"}]', "record 1: the text is a list"),
        ('[{"text": "一", "label": {"a": "b"}}]', "record 1: the label is nested"),
        ("[]", "no examples"),
        ("[" * 100_000, "not usable JSON"),
    ],
    ids=range(7),
)
def test_bad_json(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content, "a.jsonl")


def test_the_size_limit_counts_unpacked_bytes(read, tmp_path, monkeypatch):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(decoding.MAX_FILE_BYTES + 1)
    with pytest.raises(InputError, match=r"500 MB.*shards"):
        read_corpus(tmp_path / "huge.csv")
    monkeypatch.setattr(decoding, "MAX_FILE_BYTES", 20_000)
    with pytest.raises(InputError, match="shards"):
        read(gzip.compress(CLEAN.encode() * 100))
    pd.DataFrame({"text": ["好" * 20_000], "label": ["a"]}).to_excel(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match="shards"):
        read_corpus(tmp_path / "a.xlsx")


def test_a_text_of_a_million_characters(read):
    assert read(f'label,text\na,"{"長" * 1_000_000}"\nb,短\n').texts == ["長" * 1_000_000, "短"]


def test_the_built_in_corpus():
    train, test = demo_corpus("train"), demo_corpus("test")
    assert len(train) > 3 * len(test) > 3000
    assert train.label_counts().keys() == test.label_counts().keys()
    assert set(train.texts).isdisjoint(test.texts)
