import enum
import pickle
import random
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.model_selection import GridSearchCV, KFold, cross_val_predict, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils import InputTags, estimator_checks
from sklearn.utils.validation import validate_data

import glyphtf
from glyphtf import InputError
from glyphtf.sklearn import GlyphClassifier

QUICK = GlyphClassifier("ngram", epochs=4)
Colour = enum.Enum("Colour", "RED GREEN BLUE")


@pytest.fixture
def calls(monkeypatch):
    """Stands in for `train` with a model that learns its texts by heart, and records each call."""
    calls = []

    def train(texts, rows, architecture, **options):
        calls.append({"texts": list(texts), "labels": rows, **options})
        multi_label = isinstance(rows[0], list)
        answers = {t: row if multi_label else [row] for t, row in zip(texts, rows, strict=True)}
        return ByHeart(answers=answers, multi_label=multi_label)

    monkeypatch.setattr(glyphtf, "train", train)
    return calls


class ByHeart(SimpleNamespace):
    @property
    def labels(self):
        return sorted({label for row in self.answers.values() for label in row})

    def predict(self, texts):
        flags = [[name in self.answers.get(text, ()) for name in self.labels] for text in texts]
        scores = 0.01 + 0.9 * np.array(flags)
        return scores if self.multi_label else scores / scores.sum(axis=1, keepdims=True)

    def classify(self, texts):
        return [[(label, 0.91) for label in self.answers.get(text, ())] for text in texts]


def test_a_fit_leaves_the_random_state_alone_and_pickles_in_a_pipeline(toy):
    random.seed(1)
    np.random.seed(1)
    table = pd.DataFrame({"id": range(60), "text": toy.texts}, index=range(100, 160))
    pipeline = make_pipeline(make_column_transformer(("passthrough", ["text"])), clone(QUICK))
    pipeline.fit(table, toy.labels)
    copy = pickle.loads(pickle.dumps(pipeline))
    assert copy.predict(table).tolist() == toy.labels
    np.testing.assert_allclose(copy.predict_proba(table), pipeline.predict_proba(table), atol=1e-6)
    assert copy[-1].model_.labels == copy.classes_.tolist()
    assert random.random() == random.Random(1).random()
    assert np.random.random() == np.random.RandomState(1).random()


def test_a_grid_search_in_two_processes(toy):
    search = GridSearchCV(QUICK, {"epochs": [4]}, cv=KFold(2, shuffle=True, random_state=0))
    search.set_params(n_jobs=2, refit=False, error_score="raise")
    assert search.fit(pd.Series(toy.texts), toy.labels).best_score_ > 0.9


def test_an_indicator_matrix_with_an_empty_column(toy):
    flags = pd.get_dummies(toy.labels).assign(never=False, always=True)
    estimator = clone(QUICK).set_params(epochs=10, class_weight="balanced").fit(toy.texts, flags)
    assert estimator.predict(toy.texts).tolist() == flags.astype(int).to_numpy().tolist()
    assert not estimator.predict_proba(toy.texts)[:, 3].any()
    assert "always" in estimator.model_.labels


@pytest.mark.parametrize("form", [np.array, sparse.csr_array, sparse.csc_matrix, np.ndarray.tolist])
def test_indicators_come_back_as_they_were_given(calls, form):
    flags = np.array([[1, 1], [0, 1], [0, 0]])
    answers = GlyphClassifier().fit(list("abc"), form(flags)).predict(list("abc"))
    assert sparse.issparse(answers) == sparse.issparse(form(flags))
    assert sparse.csr_array(answers).toarray().tolist() == flags.tolist()


@pytest.mark.parametrize(
    "classes",
    [
        [10, 2, -1],
        [True, False],
        [1.0, 0.0],
        [1, "1", "a"],
        [(0, 1), (1, 0)],
        list(Colour),
        [b"\xff", b"a"],
    ],
    ids=str,
)
def test_any_hashable_label_comes_back_as_it_was(calls, classes):
    texts = list("abc")[: len(classes)]
    answers = GlyphClassifier().fit(texts, classes).predict(texts).tolist()
    assert [(type(label), label) for label in answers] == [(type(c), c) for c in classes]


def test_cross_validation_keeps_the_order_of_classes(calls):
    texts, labels = list("abcabc"), [10, 2, 7] * 2
    assert cross_val_score(GlyphClassifier(), texts, labels, cv=2).tolist() == [1, 1]
    held_out = cross_val_predict(GlyphClassifier(), texts, labels, cv=2, method="predict_proba")
    assert held_out.argmax(axis=1).tolist() == [2, 0, 1] * 2


def test_weights_and_options_reach_train(calls):
    estimator = GlyphClassifier(class_weight="balanced", random_state=7, options={"face": "JP"})
    estimator.fit(list("abcde"), [0, 1, 1, 1, 2], sample_weight=[2, 1, 1, 1, 0])
    [call] = calls
    assert (call["texts"], call["sample_weight"].tolist()) == (list("abcd"), [2, 1, 1, 1])
    assert call["class_weight"] == pytest.approx({"0": 2.5 / 2, "1": 2.5 / 3})  # by weighted counts
    assert (call["seed"], call["face"], estimator.classes_.tolist()) == (7, "JP", [0, 1, 2])
    estimator.set_params(class_weight={1: 5}).fit(list("ab"), [0, 1])
    assert calls[1]["class_weight"] == {"0": 1, "1": 5}


@pytest.mark.parametrize(
    ("texts", "labels", "message"),
    [
        ([["a", "b"], ["c", "d"]], [0, 1], "one column"),
        ("ab", [0, 1], "one column"),
        (["a", "b"], ["x", None], "Label 1 of y is missing"),
        (["a", "b"], [["x"], ["x", "y"]], "MultiLabelBinarizer"),
        (["a", "b"], pd.Series([["x"], ["y"]]), "MultiLabelBinarizer"),
        (["a", "b"], [[-1, 1], [1, -1]], "0 and 1"),
    ],
)
def test_bad_data_is_named(calls, texts, labels, message):
    with pytest.raises(InputError, match=message):
        GlyphClassifier().fit(texts, labels)


class Spelled(list):
    pass


class OnNumbers(GlyphClassifier):
    """scikit-learn's checks pass tables of numbers, so this spells each row as a text."""

    def fit(self, X, y, sample_weight=None):
        return super().fit(self._spelled(X, reset=True), y, sample_weight)

    def predict_proba(self, X):
        return super().predict_proba(self._spelled(X))

    def predict(self, X):
        return super().predict(self._spelled(X))

    def _spelled(self, X, reset=False):
        if isinstance(X, Spelled):
            return X
        return Spelled(map(str, validate_data(self, X, reset=reset).astype(float).tolist()))

    def __sklearn_tags__(self):
        tags = super().__sklearn_tags__()
        tags.input_tags = InputTags()
        return tags


@pytest.mark.filterwarnings("ignore")
def test_the_estimator_checks_that_apply_to_text(calls):
    results = estimator_checks.check_estimator(OnNumbers(), on_fail=None)
    failed = {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"}
    assert failed == {}
    assert sum(result["status"] == "passed" for result in results) >= 50
