from collections import Counter

import numpy as np
import pytest

from glyphtf import TextClassifier
from glyphtf.features import views
from glyphtf.reading.scripts import MARK
from glyphtf.text import as_strings, code_points

WORDS = {
    "a": ["现场直播", "现场比赛", "씨발 놈아", "ガイド"],
    "b": ["铁路股票", "股票市场", "좋은 아침", "2024年"],
}
# Each word is in two texts, or its n-grams would not be kept.
ROWS = [(word + end, label) for label, words in WORDS.items() for word in words for end in "。！"]
TEXTS, LABELS = zip(*ROWS, strict=True)


def features_of(name="ngram", texts=TEXTS, labels=LABELS, **options):
    return TextClassifier.from_corpus(texts, labels, name, **options).features


def names(features):
    """By id: the characters of an n-gram, with | for the edge of a text; or its view and key."""
    vocabulary, named = features.tables.vocabulary, [None]
    for number, key in zip(vocabulary.views, vocabulary.keys, strict=True):
        view = features.settings.views[number]
        if view.table == views.FORMS:
            symbols = views.symbols_of(key[None], view)[0]
            named.append("".join("|" if symbol == MARK else chr(symbol) for symbol in symbols))
        else:
            named.append((view.table, view.length, key))
    return named


def bags(features, texts):
    """For each text, its n-grams' weights."""
    inputs = features.encode(code_points(as_strings(texts)))
    named, found = names(features), [Counter() for _ in texts]
    entries = (inputs[name].numpy() for name in ("ids", "weights", "rows"))
    for number, weight, row in zip(*entries, strict=True):
        if weight:
            found[row][named[number]] += weight
    return found


def importance(features):
    return dict(zip(names(features)[1:], features.tables.vocabulary.importance, strict=True))


@pytest.fixture(scope="module")
def plain():
    return features_of()


def test_the_character_ngrams_are_those_that_two_texts_share(plain):
    marked = ["|现场直播", "|股票市场", "|좋은아침", "。|"]
    expected = {text[i : i + n] for text in marked for n in (1, 2, 3) for i in range(len(text))}
    known = names(plain)
    assert expected <= set(known) and len(set(known)) == len(known)
    assert {"播。", "直播。", "。|现"}.isdisjoint(known)


def test_an_ngram_that_tells_labels_apart_weighs_more(plain):
    weights = importance(plain)
    assert weights["现"] > 1.5 * weights["场"] > 0


def test_a_capped_vocabulary_keeps_the_most_widespread():
    features = features_of("ngram", ["甲乙", "丙甲", "甲", "丁"], "abab", vocabulary_size=4)
    assert "甲" in names(features) and {"乙", "丙", "丁"}.isdisjoint(names(features))
    assert len(features.tables.vocabulary.keys) == 4


def test_a_base_vocabulary_keeps_its_places_and_adds_up_counts():
    base = TextClassifier.from_corpus(TEXTS, LABELS, "ngram")
    grown = features_of(texts=["鐵路新聞", "新聞鐵路"], labels="ab", base=base)
    old, new = names(base.features), names(grown)
    assert new[: len(old)] == old
    counts = dict(zip(new[1:], grown.tables.vocabulary.counts, strict=True))
    [railway], [news] = (
        [n for n in counts if n in forms] for forms in (("铁路", "鐵路", "鉄路"), ("新闻", "新聞"))
    )
    assert (counts[railway], counts[news]) == (4, 2)


def test_repeats_are_damped_and_unknown_words_dilute_known_ones(plain):
    weights = importance(plain)
    repeated, alone, diluted = bags(plain, ["股票股票股票直", "直播", "直播甲乙丙丁戊己"])
    stock, direct = (repeated[name] / weights[name] for name in ("股票", "直"))
    assert stock / direct == pytest.approx(1 + np.log(3))
    assert diluted["直播"] < alone["直播"] and np.linalg.norm(list(alone.values())) <= 1


@pytest.mark.parametrize(
    "forms",
    [["铁路现场", "鐵路現場", "鉄路現場"], ["좋은 아침", "좋은아침"], ["现场！", "现场！！！！"]],
    ids=["variants", "spaces", "repeated marks"],
)
def test_these_forms_give_the_same_bag(plain, forms):
    first, *others = bags(plain, forms)
    assert all(other == pytest.approx(first) for other in others) and len(first) > 4


@pytest.mark.parametrize("texts", [["씨발", "싀빨", "소변"], ["股票", "古漂", "天空"]])
def test_a_word_respelled_by_sound_keeps_its_sounds(plain, texts):
    typed, respelled, other = (
        {name for name in bag if name[:2] == (views.SOUNDS, 2)} for bag in bags(plain, texts)
    )
    assert typed == respelled != set() == other


def test_look_alikes_weigh_nearly_as_much_as_what_they_stand_for(plain):
    hybrid = features_of("hybrid")
    assert "现场" not in bags(plain, ["砚扬直播比赛"])[0]
    disguised, clean = bags(hybrid, ["砚扬直播比赛", "现场直播比赛"])
    assert disguised["现场"] == pytest.approx(clean["现场"], rel=0.25)


def test_the_end_of_a_long_text_is_read_unless_the_length_is_limited(plain):
    text, limited = "现场" * 5000 + "股票", features_of(max_length=10)
    assert "股票" in bags(plain, [text])[0]
    assert "股票" not in bags(limited, [text])[0]
    padded, bare = bags(limited, [" " * 20 + "股 票", "股票"])
    assert padded == bare and "股票" in bare
