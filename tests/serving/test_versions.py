import stat
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from glyphtf import InputError
from glyphtf.serving.versions import NewVersion


def publish(directory, content="model"):
    with NewVersion(directory) as version:
        version.draft.mkdir()
        (version.draft / "saved_model.pb").write_text(content)
        return version.publish()


def test_versions_count_up_from_the_highest(tmp_path):
    directory = tmp_path / "new/news"
    assert publish(directory) == directory / "1"
    for name in "00000009", "notes", "²", "９９", "12.bak":
        (directory / name).mkdir()
    assert publish(directory) == directory / "10"
    assert not list(directory.glob(".*"))


def test_a_version_is_as_readable_as_any_new_folder(tmp_path):
    (tmp_path / "usual").mkdir()
    modes = [stat.S_IMODE(path.stat().st_mode) for path in (tmp_path / "usual", publish(tmp_path))]
    assert modes[0] == modes[1]


def test_exports_that_choose_the_same_number_both_appear(tmp_path, monkeypatch):
    together, rename = threading.Barrier(2, timeout=60), Path.rename

    def racing(source, target):
        if target.name == "1":
            together.wait()
        return rename(source, target)

    monkeypatch.setattr(Path, "rename", racing)
    with ThreadPoolExecutor(2) as pool:
        folders = list(pool.map(publish, [tmp_path] * 2, "ab"))
    assert sorted(folder.name for folder in folders) == ["1", "2"]
    assert [(folder / "saved_model.pb").read_text() for folder in folders] == ["a", "b"]


@pytest.mark.parametrize(
    ("place", "message"),
    [
        ("1", "is itself an export"),
        ("1/saved_model.pb", "Cannot export to"),
        ("1/saved_model.pb/news", "Cannot export to"),
        ("news[2]", r"because of the '\['"),
        ("gs://bucket/news", "not a local folder"),
    ],
)
def test_wrong_places_are_refused(tmp_path, monkeypatch, place, message):
    publish(tmp_path)
    monkeypatch.chdir(tmp_path)
    before = sorted(tmp_path.rglob("*"))
    with pytest.raises(InputError, match=message):
        publish(place)
    assert sorted(tmp_path.rglob("*")) == before
