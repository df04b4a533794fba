import numpy as np
import pytest

import glyphtf
from glyphtf.analysis.explanations import explain, log_odds
from glyphtf.architectures import ARCHITECTURES, DEFAULT
from glyphtf.errors import InputError


@pytest.mark.parametrize("name", ["lookup", DEFAULT])
def test_removing_the_top_characters_hurts_more_than_removing_random_ones(trained, toy, name):
    model, random = trained(name), np.random.default_rng(0)
    top, chance = [], []
    for first, second in zip(toy.texts[::4], toy.texts[::-4], strict=True):
        explanation = explain(model, first + second[:2])
        text, position = explanation.text, model.labels.index(explanation.label)
        removals = [np.argsort(-explanation.weights)[:2]]
        removals += [random.choice(len(text), 2, replace=False) for _ in range(10)]
        left = model.predict(["".join(np.delete(list(text), at)) for at in removals])[:, position]
        top.append(explanation.probability - left[0])
        chance.append(explanation.probability - left[1:].mean())
    assert np.mean(top) > 1.5 * np.mean(chance)
    assert np.mean(np.greater(top, chance)) > 0.8


@pytest.mark.parametrize("name", ARCHITECTURES)
def test_every_architecture_explains_its_own_answer(trained, name):
    model = trained(name)
    [[(label, probability)]] = model.classify(["足球冠军"])
    explanation = explain(model, "足球冠军")
    assert (explanation.label, explanation.probability) == (label, pytest.approx(probability))
    assert explanation.weights.shape == (4,) and explanation.weights.any()
    # `fallback` reads a text of familiar characters without looking at them.
    assert bool(explanation.parts) == (name not in ("lookup", "ngram", "hybrid", "fallback"))
    assert model.classify(["足球冠军"]) == [[(label, probability)]]


def test_characters_that_the_model_does_not_read_have_no_weight(trained):
    explanation = explain(trained("lookup"), "ＡＢ" + "足球比赛" * 5)
    assert explanation.text.startswith("ab")
    assert explanation.passages == [range(10)]
    assert explanation.weights[:10].any() and not explanation.weights[10:].any()


def test_a_long_text_is_examined_where_it_speaks_for_the_label(trained):
    text = "好" * 6010 + "篮球冠军" + "好" * 6000
    explanation = explain(trained("ngram"), text, "体育")
    assert sum(map(len, explanation.passages)) <= 32 * 48
    assert text[explanation.weights.argmax()] in "篮球冠军"


def test_another_label_can_be_explained(trained):
    model = trained("lookup")
    assert explain(model, "足球冠军", "体育").weights.sum() > 0
    assert explain(model, "足球冠军", "정치").weights.sum() < 0
    with pytest.raises(InputError, match="not one of the model's labels"):
        explain(model, "足球", "料理")


def test_an_empty_text_has_an_answer_and_no_weights(trained):
    explanation = explain(trained("visual"), "")
    assert explanation.label in trained("visual").labels
    assert (len(explanation.weights), explanation.parts, explanation.strongest()) == (0, {}, [])


def test_log_odds_stay_finite_and_move_near_certainty():
    probabilities = np.array([[1, 1e-20], [1, 1e-10], [1, 0], [0, 1]], "float32")
    assert np.isfinite(log_odds(probabilities, 0, multi_label=True)).all()
    single = log_odds(probabilities, 0, multi_label=False)
    assert np.isfinite(single).all() and single[0] > single[1]


def test_the_part_that_decides_the_label_is_found():
    # Each right side occurs with both radicals, so only the left side tells the label.
    metal, water = "銅鈴銘鉛錫鍋鏡鐘錯銷鋪鋒錠鈔鉗鍊", "洞泠洺沿湯渦滰潼㳻消浦浲淀沙泔湅"
    texts, labels = [*metal, *water], ["metal"] * len(metal) + ["water"] * len(water)
    options = {"characters": texts, "max_length": 2, "epochs": 12, "batch_size": 8}
    model = glyphtf.train(texts, labels, "visual", valid=(texts, labels), **options)
    halves = [explain(model, text).parts[text].halves for text in metal[:4]]
    assert all(half["left"] > max(half["right"], 0) for half in halves)


def test_a_character_without_a_glyph_has_no_parts_and_spoils_no_others(trained):
    assert set(explain(trained("visual"), "足球🫠").parts) == {"足", "球"}


def test_a_disguised_text_shows_what_was_read_and_its_fillers_weigh_nothing(solved):
    explanation = explain(solved("hybrid"), "足★求★比★塞★冠★军")
    assert (explanation.label, explanation.read) == ("体育", "足球比赛冠军")
    assert explanation.readings[:4] == ["足", "", "球", ""]
    assert (explanation.weights[::2] > 0).all() and not explanation.weights[1::2].any()


def test_a_text_in_which_little_matters_stays_pale(solved):
    explanation = explain(solved("hybrid"), "text")
    assert np.abs(explanation.weights).max() < explanation.scale / 2


def test_white_space_does_not_use_up_the_maximum_length(toy):
    model = glyphtf.train(toy.texts, toy.labels, "ngram", max_length=2)
    assert (explain(model, "    足 球比赛").weights != 0).tolist() == [0, 0, 0, 0, 1, 0, 1, 0, 0]
