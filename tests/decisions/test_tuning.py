import json
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import glyphtf
from glyphtf import InputError
from glyphtf.decisions import DecisionRule
from glyphtf.decisions.tuning import tune
from glyphtf.labels import LabelSet


@pytest.fixture
def model(trained, toy):
    """Tuned, and unsure of a text that it knows nothing of."""
    model = trained("ngram").portable_copy()
    model.tune(toy.texts, toy.labels, precision=0.8)
    return model


def test_a_tuned_model_is_unsure_unless_asked_for_k_and_its_file_keeps_that(model, tmp_path):
    model.save(tmp_path / "tuned.keras")
    loaded = glyphtf.load_model(tmp_path / "tuned.keras")
    assert loaded.decisions == model.decisions
    [[(label, _)], unsure] = loaded.classify(["足球比赛", "好"])
    assert (label, unsure) == ("体育", [])
    assert len(loaded.classify(["好"], k=1)[0]) == 1


def test_another_rule_takes_effect_at_once_and_must_fit_the_model(model):
    assert model.classify(["好"]) == [[]]
    model.decisions = DecisionRule(False, [0.01] * 3)
    assert model.classify(["好"]) == model.classify(["好"], k=1)
    with pytest.raises(InputError, match="3 thresholds"):
        model.decisions = DecisionRule(False, [0.5] * 2)


def test_a_later_tuning_keeps_the_targets_of_other_labels(model, toy):
    result = model.tune(toy.texts, toy.labels, recall=0.8, only="経済")
    targets = {name: label.target for name, label in result.labels.items()}
    assert targets == {name: {"precision": 0.8} for name in model.labels} | {
        "経済": {"recall": 0.8}
    }


def test_repeated_rows_are_no_evidence_and_a_refusal_changes_nothing(model, toy):
    rule = model.decisions
    texts = [
        pad + text + "\u200b" * count for count in range(10) for pad in " 　" for text in toy.texts
    ]
    with pytest.raises(
        InputError, match=r"too small.* About 180 rows like these 60 .* supports 0.86"
    ):
        model.tune(texts, toy.labels * 20, precision=0.95)
    assert model.decisions is rule


def test_the_confidence_that_a_refusal_suggests_works(model, toy):
    with pytest.raises(InputError, match=r"give --confidence 0\.7\.$"):
        model.tune(toy.texts, toy.labels, precision=0.9)
    assert model.tune(toy.texts, toy.labels, precision=0.9, confidence=0.7).unmet == []


def test_a_label_that_cannot_be_promised_is_never_answered(model, toy, caplog):
    result = model.tune(toy.texts[:45], toy.labels[:45], precision=0.8)
    assert result.unmet == ["정치"] and "'정치': the data is too small" in caplog.text
    assert model.classify(toy.texts[40:]) == [[]] * 20
    with pytest.raises(InputError, match="'정치': the data is too small to promise recall"):
        model.tune(toy.texts[:45], toy.labels[:45], recall=0.8)


def test_a_label_that_the_model_lacks_counts_against_precision(model, toy):
    labels = ["料理" if row % 2 else label for row, label in enumerate(toy.labels)]
    with pytest.raises(InputError, match="Not tuned"):
        model.tune(toy.texts, labels, precision=0.8)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "either"),
        ({"precision": 0.9, "recall": 0.9}, "either"),
        ({"precision": 95}, "such as 0.95"),
        ({"recall": float("nan")}, "not nan"),
        ({"recall": 0.8, "confidence": 1}, "confidence"),
        ({"recall": 0.8, "only": ["料理"]}, "料理"),
        ({"recall": 0.8, "only": []}, "no label"),
    ],
)
def test_bad_options_are_named(trained, toy, options, message):
    with pytest.raises(InputError, match=message):
        trained("ngram").tune(toy.texts, toy.labels, **options)


@pytest.mark.parametrize("change", ["calibrate", "fit", "fine-tune"])
def test_changing_the_probabilities_drops_the_tuning_aloud(model, toy, caplog, change):
    if change == "calibrate":
        model.calibrate(toy.texts, toy.labels)
    elif change == "fit":
        model.fit(toy.texts, toy.labels, epochs=1, verbose=0)
    else:
        base, model = model, glyphtf.TextClassifier.from_corpus(toy.texts, toy.labels, base=model)
        assert base.decisions.is_tuned
    assert not model.decisions.is_tuned and "Tune again" in caplog.text


def test_exclusive_labels_share_a_text_only_when_that_is_asked_for():
    probabilities = np.random.default_rng(0).random((400, 2), "float32")
    guessing = SimpleNamespace(
        labels=["a", "b"],
        label_set=LabelSet(("a", "b"), multi_label=True),
        decisions=DecisionRule(True, (0.5, 0.5), ((0, 1),)),
        predict=lambda texts: probabilities,
    )
    arguments = guessing, list(map(str, range(400))), [["a"], ["b"]] * 200, None, 0.8, None, 0.9
    with pytest.raises(InputError, match=r"out of reach.*--overlap"):
        tune(*arguments, overlap=False)
    result = tune(*arguments, overlap=True)
    assert all(label.after.recall > 0.8 for label in result.labels.values())
    assert result.rule.untuned() == guessing.decisions


def test_the_commands_tune_test_and_say_unsure(cli, saved, toy_file, tmp_path):
    tuned, lines, table = tmp_path / "tuned.keras", tmp_path / "lines.txt", tmp_path / "in.csv"
    status, out, _ = cli("tune", saved("ngram"), toy_file, tuned, "--precision", 0.8)
    assert status == 0 and "100.0% → 100.0%" in out and "90% confidence" in out

    lines.write_text("好\n足球比赛\n", encoding="utf-8")
    assert cli("predict", tuned, lines)[1].startswith("unsure\n体育\t")
    first = json.loads(cli("predict", tuned, lines, "--json")[1].splitlines()[0])
    assert first == {"label": None, "score": None, "labels": [], "disguise": 0}

    table.write_text("label,text\n体育,好\n体育,足球比赛\n", encoding="utf-8")
    cli("predict", tuned, table, "--output", tmp_path / "out.csv")
    assert pd.read_csv(tmp_path / "out.csv")["predicted_label"].tolist() == ["unsure", "体育"]
    scores = json.loads(cli("test", tuned, table, "--json")[1])
    assert [scores[key] for key in ("accuracy", "coverage", "accuracy_when_answered")] == [
        0.5,
        0.5,
        1,
    ]


def test_a_refused_tuning_writes_nothing(cli, saved, toy_file, tmp_path):
    tuned = tmp_path / "tuned.keras"
    status, _, err = cli(
        "tune", saved("ngram"), toy_file, tuned, "--recall", 0.99, "--label", "体育"
    )
    assert status == 1 and "too small" in err and not tuned.exists()
