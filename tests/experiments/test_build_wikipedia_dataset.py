import gzip

import pytest

from build_wikipedia_dataset import main
from glyphtf.corpus import read_corpus

# 球技 and 野球 contain each other; 仏像 is under both roots; 孤島 is under neither.
PARENTS = {
    "スポーツ": [],
    "芸術": [],
    "球技": ["スポーツ", "野球"],
    "野球": ["球技"],
    "現代_美術": ["芸術", "現代_美術"],
    "仏像": ["芸術", "野球"],
    "孤島": [],
}
ARTICLES = {
    "マラソン": ["スポーツ"],
    "甲子園": ["野球"],
    "L'Arc_(バンド),(2)": ["現代_美術"],
    '"A\\B"': ["現代_美術"],
    "大仏": ["仏像"],
    "野球の絵": ["野球", "現代_美術"],
    "武道": ["仏像", "スポーツ"],
    "卓球": ["球技"],
    "書道": ["芸術"],
    "同点": ["スポーツ", "芸術"],
    "題:副題": ["芸術"],
    "無人島": ["孤島"],
}
EXPECTED = {
    "マラソン": "Sports",
    "甲子園": "Sports",
    "L'Arc (バンド),(2)": "芸術",
    '"A\\B"': "芸術",
    "大仏": "芸術",
    "野球の絵": "芸術",
    "武道": "Sports",
    "卓球": "Sports",
    "書道": "芸術",
}
SORT_KEY = b"\xff\xe3'),(\\\n\0"


def sql(value):
    if value is None:
        return b"NULL"
    if isinstance(value, int | float):
        return str(value).encode()
    data = value.encode() if isinstance(value, str) else value
    for plain, escape in zip(b"\\'\"\n\0", b"\\'\"n0", strict=True):
        data = data.replace(bytes([plain]), bytes([92, escape]))
    return b"'" + data + b"'"


def dump(folder, table, columns, rows, gap):
    lines = [f"-- MariaDB dump\nDROP TABLE IF EXISTS `{table}`;\nCREATE TABLE `{table}` (\n"]
    lines += [f"  `{name}` varbinary(255) NOT NULL DEFAULT '',\n" for name in columns.split()]
    lines += [f"  PRIMARY KEY (`{columns.split()[0]}`)\n) ENGINE=InnoDB DEFAULT CHARSET=binary;\n"]
    data = "".join(lines).encode()
    for start in range(0, len(rows), 7):
        values = [b"(" + b",".join(map(sql, row)) + b")" for row in rows[start : start + 7]]
        data += f"INSERT INTO `{table}` VALUES".encode() + (gap or b" ")
        data += (b"," + gap).join(values) + b";\n"
    path = folder / f"{table}.sql.gz"
    path.write_bytes(gzip.compress(data + b"-- Dump completed\n"))
    return [f"--{table}", str(path)]


def write_wiki(folder, linktarget=True, gap=b""):
    members = [(14, 0, *item) for item in PARENTS.items()]
    members += [(0, 0, *item) for item in ARTICLES.items()]
    members += [(0, 1, "転送", ["芸術"]), (10, 0, "雛形", ["芸術"])]
    pages, links = [], []
    for page, (space, redirect, title, parents) in enumerate(members, 1):
        pages.append((page, space, title, redirect, 0.5, None))
        links += [(page, parent, "subcat" if space == 14 else "page") for parent in parents]
    columns = "page_id page_namespace page_title page_is_redirect page_random page_lang"
    options = dump(folder, "page", columns, pages, gap)
    if linktarget:
        ids = {title: number for number, title in enumerate(PARENTS, 500)}
        targets = [(1, 0, "芸術"), *((number, 14, title) for title, number in ids.items())]
        options += dump(folder, "linktarget", "lt_id lt_namespace lt_title", targets, gap)
        rows = [(page, SORT_KEY, kind, 1, ids[parent]) for page, parent, kind in links]
        columns = "cl_from cl_sortkey cl_type cl_collation_id cl_target_id"
    else:
        rows = [(page, parent, SORT_KEY, kind) for page, parent, kind in links]
        columns = "cl_from cl_to cl_sortkey cl_type"
    options += dump(folder, "categorylinks", columns, rows, gap)
    return [str(folder / "out"), *options, "--root", "Sports=スポーツ", "--root", "芸術"]


def read_labels(folder):
    corpus = read_corpus(folder / "out" / "*.tsv")
    labels = dict(zip(corpus.texts, corpus.labels, strict=True))
    assert len(labels) == len(corpus)
    return labels


@pytest.mark.parametrize("gap", [b"", b"\n"])
@pytest.mark.parametrize("linktarget", [True, False])
def test_articles_take_the_nearest_root(tmp_path, linktarget, gap):
    main(write_wiki(tmp_path, linktarget, gap))
    labels = read_labels(tmp_path)
    assert labels.pop("同点") in {"Sports", "芸術"}
    assert labels == EXPECTED
    sizes = [len(read_corpus(tmp_path / f"out/{name}.tsv")) for name in ("train", "val", "test")]
    assert sizes == [6, 2, 2]


def test_the_seed_fixes_the_split_and_ties_go_either_way(tmp_path):
    arguments = write_wiki(tmp_path)
    runs = []
    for seed in [0, *range(8)]:
        main([*arguments, "--seed", str(seed)])
        runs.append(list(read_labels(tmp_path).items()))
    assert runs[0] == runs[1] != runs[2]
    assert {dict(run)["同点"] for run in runs} == {"Sports", "芸術"}


def test_max_depth(tmp_path):
    main([*write_wiki(tmp_path), "--max-depth", "1"])
    assert set(EXPECTED) - set(read_labels(tmp_path)) == {"甲子園"}


def test_mistakes_are_named(tmp_path):
    arguments = write_wiki(tmp_path)
    with pytest.raises(SystemExit, match="no category 料理"):
        main([*arguments, "--root", "料理"])
    with pytest.raises(SystemExit, match="--linktarget"):
        main(arguments[:3] + arguments[5:])
    with pytest.raises(SystemExit, match="no column page_id"):
        main([*arguments, "--page", arguments[4]])
    page = tmp_path / "page.sql.gz"
    page.write_bytes(gzip.decompress(page.read_bytes())[:-30])
    with pytest.raises(SystemExit, match="Download it again"):
        main(arguments)
    assert not list((tmp_path / "out").iterdir())
