"""Models that earlier releases saved must keep opening, with the same answers."""

import functools
import json
import zipfile
from itertools import permutations
from pathlib import Path

import numpy as np
import pytest

import glyphtf
from checks import accuracy, answers, assert_same
from glyphtf.classifier import FORMAT_VERSION
from glyphtf.corpus import demo_corpus
from glyphtf.decisions import DecisionRule

STORED = Path(__file__).parent / "stored"
# Format 1's `hybrid` gave part of these texts' weight to look-alikes. Its reader has been replaced.
REREAD_BY_FORMAT_1 = {"熊猫": "clean", "ラーメン": "clean", "𠮷淸刋": "disguised"}
TEXTS = ["", "熊猫", "웃는 얼굴 " * 30, "足★球★比★赛★非★常★精★彩"]

opened = functools.cache(glyphtf.load_model)
migrated = pytest.mark.parametrize("name", ["format1/hybrid.keras", "format1/ngram.keras"])


def test_every_format_has_stored_models():
    assert all(any(STORED.glob(f"format{n + 1}/*.keras")) for n in range(FORMAT_VERSION))


@pytest.mark.parametrize(
    "path", sorted(STORED.glob("*/*.keras")), ids=lambda path: f"{path.parent.name}/{path.stem}"
)
def test_a_stored_model_answers_as_it_did(path):
    stored = json.loads((path.parent / "answers.json").read_text("utf-8"))
    model, expected = opened(path), stored["models"][path.stem]
    assert model.labels == expected["labels"]
    is_format_1 = path.parent.name.startswith("format1")
    if is_format_1:
        assert model.decisions == DecisionRule.default(len(model.labels), model.multi_label)
    rows = zip(
        stored["texts"], model.predict(stored["texts"]), expected["probabilities"], strict=True
    )
    for text, now, then in rows:
        if not (is_format_1 and model.architecture == "hybrid" and text in REREAD_BY_FORMAT_1):
            assert_same(now, then, err_msg=text)
        elif REREAD_BY_FORMAT_1[text] == "clean":
            assert np.argmax(now) == np.argmax(then)


@migrated
def test_a_migrated_model_saves_in_the_present_format(name, tmp_path):
    model = opened(STORED / name)
    model.save(tmp_path / "again.keras")
    with zipfile.ZipFile(tmp_path / "again.keras") as file:
        assert json.loads(file.read("config.json"))["config"]["format_version"] == FORMAT_VERSION
    assert_same(glyphtf.load_model(tmp_path / "again.keras").predict(TEXTS), model.predict(TEXTS))


@migrated
def test_a_migrated_model_is_fine_tuned(name):
    base, corpus = opened(STORED / name), demo_corpus("train")
    texts, labels = corpus.texts[::20], corpus.labels[::20]
    films = list(map("".join, permutations(["映画", "監督", "俳優", "劇場"], 2)))
    model = glyphtf.train(texts + films, labels + ["Films"] * len(films), base=base)
    assert model.labels == [*base.labels, "Films"]
    assert answers(model, ["映画の監督"]) == ["Films"]
    unseen = corpus.texts[7::20], corpus.labels[7::20]
    assert accuracy(model, *unseen) > accuracy(base, *unseen)


def test_a_migrated_hybrid_reads_disguises():
    assert opened(STORED / "format1/hybrid.keras").restore([TEXTS[-1]]) == ["足球比赛非常精彩"]


def test_a_file_with_optimizer_state_goes_on_training():
    model = glyphtf.load_model(STORED / "format1-optimizer/ngram.keras")
    steps = int(model.optimizer.iterations)
    assert steps > 0 and any(np.any(state) for state in model.optimizer.variables[2:])
    loss = model.train_on_batch(TEXTS, model.labels[: len(TEXTS)], return_dict=True)["loss"]
    assert np.isfinite(loss) and int(model.optimizer.iterations) == steps + 1
