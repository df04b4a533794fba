import numpy as np
import pytest

import glyphtf
from checks import accuracy, answers, assert_same, disguise
from glyphtf import InputError, TextClassifier

both = pytest.mark.parametrize("name", ["ngram", "hybrid"])


def test_glyphs_read_look_alikes_that_training_never_met(solved, toy):
    typed = ["砚扬直播足球比赛", "足王求比赛"]
    assert solved("hybrid").restore(typed) == ["现场直播足球比赛", "足球比赛"]
    blind = glyphtf.train(toy.texts[:20] + toy.texts[:2], ["a"] * 20 + ["b"] * 2, glyphs=False)
    assert blind.restore(typed) == solved("ngram").restore(typed) == typed


def test_unseen_characters_have_their_own_vectors(solved):
    vectors = solved("hybrid").embed_characters("淸刋𠮷")
    assert len(np.unique(vectors, axis=0)) == 3


def test_a_word_that_training_never_met_is_known_by_its_meaning():
    model = glyphtf.train(["寿司", "ラーメン", "電車", "飛行機"], ["food", "food", "ride", "ride"])
    assert answers(model, ["鯖", "餃子", "トラック"]) == ["food", "food", "ride"]


@both
def test_the_other_script_gives_the_same_answers(solved, name):
    assert_same(*solved(name).predict(["比赛冠军銀行", "比賽冠軍银行"]))


@both
@pytest.mark.parametrize("text", ["足球株価", "足★求★株★価★국", "구ㄱ회 円高"])
def test_padding_changes_nothing(solved, name, text):
    padded = [
        " " * 20 + text,
        *map(text.ljust, (40, 63, 64)),
        text + "\u3000" * 100,
        " ".join(text),
    ]
    model = solved(name)
    assert_same(model.predict(padded), model.predict([text] * len(padded)))
    assert_same(disguise(model, padded), disguise(model, [text] * len(padded)))


def test_spaces_between_the_words_of_the_training_text_change_nothing(solved, toy):
    spaced = [f"{text[:2]} {text[2:]}" for text in toy.texts]
    model, mixed = glyphtf.train(spaced, toy.labels, "ngram"), ["足球株価", "국회 銀行 円高"]
    assert_same(model.predict(mixed), solved("ngram").predict(mixed))


@both
def test_unfamiliar_text_gets_about_the_labels_base_rates(name, many_labels):
    texts, labels = many_labels(12, 10)
    labels = ["toxic" if label < "n004" else "clean" for label in labels]
    model = glyphtf.train(texts, labels, name)
    strange = ["https://example.com/news?id=7", "Good morning everyone", ""]
    np.testing.assert_allclose(model.predict(strange), [[2 / 3, 1 / 3]] * 3, atol=0.1)
    assert model.predict(texts).max(axis=1).mean() > 0.9


def test_labels_that_exclude_each_other_are_never_answered_together(many_labels):
    texts, labels = many_labels(4, 30)
    rows = [["clean"] if label < "n002" else ["abuse", label] for label in labels]
    model = glyphtf.train(texts, rows, "ngram")
    mixed = [a + b for a, b in zip(texts, texts[::-1], strict=True)]
    given = [dict(answer).keys() for answer in model.classify([*mixed, "https://example.com", ""])]
    assert not any({"clean", "abuse"} <= labels for labels in given)
    assert all(any(label in labels for labels in given) for label in ("clean", "abuse"))


@both
def test_folding_keeps_the_answers(toy, name):
    model = TextClassifier.from_corpus(toy.texts, toy.labels, name)
    draws = np.random.default_rng(0)
    for weight in model.network.trainable_weights:
        weight.assign(draws.normal(0, 0.05, weight.shape))
    texts = [*toy.texts, "", "寿司とラーメン", "足★求★比★塞", "株価株価株価!", "".join(toy.texts)]
    folded, expected = model.finished(), model.predict(texts)
    assert folded is not model and folded.finished() is folded
    assert expected.std(axis=0).min() > 0.02
    assert_same(folded.predict(texts), expected)


@pytest.mark.parametrize("label_count", [17, 300])
def test_plain_fit_learns_many_labels(many_labels, label_count):
    texts, labels = many_labels(label_count)
    model = TextClassifier.from_corpus(texts, labels, "ngram")
    model.fit(texts, labels, epochs=3, verbose=0)
    assert accuracy(model, *many_labels(label_count, seed=1)) > 0.97
    assert model.network.count_params() < 16 * len(model.features.tables.vocabulary.keys)


def test_one_character_texts_and_a_tiny_vocabulary():
    model = TextClassifier.from_corpus(["a", "b"], [0, 1], characters="a好", vocabulary_size=1)
    assert np.isfinite(model.predict(["a", "好", ""])).all()
    with pytest.raises(InputError, match="at least 1"):
        TextClassifier.from_corpus(["a", "b"], [0, 1], vocabulary_size=0)
