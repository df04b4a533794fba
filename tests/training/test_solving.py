import logging
import random
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics import roc_auc_score
from sklearn.svm import LinearSVC
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import glyphtf
from checks import accuracy, answers, assert_same, selected
from glyphtf import InputError
from glyphtf.training.monitoring import monitor_for
from glyphtf.training.solving.newton import newton_steps
from glyphtf.training.solving.search import FIRST_STEPS

WORDS = [chr(0x4E00 + 7 * number) + chr(0x6000 + 7 * number) for number in range(200)]


def noisy(counts, seed=0):
    """Texts of eight words. Each word is one of the label's own ten at a chance of 15%."""
    draws, texts, labels = random.Random(seed), [], []
    for number, (label, count) in enumerate(counts.items()):
        own = WORDS[10 * number : 10 * number + 10]
        for _ in range(count):
            pools = (own if draws.random() < 0.15 else WORDS for _ in range(8))
            texts.append("".join(map(draws.choice, pools)))
            labels.append(label)
    return texts, labels


def operator_of(matrix):
    return SimpleNamespace(
        scores=matrix.__matmul__,
        transposed=matrix.T.__matmul__,
        curvatures=(matrix * matrix).T.__matmul__,
    )


def test_a_few_newton_steps_suffice_where_some_columns_are_in_every_text():
    draws = np.random.default_rng(0)
    rare = sparse.random_array((20_000, 10_000), density=5e-4, random_state=draws)
    common = draws.normal(size=(20_000, 50)) / np.arange(1, 51)
    operator = operator_of(sparse.hstack([rare, sparse.csr_array(common)], "csr"))
    signs = np.sign(
        operator.scores(draws.normal(size=(10_050, 1))) + draws.normal(size=(20_000, 1))
    )

    def objective(steps):
        start = np.zeros((10_050, 1))
        weights = newton_steps(operator, signs, 0 * signs, np.ones_like(signs), start, steps)
        return np.sum(weights**2) + np.sum(np.maximum(1 - signs * operator.scores(weights), 0) ** 2)

    assert objective(FIRST_STEPS) < 1.005 * objective(40)


def test_newtons_method_finds_the_weights_of_scikit_learns_svm():
    draws = np.random.default_rng(0)
    rows = draws.normal(size=(80, 12)).astype("float32")
    labels, weights = (rows[:, :3] + draws.normal(size=(80, 3))).argmax(axis=1), draws.random(80)
    svm = LinearSVC(C=0.5, fit_intercept=False, tol=1e-8)
    expected = [svm.fit(rows, labels == n, weights).coef_[0].copy() for n in range(3)]

    operator = operator_of(rows)
    signs = np.where(labels[:, None] == range(3), 1, -1).astype("float32")
    costs, start = (2 * svm.C * weights[:, None]).astype("float32"), np.zeros((12, 3), "float32")
    found = newton_steps(operator, signs, np.zeros_like(signs), costs, start, steps=10)
    np.testing.assert_allclose(found.T, expected, atol=1e-3)


@pytest.mark.parametrize(
    ("name", "label_count"), [("ngram", 17), ("hybrid", 40), ("hybrid", 260), ("ngram", 1000)]
)
def test_many_labels_are_told_apart_in_a_small_table(many_labels, name, label_count, tmp_path):
    glyphtf.train(*many_labels(label_count), name).save(tmp_path / "model.keras")
    model = glyphtf.load_model(tmp_path / "model.keras")
    texts, labels = many_labels(label_count, 2, seed=1)
    assert accuracy(model, texts, labels) >= 0.98
    assert model.predict(texts).max(axis=1).mean() > 0.9
    assert model.network.count_params() < 16 * len(model.features.tables.vocabulary.keys)


@pytest.mark.parametrize("label_count", [30, 300])
def test_several_of_many_labels(many_labels, label_count):
    def corpus(seed):
        texts, labels = many_labels(label_count, seed=seed)
        pairs = list(zip(range(len(texts)), range(7, len(texts)), strict=False))
        rows = [[label] for label in labels] + [[labels[a], labels[b]] for a, b in pairs]
        return texts + [texts[a] + texts[b] for a, b in pairs], rows

    texts, rows = corpus(seed=1)
    given = selected(glyphtf.train(*corpus(seed=0), "ngram"), texts)
    assert np.mean([found == set(row) for found, row in zip(given, rows, strict=True)]) > 0.9


