import json
import os
import subprocess
import sys
import unicodedata

import keras
import numpy as np
import pandas as pd
import pytest
import tensorflow as tf

import glyphtf
from checks import FAMILIES, rewritten
from glyphtf import InputError, TextClassifier
from glyphtf.architectures import ARCHITECTURES
from glyphtf.classifier import FORMAT_VERSION
from glyphtf.glyphs import DEFAULT_FONT
from glyphtf.text import as_strings, code_points

every_architecture = pytest.mark.parametrize("name", ARCHITECTURES)


@pytest.fixture(scope="module")
def small(toy):
    """One quick model for the tests of `fit`, each of which starts from the same weights."""
    keras.utils.set_random_seed(0)
    model = TextClassifier.from_corpus(toy.texts, toy.labels, "lookup", max_length=2)
    return model, model.get_weights()


@pytest.fixture
def model(small):
    small[0].set_weights(small[1])
    return small[0]


@every_architecture
def test_answers_do_not_depend_on_the_batch(trained, name):
    texts = ["", "好", "足球" * 150, "\0", " "]
    together = trained(name).predict(texts)
    np.testing.assert_allclose(together.sum(axis=1), 1, atol=1e-5)
    alone = np.concatenate([trained(name).predict([text]) for text in texts])
    np.testing.assert_allclose(together, alone, atol=1e-4)
    assert trained(name).predict([]).shape == (0, 3)
    assert trained(name).classify([]) == []


@every_architecture
def test_equivalent_spellings_get_one_answer(trained, name):
    first = ["ＡＢＣ１２３", "ｶﾞｲﾄﾞ", "한국어", "葛\U000e0100城", "足\u200b球"]
    second = ["ABC123", "ガイド", unicodedata.normalize("NFD", "한국어"), "葛城", "足球"]
    np.testing.assert_allclose(trained(name).predict(first), trained(name).predict(second), 0, 1e-6)


@every_architecture
def test_a_million_characters_get_an_answer(trained, name):
    repeats = 3_334 if name == "clcnn" else 333_334  # a million of its windows take a minute
    assert np.isfinite(trained(name).predict(["足球 " * repeats, "好"])).all()


