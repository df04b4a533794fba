import io
import json
import signal
import subprocess
import sys
import time
import zipfile

import numpy as np
import pandas as pd
import pytest

import glyphtf
from glyphtf.training import splits

GLYPHTF = [sys.executable, "-m", "glyphtf"]
QUICK = ["--architecture", "lookup", "--max-length", "2", "--batch-size", "8"]


def test_demo_leaves_a_folder_with_files_alone(cli, toy_file):
    status, _, err = cli("demo", toy_file.parent)
    assert status != 0
    assert "not an empty folder" in err
    assert list(toy_file.parent.iterdir()) == [toy_file]


def test_inspect(cli, toy_file):
    summary = json.loads(cli("inspect", toy_file, "--json")[1])
    assert (summary["examples"], summary["labels"]) == (60, {"体育": 20, "経済": 20, "정치": 20})
    assert "tab-separated" in cli("inspect", toy_file)[1]


def test_one_text_gets_one_answer_by_every_route(cli, trained, saved, tmp_path, monkeypatch):
    [[(label, score)]] = trained("lookup").classify(["足球"])
    expected = f"{label}\t{score:.4f}\n"
    for ending in b"\n", b"\r\n", b"":
        (tmp_path / "in.txt").write_bytes("足球".encode() + ending)
        assert cli("predict", saved("lookup"), tmp_path / "in.txt")[1] == expected
    stdin = io.TextIOWrapper(io.BufferedReader(io.BytesIO("足球\n".encode())))
    monkeypatch.setattr(sys, "stdin", stdin)
    assert cli("predict", saved("lookup"), "-")[1] == expected


def test_every_line_gets_an_answer_in_order(cli, trained, saved, tmp_path):
    lines = ["足球", "", "株価\u2028銀行", "국회\x85선거", "比赛\0"]
    (tmp_path / "in.txt").write_bytes("\n".join(lines).encode())
    out = cli("predict", saved("lookup"), tmp_path / "in.txt", "-k", "2", "--json")[1]
    records = [json.loads(line) for line in out.split("\n")[:-1]]
    expected = [[label for label, _ in row] for row in trained("lookup").classify(lines, k=2)]
    assert [[item["label"] for item in record["labels"]] for record in records] == expected


def test_a_slow_pipe_gets_each_answer_at_once_and_no_noise(saved, monkeypatch):
    monkeypatch.setenv(
        "TF_CPP_MIN_LOG_LEVEL", "1"
    )  # as a parent that imported TensorFlow leaves it
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([*GLYPHTF, "predict", saved("lookup")], bufsize=0, **pipes) as process:
        for text, label in ("足球比赛", "体育"), ("국회선거", "정치"):
            process.stdin.write(f"{text}\n".encode())
            assert process.stdout.readline().decode().startswith(label)
        assert process.communicate() == (b"", b"")


def test_predict_adds_columns_to_a_table(cli, saved, tmp_path):
    (tmp_path / "in.csv").write_text("id,headline\n007,足球比赛\n008,국회선거\n", encoding="utf-8")
    options = "--text-column", "headline", "--output", tmp_path / "out.xlsx"
    assert cli("predict", saved("lookup"), tmp_path / "in.csv", *options)[0] == 0
    table = pd.read_excel(tmp_path / "out.xlsx", dtype=str)
    assert list(table) == ["id", "headline", "label", "score"]
    assert table[["id", "label"]].values.tolist() == [["007", "体育"], ["008", "정치"]]


def test_predict_does_not_write_over_its_table(cli, saved, toy_file, tmp_path):
    before = toy_file.read_bytes()
    (tmp_path / "link.tsv").symlink_to(toy_file)
    status, _, err = cli("predict", saved("lookup"), toy_file, "--output", tmp_path / "link.tsv")
    assert (status, toy_file.read_bytes()) == (1, before)
    assert "the input" in err


def test_labels_and_paths_reach_the_terminal_as_text(cli, tmp_path):
    model = glyphtf.train(["好", "坏"], ["a\nb\x1b[31m", "c\t\u3000d"], "ngram")
    model.save(tmp_path / "model.keras")
    (tmp_path / "in.txt").write_text("好\n坏\n", encoding="utf-8")
    out = cli("predict", tmp_path / "model.keras", tmp_path / "in.txt")[1]
    assert [line.split("\t")[0] for line in out.splitlines()] == [r"a\nb\x1b[31m", "c\\t\u3000d"]
    assert r"x\x1b]0" in cli("inspect", tmp_path / "x\x1b]0")[2]


