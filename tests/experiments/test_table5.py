import functools
import http.server
import threading
from types import SimpleNamespace

import pytest

import glyphtf
import run_table5
from glyphtf import InputError
from harness import paired_p_value
from papers import liu_runs


@pytest.fixture
def source(toy, tmp_path, monkeypatch):
    """A loopback server with files in the authors' layout."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    folder = tmp_path / "served"
    folder.mkdir()
    rows = "".join(f'{row // 20}\t"{text}\n' for row, text in enumerate(toy.texts))
    for language in liu_runs.LANGUAGES:
        for split in "train", "val", "test":
            (folder / f"{language}_{split}.txt").write_text(rows, encoding="utf-8")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_all_four_languages_are_downloaded_once(source):
    folder = liu_runs.download(list(liu_runs.LANGUAGES), source)
    assert liu_runs.languages_in(folder) == list(liu_runs.LANGUAGES)
    corpus = liu_runs.load("ja", liu_runs.download(["ja"], f"{source}/gone"))["train"]
    assert corpus.label_counts() == {"Geography": 20, "Sports": 20, "Arts": 20}
    assert corpus.texts[0] == '"足球篮球'


def test_a_failed_download_says_what_to_do(source):
    with pytest.raises(InputError, match="--data"):
        liu_runs.download(["ko"], f"{source}/gone")


def test_the_script_trains_each_model_once_and_resumes(source, toy, tmp_path, monkeypatch, capsys):
    names, real_train = [], glyphtf.train

    def train(texts, labels, architecture, **options):
        if architecture == "early" and "interrupted" not in names:
            names.append("interrupted")
            raise KeyboardInterrupt
        names.append(architecture)
        small = {"characters": toy.characters, "max_length": 2}
        return real_train(texts, labels, architecture, **options, **small)

    monkeypatch.setattr(glyphtf, "train", train)
    exports = []
    monkeypatch.setattr(glyphtf.TextClassifier, "export", lambda _, path: exports.append(path))
    seconds_a_title = {"lookup": 1.5, "visual": 3, "early": 6}
    monkeypatch.setattr(run_table5, "_seconds_a_title", lambda runs, name: seconds_a_title[name])
    arguments = ["--source", source, "--languages", "ko", "--quick", "--epochs", "1"]
    arguments += ["--runs", str(tmp_path / "runs"), "--exported", str(tmp_path / "exported")]
    with pytest.raises(KeyboardInterrupt):
        run_table5.main(arguments)
    run_table5.main(arguments)
    assert names == ["lookup", "visual", "interrupted", "early", "late", "fallback"]
    out = capsys.readouterr().out
    assert all(
        part in out
        for part in ("About 14 minutes", "About 8 minutes", "| 0.4765 |", "| n-gram SVM | 1.0000")
    )
    finished = [name for name in names if name != "interrupted"]
    assert exports == [tmp_path / f"exported/ko_{name}" for name in finished]
    assert list(tmp_path.glob("runs/**/events.out.tfevents.*"))


def test_the_estimate_comes_from_timed_steps_after_the_first(source, monkeypatch):
    runs = liu_runs.Runs(liu_runs.load("ko", liu_runs.download(["ko"], source)))
    clock = iter([0, 100, 100, 106, 106, 112, 112, 130])
    monkeypatch.setattr(run_table5, "time", SimpleNamespace(perf_counter=lambda: next(clock)))
    assert run_table5._seconds_a_title(runs, "lookup") == pytest.approx(6 / 60)


def test_the_paired_test_counts_only_disagreements():
    assert paired_p_value([1] * 5 + [1] * 50, [0] * 5 + [1] * 50) == pytest.approx(2 / 2**5)
    assert paired_p_value([1, 0], [1, 0]) == 1