def test_every_family_reloads_in_a_new_process_under_the_c_locale(trained, saved, toy, tmp_path):
    odd = ["足\u3000球", "株\n価", "국\u2028회", ""]
    model = TextClassifier.from_corpus(toy.texts + odd, [*toy.labels, *toy.labels[:4]], "lookup")
    model.save(tmp_path / "odd.keras")
    models = {str(saved(name)): trained(name) for name in FAMILIES}
    models[str(tmp_path / "odd.keras")] = model
    texts = [*odd, "淸刋𠮷", "足球比赛"]
    script = (
        "import json, sys, warnings, glyphtf, keras\n"
        "warnings.simplefilter('error', UserWarning)\n"
        "paths, texts = json.load(sys.stdin)\n"
        "models = map(keras.saving.load_model, paths)\n"
        "print(json.dumps([[m.labels, m.predict(texts).tolist()] for m in models]))"
    )
    result = subprocess.run(
        [sys.executable, "-c", script],
        input=json.dumps([list(models), texts]),
        env={**os.environ, "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stderr
    for original, (labels, answers) in zip(models.values(), json.loads(result.stdout), strict=True):
        assert labels == original.labels
        np.testing.assert_allclose(answers, original.predict(texts), atol=1e-4)


@pytest.mark.parametrize("kind", [list, np.array, pd.Series, tf.constant, "rows", "batches"])
def test_fit_takes_every_kind_of_column(model, toy, kind):
    texts, labels = [*toy.texts, ""], [*toy.labels, "体育"]
    if isinstance(kind, str):
        rows = tf.data.Dataset.from_tensor_slices((texts, labels)).shuffle(99, seed=0)
        columns = [rows.batch(8) if kind == "batches" else rows]
        validation = columns[0]
    else:
        columns = validation = (kind(texts), kind(labels))
    history = model.fit(*columns, batch_size=8, epochs=3, validation_data=validation, verbose=0)
    assert history.history["val_accuracy"][-1] > 0.9
    assert np.isfinite(history.history["loss"]).all()
    assert model.evaluate(*columns, verbose=0, return_dict=True)["accuracy"] > 0.9
    assert model.predict(columns[0]).shape == (61, 3)


def test_validation_split_is_not_the_tail_of_a_sorted_corpus(model, toy):
    history = model.fit(toy.texts, toy.labels, 8, 3, verbose=0, validation_split=0.33)
    assert history.history["val_accuracy"][-1] > 0.8


def test_class_and_sample_weights_scale_the_loss(model, toy):
    def loss(**weights):
        start = model.get_weights()
        history = model.fit(toy.texts, toy.labels, 60, 1, verbose=0, **weights).history
        model.set_weights(start)
        return history["loss"][0]

    by_row = loss(sample_weight=[4 if label == "経済" else 1 for label in toy.labels])
    assert by_row == pytest.approx(2 * loss(), rel=0.05)
    assert loss(class_weight={"経済": 4}) == pytest.approx(by_row, rel=1e-4)
    assert loss(class_weight={1: 4}) == pytest.approx(by_row, rel=1e-4)


def test_predictions_follow_the_weights(model, toy):
    before = model.predict(toy.texts)
    model.fit(toy.texts, toy.labels, epochs=1, verbose=0)
    assert not np.allclose(model.predict(toy.texts), before)


def test_calibration_undoes_overconfidence(model, toy):
    model.fit(toy.texts, toy.labels, 8, 8, verbose=0)
    noisy = [label if row % 2 else "体育" for row, label in enumerate(toy.labels)]
    before = model.evaluate(toy.texts, noisy, verbose=0)[0]
    model.calibrate(toy.texts, noisy)
    assert model.evaluate(toy.texts, noisy, verbose=0)[0] < 0.8 * before


def test_classify_ranks(trained):
    model = trained("lookup")
    [ranked] = model.classify(["足球比赛"], k=9)
    assert [score for _, score in ranked] == sorted(model.predict(["足球比赛"])[0], reverse=True)
    assert model.classify(["足球比赛"]) == [ranked[:1]]
    assert ranked[0][0] == "体育"
    assert model.embed(["足球", ""]).shape == (2, 400)


def test_mistakes_are_named(model, toy):
    with pytest.raises(InputError, match="'其他' is not one of"):
        model.fit(["好"], ["其他"])
    with pytest.raises(InputError, match="2 texts but 1 labels"):
        model.fit(["好", "好"], ["体育"])
    with pytest.raises(InputError, match="Choose from"):
        TextClassifier.from_corpus(toy.texts, toy.labels, "bert")
    with pytest.raises(InputError, match="Unknown option 'validation_data'"):
        glyphtf.train(toy.texts, toy.labels, "late", validation_data=None)
    with pytest.raises(InputError, match="Labels are missing"):
        glyphtf.train(pd.Series(toy.texts))
    with pytest.raises(InputError, match="architecture='ngram'"):
        glyphtf.train(glyphtf.Corpus(toy.texts, toy.labels), "ngram")
    with pytest.raises(InputError, match="over the limit"):
        model.predict(tf.data.Dataset.from_tensor_slices(["a" * 16_000_001]))
    with pytest.raises(InputError, match="from 0 to 1"):
        model.fit(toy.texts, toy.labels, validation_split=20)


def test_a_model_loaded_without_compiling_saves(saved, tmp_path):
    keras.saving.load_model(saved("ngram"), compile=False).save(tmp_path / "again.keras")
    assert len(glyphtf.load_model(tmp_path / "again.keras").labels) == 3


def by_network(model, texts):
    return model.network(model.features.encode(code_points(as_strings(texts))))["probabilities"]


def test_missing_glyphs_and_unread_text_are_reported(caplog):
    TextClassifier.from_corpus(["\U0002a6d5" * 50, "好"], ["a", "b"], "lookup")
    assert "U+2A6D5" in caplog.text
    assert "first 10 characters" in caplog.text


def test_a_newer_format_is_refused(saved, tmp_path):
    versions = f'"format_version": {FORMAT_VERSION}', '"format_version": 99'
    with pytest.raises(InputError, match="Upgrade glyphtf"):
        glyphtf.load_model(rewritten(saved("lookup"), tmp_path / "new.keras", *versions))


def test_only_the_formats_that_read_text_are_exported(trained, tmp_path):
    with pytest.raises(InputError, match="For litert, export `network`"):
        trained("ngram").export(tmp_path / "model.tflite", format="litert")
    assert not list(tmp_path.iterdir())


def test_loading_runs_no_code_from_the_file(trained, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model = trained("lookup").portable_copy()
    marking = keras.layers.Lambda(lambda x: (open("ran", "w").close(), x)[1])
    outputs = {**model.network.output, "embedding": marking(model.network.output["embedding"])}
    parts = model.features, model.label_set, "lookup", model.plan, model.character_counts
    TextClassifier(keras.Model(model.network.input, outputs), *parts).save("code.keras")
    os.remove("ran")
    with pytest.raises(InputError, match="Cannot load"):
        glyphtf.load_model("code.keras")
    assert not os.path.exists("ran")


@every_architecture
def test_empty_and_odd_texts_train_and_reload(toy, name, tmp_path):
    texts = ["足\u3000球", "株\n価", "국\u2028회", ""]
    model = TextClassifier.from_corpus(texts, list("abab"), name, characters=toy.characters)
    model.compile(run_eagerly=True)
    assert np.isfinite(model.fit(texts, list("abab"), epochs=1, verbose=0).history["loss"]).all()
    model.save(tmp_path / "odd.keras")
    loaded = glyphtf.load_model(tmp_path / "odd.keras")
    assert loaded.character_counts == model.character_counts
    np.testing.assert_allclose(by_network(loaded, texts), by_network(model, texts), equal_nan=False)


def test_a_saved_classifier_keeps_its_font_and_face(tmp_path):
    def vectors(**options):
        keras.utils.set_random_seed(0)
        model = TextClassifier.from_corpus(
            ["直", "骨"], "ab", "visual", characters="直骨", **options
        )
        model.save(tmp_path / "model.keras")
        return model.embed_characters("直骨")

    font = tmp_path / "mine.ttc"
    font.symlink_to(DEFAULT_FONT)
    chinese, japanese = vectors(face="SC"), vectors(fonts=font, face="JP")
    font.unlink()
    loaded = glyphtf.load_model(tmp_path / "model.keras").embed_characters("直骨")
    np.testing.assert_array_equal(loaded, japanese)
    assert (loaded != chinese).any(axis=1).all()