def test_large_data_is_streamed_from_a_glob(cli, toy, tmp_path, monkeypatch):
    monkeypatch.setattr(splits, "MOST_CHARACTERS_IN_MEMORY", 100)
    monkeypatch.setattr(splits.Split, "of", None)
    for text, label in zip(toy.texts, toy.labels, strict=True):
        with (tmp_path / f"{label}.txt").open("a", encoding="utf-8") as shard:
            shard.write(f"__label__{label} {text}\n")
    status, _, err = cli(
        "train", tmp_path / "*.txt", tmp_path / "m.keras", "--architecture", "ngram"
    )
    assert status == 0, err
    assert (
        glyphtf.load_model(tmp_path / "m.keras").evaluate(toy.texts, toy.labels, verbose=0)[1] == 1
    )


def test_train_solves_with_substitutions_and_class_weights_and_says_what_to_expect(
    cli, toy_file, tmp_path
):
    model, slang = tmp_path / "m.keras", tmp_path / "slang.csv"
    slang.write_text("\ufeffZQ,足球\r\n💰,銀行\r\n", encoding="utf-8")
    options = "--architecture", "ngram", "--substitutions", slang, "--class-weight", "balanced"
    status, _, err = cli("train", toy_file, model, *options)
    assert status == 0, err
    assert "Expect an accuracy of 1.000" in err and "Lowest recall" in err
    assert "ngram 1/" not in err
    assert glyphtf.load_model(model).restore(["zq💰"]) == ["足球銀行"]


def test_the_wrong_kind_of_model_file_gets_a_short_error(cli, saved, tmp_path):
    (tmp_path / "cut.keras").write_bytes(saved("lookup").read_bytes()[:5000])
    for path in tmp_path, tmp_path / "cut.keras", tmp_path / "absent.keras":
        status, out, err = cli("export", path, tmp_path / "out")
        assert (status, out, err.count("\n")) == (1, "", 1)
        assert str(path) in err
        assert ".keras file" in err


@pytest.mark.parametrize(
    ("name", "rows", "message"),
    [
        ("old.keras", "a\t好\na\t坏\n", "at least two labels"),
        ("old.keras/new.keras", "a\t好\nb\t坏\n", "Cannot write"),
        ("model.h5", "a\t好\nb\t坏\n", "must end in .keras"),
    ],
)
def test_train_fails_before_training_and_keeps_the_old_model(cli, tmp_path, name, rows, message):
    (tmp_path / "old.keras").write_bytes(b"old")
    (tmp_path / "data.tsv").write_text(f"label\ttext\n{rows}", encoding="utf-8")
    status, _, err = cli("train", tmp_path / "data.tsv", tmp_path / name)
    assert status == 1
    assert message in err
    assert "Training" not in err.replace("Training needs", "")
    assert (tmp_path / "old.keras").read_bytes() == b"old"


def test_a_killed_training_keeps_the_old_model_and_resumes(cli, toy_file, tmp_path):
    model = tmp_path / "model.keras"
    model.write_bytes(b"old")
    command = [*GLYPHTF, "train", toy_file, model, *QUICK, "--epochs", "9999"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if "2/9999" in line)
        try:
            # What the disk holds while the process is stopped is what a kill would leave.
            for pause in np.random.default_rng(0).uniform(0, 0.05, 12):
                process.send_signal(signal.SIGCONT)
                time.sleep(pause)
                process.send_signal(signal.SIGSTOP)
                with zipfile.ZipFile(tmp_path / "model.keras.checkpoints/lookup.npz") as state:
                    assert state.testzip() is None
                assert model.read_bytes() == b"old"
        finally:
            process.kill()
    done = len(np.load(tmp_path / "model.keras.checkpoints/lookup.npz")["scores"])
    status, _, err = cli("train", toy_file, model, *QUICK, "--epochs", done + 2, "--resume")
    assert status == 0, err
    assert f"Resuming lookup after epoch {done}." in err
    assert "lookup 1/" not in err
    assert sorted(path.name for path in tmp_path.iterdir()) == ["model.keras", "toy.tsv"]
    assert cli("train", toy_file, model, "--from", model, "--epochs", "1")[0] == 0
    assert glyphtf.load_model(model).classify(["足球"])[0][0][0] == "体育"


def test_similar(cli, saved):
    assert "未" in cli("similar", "末")[1]
    lines = cli("similar", "𠮷", "--model", saved("visual"), "-k", "3")[1].splitlines()
    assert len(lines) == 3
    assert "吉" in "".join(lines)
