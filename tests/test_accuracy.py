"""Floors for the default model on the built-in corpus, a few points under what it scores."""

import re
from pathlib import Path

import pytest

import glyphtf
from checks import accuracy, answers
from glyphtf.analysis.disguises import KINDS
from glyphtf.analysis.evaluation import evaluate
from glyphtf.corpus import demo_corpus

FLOORS = dict.fromkeys(KINDS, 0.77) | {"look_alikes": 0.74, "initials": 0.73, "masks": 0.62}


@pytest.fixture(scope="module")
def model():
    return glyphtf.train(demo_corpus("train"))


def test_clean_and_disguised_text(model):
    corpus = demo_corpus("test")
    evaluation = evaluate(model, corpus.texts, corpus.labels)
    assert evaluation.overall.accuracy > 0.8
    scores = {kind: evaluation.slices[kind].accuracy for kind in KINDS}
    assert {kind: score for kind, score in scores.items() if score < FLOORS[kind]} == {}
    assert scores["padding"] == scores["spaces"] == evaluation.overall.accuracy


def test_the_readme_shows_what_the_model_does(model):
    readme = (Path(__file__).parents[1] / "README.md").read_text("utf-8")
    rows = re.findall(r"^\| `(.+)` \| (.+) \| (.+) \|$", readme, re.MULTILINE)
    typed, read, labels = map(list, zip(*rows, strict=True))
    assert (len(rows), model.restore(typed), answers(model, typed)) == (3, read, labels)


def test_clean_text_is_hardly_changed(model):
    texts = demo_corpus("test").texts
    changes = [c for restored in model.restore_with_changes(texts) for c in restored.changes]
    # The texts are lists of words, and spaces between Chinese or Japanese words are closed up.
    assert sum(len(change.typed.strip()) for change in changes) < 0.003 * sum(map(len, texts))


def test_sixteen_rows_a_label():
    corpus, test = demo_corpus("train"), demo_corpus("test")
    rows = []
    for label in corpus.label_counts():
        own = [row for row in zip(corpus.texts, corpus.labels, strict=True) if row[1] == label]
        rows += own[:: len(own) // 16][:16]
    model = glyphtf.train(*zip(*rows, strict=True))
    score = accuracy(model, test.texts, test.labels)
    assert score > 0.56
    assert model.predict(test.texts).max(axis=1).mean() == pytest.approx(score, abs=0.06)