@pytest.mark.parametrize("options", [{}, {"epochs": 3}], ids=["solved", "steps"])
def test_the_estimate_and_the_confidence_hold_on_new_text_despite_repeated_rows(options):
    texts, labels = noisy(dict.fromkeys("abc", 300))
    model = glyphtf.train(texts * 2, labels * 2, "ngram", **options)
    new = noisy(dict.fromkeys("abc", 1000), seed=1)
    low, high = model.estimate.interval
    assert low < accuracy(model, *new) < high < 0.9
    confidence = model.predict(new[0]).max(axis=1).mean()
    assert confidence == pytest.approx(accuracy(model, *new), abs=0.06)


def test_every_row_twice_gives_the_model_and_the_estimate_of_every_row_once():
    texts, labels = noisy(dict.fromkeys("abc", 100))
    once, twice = (glyphtf.train(texts * n, labels * n, "ngram") for n in (1, 2))
    assert twice.estimate == once.estimate and once.estimate.texts == 300
    assert_same(twice.predict(texts), once.predict(texts))


def test_given_validation_texts_make_the_estimate(toy):
    valid = toy.texts[:24], ["体育"] * 24
    estimate = glyphtf.train(toy.texts, toy.labels, "ngram", valid=valid).estimate
    assert (estimate.texts, estimate.accuracy) == (24, pytest.approx(20 / 24))
    assert estimate.interval == pytest.approx((0.6415, 0.9332), abs=1e-4)
    assert estimate.recalls == {"体育": (20, 24, 20)}


def test_a_rare_label_is_ranked_well_and_named_and_class_weights_favour_it(caplog):
    caplog.set_level(logging.INFO, "glyphtf")
    corpus, new = noisy({"usual": 3000, "rare": 30}), noisy({"usual": 500, "rare": 500}, seed=1)
    model = glyphtf.train(*corpus, "ngram")
    assert list(model.estimate.recalls) == ["rare", "usual"]
    assert "Lowest recall: 'rare'" in caplog.text and "Almost never answered: 'rare'" in caplog.text
    assert roc_auc_score(np.equal(new[1], "rare"), model.predict(new[0])[:, 0]) > 0.77

    balanced = glyphtf.train(*corpus, "ngram", class_weight="balanced")
    found, more = (answers(m, new[0][500:]).count("rare") for m in (model, balanced))
    assert more > found


def test_the_epoch_is_chosen_by_ranking_where_a_label_is_rare(trained, toy):
    model = trained("ngram")
    assert monitor_for(model, (toy.texts, toy.labels)) == ("val_accuracy", [])
    name, [callback] = monitor_for(model, (toy.texts[:21], toy.labels[:21]))
    callback.set_model(model)
    callback.on_epoch_end(0, logs := {})
    assert logs == {name: 1} and name == "val_mean_average_precision"


def test_sample_weights_decide_between_contradictory_rows(toy):
    texts, labels = toy.texts * 2, ["a"] * 60 + ["b"] * 60
    weights = [5] * 20 + [1] * 60 + [5] * 40
    model = glyphtf.train(texts, labels, "ngram", sample_weight=weights)
    assert answers(model, toy.texts) == ["a"] * 20 + ["b"] * 40
    for weight in -1, 0, np.nan:
        with pytest.raises(InputError, match="0 or more, and not all 0"):
            glyphtf.train(texts, labels, "ngram", sample_weight=[weight] * 120)


@pytest.mark.parametrize("measure", ["accuracy", "micro_f1"])
def test_solving_logs_curves_matrix_and_projector(toy, tmp_path, measure):
    labels = toy.labels if measure == "accuracy" else [[label] for label in toy.labels]
    glyphtf.train(toy.texts, labels, "ngram", logdir=tmp_path)

    def count(folder, tag):
        return len(EventAccumulator(str(tmp_path / "ngram" / folder)).Reload().Tensors(tag))

    curves = [
        (part, f"epoch_{name}") for part in ("train", "validation") for name in ("loss", measure)
    ]
    [steps] = {count(*curve) for curve in [*curves, ("confusion", "confusion_matrix")]}
    assert steps > 1
    assert len((tmp_path / "ngram/train/texts.tsv").read_text().splitlines()) == 60


def test_a_model_too_large_to_open_is_not_built(toy, monkeypatch):
    monkeypatch.setattr("glyphtf.architectures.linear_weights.MAX_WEIGHTS", 10)
    with pytest.raises(glyphtf.InputError, match="the limit is 10"):
        glyphtf.train(toy.texts, toy.labels, "ngram")
