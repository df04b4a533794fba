from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from glyphtf.features import views
from glyphtf.features.hybrid import HybridFeatures
from glyphtf.features.lookalikes import candidate_table
from glyphtf.features.ngrams import NGrams
from glyphtf.features.vocabulary import count_ngrams
from glyphtf.pretrained import glyph_vectors
from glyphtf.text import as_strings, code_points

CORPUS = [
    "现场直播",
    "现场比赛",
    "铁路股票",
    "股票市场",
    "씨발 놈아",
    "좋은 아침",
    "",
    "2024年",
] * 20
TARGETS = np.array([0, 0, 1, 1, 0, 1, 0, 1] * 20)
ALPHABET = "现场砚扬股殳票直播鐵씨발 2\0\U0010ffff"


def points(texts):
    return code_points(as_strings(texts))


def key(text):
    return int(views.pack([views.MARK if c == "|" else ord(c) for c in text]))


def bags(features, texts):
    """For each text, its weights by key."""
    inputs = {name: value.numpy() for name, value in features.encode(points(texts)).items()}
    keys, found = features.vocabulary.keys, [Counter() for _ in texts]
    for number, weight, row in zip(inputs["ids"], inputs["weights"], inputs["rows"], strict=True):
        found[row][keys[number - 1]] += weight
    return found


@pytest.fixture(scope="module")
def vocabulary():
    return count_ngrams(points(CORPUS), TARGETS, 10_000)


@pytest.fixture(scope="module")
def plain(vocabulary):
    return NGrams.of(vocabulary)


@pytest.fixture(scope="module")
def hybrid(vocabulary):
    known = np.unique([ord(c) for c in "".join(CORPUS) + ALPHABET[:-2]])
    candidates = candidate_table(vocabulary, known, glyph_vectors(known))
    return HybridFeatures.of(vocabulary, candidates=candidates)


def test_the_character_ngrams_are_those_of_each_marked_text(vocabulary):
    marked = [f"|{text}|" for text in ["现场直播", "铁路股票", ""]]
    expected = {text[i : i + n] for text in marked for n in (1, 2, 3) for i in range(len(text))}
    assert set(map(key, expected)) <= set(vocabulary.keys)
    assert key("播|现") not in vocabulary.keys
    assert len(set(vocabulary.keys)) == len(vocabulary.keys)


def test_an_ngram_that_tells_labels_apart_weighs_more(vocabulary):
    importance = dict(zip(vocabulary.keys, vocabulary.importance, strict=True))
    assert importance[key("现")] > 2 * importance[key("场")] > 0


def test_a_capped_vocabulary_keeps_the_commonest():
    kept = count_ngrams(points(["甲乙", "丙甲", "甲"]), np.array([0, 1, 1]), 2)
    assert set(kept.keys) == {key("|"), key("甲")}


def test_a_base_vocabulary_keeps_its_places_and_forms(vocabulary):
    grown = count_ngrams(points(["鐵路", "鐵路", "新聞"]), np.array([0, 0, 1]), 100, vocabulary)
    np.testing.assert_array_equal(grown.keys[: len(vocabulary.keys)], vocabulary.keys)
    counts = dict(zip(grown.keys, grown.counts, strict=True))
    assert (counts[key("铁路")], counts[key("新聞")]) == (22, 1)


def test_weights_are_damped_counts_times_importance_at_unit_length(plain, vocabulary):
    [bag] = bags(plain, ["股股股直"])
    importance = dict(zip(vocabulary.keys, vocabulary.importance, strict=True))
    stock, direct = (bag[key(c)] / importance[key(c)] for c in "股直")
    assert stock / direct == pytest.approx(1 + np.log(3))
    assert np.linalg.norm(list(bag.values())) == pytest.approx(1)


def test_variant_forms_give_the_same_bag(plain):
    simplified, traditional, japanese = bags(plain, ["铁路现场", "鐵路現場", "鉄路現場"])
    assert simplified == traditional == japanese


def test_a_respelled_korean_word_keeps_its_skeleton(plain):
    typed, respelled, other = bags(plain, ["씨발", "싀빨", "소변"])
    assert {k for k in typed if k < 0} == {k for k in respelled if k < 0} != set()
    assert not any(k < 0 for k in other)


def test_look_alikes_are_read_as_what_the_corpus_suggests(plain, hybrid):
    assert key("现场") not in bags(plain, ["砚扬直播"])[0]
    assert bags(hybrid, ["砚扬直播"])[0][key("现场")] > 0.05
    assert bags(hybrid, ["现场直播"]) == bags(plain, ["现场直播"])


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.lists(st.text(ALPHABET, max_size=80), min_size=2, max_size=4))
def test_a_texts_bag_does_not_depend_on_its_neighbours(hybrid, texts):
    for text, together in zip(texts, bags(hybrid, texts), strict=True):
        assert dict(together) == pytest.approx(dict(bags(hybrid, [text])[0]), abs=1e-5)


def test_the_end_of_a_long_text_is_read_unless_the_length_is_limited(vocabulary, hybrid):
    text = "砚扬" * 5000 + "股票"
    assert key("股票") in bags(hybrid, [text])[0]
    assert key("股票") not in bags(NGrams.of(vocabulary, 100), [text])[0]
