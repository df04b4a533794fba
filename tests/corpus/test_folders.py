import gzip
import re

import pandas as pd
import pytest

from glyphtf.corpus import corpus_files, read_corpus, read_shards
from glyphtf.errors import InputError


def pairs(corpus):
    return list(zip(corpus.labels, corpus.texts, strict=True))


def test_a_folder_per_label(tmp_path):
    text = "这家餐厅的味道很不错，分量也很足，服务员的态度非常好" * 8
    files = {
        "体育/1.txt": text.encode("gbk"),
        "体育/2.txt": "好\r\n".encode("gbk"),
        "体育/.DS_Store": b"\0\1",
        "艺术/1.txt": "𠮷\n野".encode(),
        "艺术/broken.txt": text.encode("gbk") + b"\xff",
        "README.txt": b"about",
    }
    for name, data in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(data)
    corpus = read_corpus(tmp_path)
    assert corpus.texts == [text, "好", "𠮷\n野", text + "\ufffd"]
    assert corpus.label_counts() == {"体育": 2, "艺术": 2}
    assert "broken.txt" in corpus.description
    assert "README.txt" in corpus.description
    with pytest.raises(InputError, match=r"1\.txt, line 1"):
        read_corpus(tmp_path, encoding="utf-8")
    with pytest.raises(InputError, match=r"holds '1\.txt', '2\.txt'"):
        read_corpus(tmp_path / "体育")
    (tmp_path / "体育/deeper").mkdir()
    with pytest.raises(InputError, match="deeper is a folder"):
        read_corpus(tmp_path)


def test_shards(tmp_path):
    (tmp_path / "part[2].txt").write_bytes(b"__label__a __label__b x\n")
    (tmp_path / "part[1].txt").write_bytes(b"__label__a y\n")
    assert [path.name for path in corpus_files(tmp_path / "*")] == ["part[1].txt", "part[2].txt"]
    assert pairs(read_corpus(tmp_path / "*.txt")) == [(["a"], "y"), (["a", "b"], "x")]
    assert read_corpus(tmp_path / "part[1].txt").labels == ["a"]
    with pytest.raises(InputError, match="matches no file"):
        read_corpus(tmp_path / "*.csv")
    with pytest.raises(InputError, match="does not exist"):
        read_corpus(tmp_path / "absent.csv")


@pytest.mark.parametrize("pattern", ["", "*.txt*"])
def test_a_file_per_label(write, tmp_path, pattern):
    write('好用\r\n\r\n"很好",不错\r\n便宜\r\n', "pos.txt")
    write(gzip.compress("坏了\n合计".encode()), "neg.txt.gz")
    write("About", "README.md")
    expected = [("neg", "坏了"), ("neg", "合计")]
    expected += [("pos", "好用"), ("pos", '"很好",不错'), ("pos", "便宜")]
    assert pairs(read_corpus(tmp_path / pattern)) == expected
    assert [pair for shard in read_shards(tmp_path / pattern) for pair in pairs(shard)] == expected


def test_a_last_clause_never_becomes_a_label_unasked(write, tmp_path):
    write("一好,不错\n二好,不错\n", "pos.txt")
    write("一坏,退货\n二坏,退货\n", "neg.txt")
    with pytest.raises(InputError, match=r"--labels-from-names.*--separator ','"):
        read_corpus(tmp_path / "*")
    by_name = read_corpus(tmp_path / "*", labels_from_names=True)
    assert pairs(by_name) == pairs(read_corpus(tmp_path))
    assert pairs(by_name)[0] == ("neg", "一坏,退货")
    assert read_corpus(tmp_path / "*", separator=",").label_counts() == {"退货": 2, "不错": 2}


@pytest.mark.parametrize("names", [["1星.txt", "5星.txt"], ["neg.csv", "pos.csv"]])
def test_other_names_are_labels_on_request(write, tmp_path, names):
    for name in names:
        write(f"text\n{name}\n", name)
    for path in tmp_path, tmp_path / "*":
        with pytest.raises(InputError, match="--labels-from-names"):
            read_corpus(path)
        assert pairs(read_corpus(path, labels_from_names=True)) == [(n[:-4], n) for n in names]


@pytest.mark.parametrize("names", [["train.txt", "test.txt"], ["blog.txt", "news.txt"]])
def test_labelled_files_in_a_folder_are_joined_only_by_the_advised_pattern(write, tmp_path, names):
    for name in names:
        write("0\t一\n1\t二\n", f"[a]/{name}")
    with pytest.raises(InputError, match="to join them") as error:
        read_corpus(tmp_path / "[a]")
    pattern = re.search(r"or '(.*)' to join", str(error.value))[1]
    assert read_corpus(pattern).labels == ["0", "1", "0", "1"]


def test_the_parts_of_a_spark_folder(write, tmp_path):
    for number, label in enumerate("ab"):
        table = pd.DataFrame({"text": ["文"], "label": [label]})
        write(table.to_parquet(), f"part-0000{number}.snappy.parquet")
    write("", "_SUCCESS")
    assert read_corpus(tmp_path).labels == ["a", "b"]


def test_shards_agree_on_joined_labels(write, tmp_path):
    write("text,label\n一,a#b\n", "1.csv")
    write("text,label\n二,a\n三,b\n", "2.csv")
    with pytest.raises(InputError, match="--label-separator '#', or --label-separator none"):
        list(read_shards(tmp_path / "*"))
    assert read_corpus(tmp_path / "*", label_separator="#").labels == [["a", "b"], ["a"], ["b"]]
    assert read_corpus(tmp_path / "*", label_separator="none").labels == ["a#b", "a", "b"]
