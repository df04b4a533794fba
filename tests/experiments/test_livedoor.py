import shutil

import pytest

from glyphtf import InputError
from papers import aoki_runs


@pytest.fixture
def folder(tmp_path):
    for outlet in ("peachy", "sports-watch"):
        (tmp_path / "text" / outlet).mkdir(parents=True)
        (tmp_path / "text" / outlet / "LICENSE.txt").write_text("licence")
        for number in range(25):
            article = f"address\n2012-01-01\n{outlet}の題{number}\n　一行目\n\n二行目\n"
            path = tmp_path / "text" / outlet / f"{outlet}-{number}.txt"
            path.write_text(article, encoding="utf-8")
    (tmp_path / "text" / "README.txt").write_text("notes")
    return tmp_path / "text"


def test_the_archive_and_its_folder_give_the_same_splits(folder, tmp_path):
    archive = shutil.make_archive(tmp_path / "ldcc", "gztar", tmp_path, "text")
    titles = aoki_runs.load(folder, "titles")
    assert titles.key == aoki_runs.load(tmp_path / archive, "titles").key
    assert [len(titles[split]) for split in ("train", "val", "test")] == [36, 4, 10]
    assert len({text for split in titles.splits.values() for text in split.texts}) == 50
    assert all(text.startswith(label) for text, label in zip(*titles.columns("test"), strict=True))


def test_a_body_is_what_follows_the_title(folder):
    assert set(aoki_runs.load(folder, "bodies")["train"].texts) == {"一行目 二行目"}


def test_something_else_is_refused(folder, tmp_path):
    with pytest.raises(InputError, match="neither a folder nor a tar archive"):
        aoki_runs.load(folder / "README.txt", "titles")
    (tmp_path / "empty").mkdir()
    with pytest.raises(InputError, match="no livedoor articles"):
        aoki_runs.load(tmp_path / "empty", "titles")
