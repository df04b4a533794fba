"""What users of Keras and scikit-learn expect of `fit`, `evaluate` and their kin."""

import keras
import numpy as np
import pandas as pd
import pytest
import tensorflow as tf
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.utils.class_weight import compute_class_weight

import glyphtf
from glyphtf import InputError, TextClassifier
from glyphtf.architectures import ARCHITECTURES
from glyphtf.labels import LabelSet
from glyphtf.training import pipelines, splits

MIXED = ["足", "株価銀行円高" * 20, "", "국회 선거", "足球比赛", "円高", "국회"]
LABELS = ["体育", "体育", "体育", "体育", "経済", "経済", "정치"]
WEIGHTS = [1, 0.5, 2, 0, 3, 1, 1]
BALANCED = {"体育": 7 / 12, "経済": 7 / 6, "정치": 7 / 3}


@pytest.fixture(scope="module")
def still(trained):
    """A trained `ngram` that further training does not move."""
    model = trained("ngram").portable_copy()
    model.optimizer.learning_rate = 0.0
    return model


def fitted_loss(model, *columns, **options):
    return model.fit(*columns, epochs=1, verbose=0, **options).history["loss"][0]


@pytest.mark.parametrize("name", ARCHITECTURES)
def test_evaluate_gives_one_result_at_any_batch_size(trained, name):
    def evaluate(size):
        return trained(name).evaluate(MIXED, LABELS, size, verbose=0, sample_weight=WEIGHTS)

    whole = trained(name).test_on_batch(MIXED, LABELS, WEIGHTS)
    assert evaluate(1) == pytest.approx(whole, rel=1e-4)
    assert evaluate(3) == pytest.approx(whole, rel=1e-4)


def test_several_labels_and_fit_also_give_one_loss():
    labels = [[label, "all"][: row % 3] for row, label in enumerate(LABELS)]
    model = TextClassifier.from_corpus(MIXED, labels, "ngram")
    model.fit(MIXED, labels, epochs=3, verbose=0)
    model.optimizer.learning_rate = 0.0
    whole = model.evaluate(MIXED, labels, 7, verbose=0)
    assert model.evaluate(MIXED, labels, 2, verbose=0) == pytest.approx(whole, rel=1e-4)
    in_pairs, at_once = (fitted_loss(model, MIXED, labels, size) for size in (2, 7))
    assert in_pairs == pytest.approx(at_once, rel=1e-4)


def test_the_on_batch_methods_take_raw_texts_and_trace_once(trained, monkeypatch):
    model = trained("ngram").portable_copy()
    np.testing.assert_array_equal(model.predict_on_batch(MIXED), model.predict(MIXED))
    before = model.test_on_batch(MIXED, LABELS, return_dict=True)
    model.train_on_batch(pd.Series(MIXED), np.array(LABELS))
    monkeypatch.setattr(tf, "function", None)
    for _ in range(15):
        model.train_on_batch(MIXED[1:], LABELS[1:])
    assert model.test_on_batch(MIXED, LABELS, return_dict=True)["loss"] < before["loss"] / 2
    with pytest.raises(InputError, match="7 texts but 1 labels"):
        model.train_on_batch(MIXED, LABELS[:1])


def test_a_callback_list_works_as_a_list_does(still):
    history = keras.callbacks.History()
    still.fit(MIXED, LABELS, epochs=2, verbose=0, callbacks=keras.callbacks.CallbackList([history]))
    assert history.epoch == [0, 1]


def test_balanced_weights_for_every_kind_of_input(still):
    expected = fitted_loss(still, MIXED, LABELS, sample_weight=[BALANCED[x] for x in LABELS])
    assert expected != pytest.approx(fitted_loss(still, MIXED, LABELS), rel=0.01)
    rows = tf.data.Dataset.from_tensor_slices((MIXED, LABELS))
    losses = [
        fitted_loss(still, MIXED, LABELS, class_weight=pd.Series(BALANCED)),
        fitted_loss(still, iter(MIXED), iter(LABELS), class_weight="balanced"),
        fitted_loss(still, rows, batch_size=2, class_weight="balanced"),
        still.train_on_batch(MIXED, LABELS, class_weight="balanced")[0],
    ]
    assert losses == pytest.approx([expected] * 4, rel=1e-4)
    with pytest.raises(InputError, match="may be endless"):
        still.fit(rows.repeat(), steps_per_epoch=1, class_weight="balanced")


def test_train_balances_a_corpus_in_memory_or_streamed(monkeypatch):
    def answers(*data, class_weight):
        options = {"valid": ([], []), "epochs": 1, "class_weight": class_weight}
        return glyphtf.train(*data, architecture="ngram", **options).predict(MIXED)

    expected = answers(MIXED, LABELS, class_weight=BALANCED)
    monkeypatch.setattr(splits, "MOST_CHARACTERS_IN_MEMORY", 10)
    for data in (MIXED, LABELS), ([glyphtf.Corpus(MIXED, LABELS)],):
        np.testing.assert_allclose(answers(*data, class_weight="balanced"), expected, atol=1e-4)


ROWS = st.tuples(st.lists(st.sampled_from("abcd"), min_size=1, unique=True), st.floats(0.5, 4))


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.lists(ROWS, min_size=1, max_size=8), st.booleans())
def test_balanced_weights_are_scikit_learns_over_the_labels_occurrences(rows, multi_label):
    rows = [(labels if multi_label else labels[:1], weight) for labels, weight in rows]
    occurrences, weights = zip(*[(x, w) for labels, w in rows for x in labels], strict=True)
    present = np.unique(occurrences)
    expected = compute_class_weight(
        "balanced", classes=present, y=np.array(occurrences), sample_weight=np.array(weights)
    )
    label_set = LabelSet(tuple("abcd"), multi_label)
    y = [labels if multi_label else labels[0] for labels, _ in rows]
    counts = pipelines.count_labels(None, y, [weight for _, weight in rows], label_set)
    ours = label_set.weights("balanced", lambda: counts)
    np.testing.assert_allclose(ours[np.isin(label_set.names, present)], expected, rtol=1e-5)


@pytest.mark.parametrize(
    ("class_weight", "message"),
    [
        ("auto", '"balanced" or a dict'),
        ([1, 2, 3], '"balanced" or a dict'),
        ({"体育": -1}, "'体育' must be 0 or more"),
        ({"体育": float("nan")}, "'体育' must be 0 or more"),
        ({"其他": 1}, "'其他' is not one of"),
    ],
)
def test_other_class_weights_are_refused(still, class_weight, message):
    with pytest.raises(InputError, match=message):
        still.fit(MIXED, LABELS, class_weight=class_weight)
