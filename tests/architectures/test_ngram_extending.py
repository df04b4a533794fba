"""Fine-tuning the n-gram models, from each form that their weights take."""

from itertools import permutations

import numpy as np
import pytest

import glyphtf
from checks import accuracy, answers, assert_same
from glyphtf import TextClassifier
from glyphtf.text import code_points

FILMS = list(map("".join, permutations(["映画", "監督", "俳優", "劇場"], 2)))


def logits(model, texts):
    return np.asarray(model.network(model.features.encode(code_points(texts)))["logits"])[:, 0]


@pytest.mark.parametrize("name", ["ngram", "hybrid"])
def test_it_starts_from_a_folded_models_scores_and_adds_ngrams(solved, toy, name):
    base = solved(name)
    model = TextClassifier.from_corpus(FILMS, ["娯楽"] * len(FILMS), base=base)
    # The reader learns the new corpus too, so it may be more or less sure of a doubtful text.
    gaps = np.abs(logits(model, toy.texts)[:, :3] - logits(base, toy.texts)).max(axis=1)
    assert np.median(gaps) < 1e-4 and gaps.max() < (0.15 if name == "hybrid" else 1e-4)
    assert "映画" in model.features.phrases().keys() - base.features.phrases().keys()


def test_it_learns_a_label_of_new_words_and_leaves_the_base(solved, toy):
    base = solved("hybrid")
    before = base.predict(toy.texts)
    model = glyphtf.train(FILMS + toy.texts[::4], ["新"] * 12 + toy.labels[::4], base=base)
    assert answers(model, ["映画", "俳★優★監★督"]) == ["新", "新"]
    assert accuracy(model, toy.texts, toy.labels) == 1
    np.testing.assert_array_equal(base.predict(toy.texts), before)


@pytest.mark.parametrize(
    ("old", "new", "options"),
    [(15, 20, {}), (15, 20, {"epochs": 4}), (20, 23, {}), (255, 258, {}), (260, 263, {})],
    ids=["to a sparse table", "by steps", "sparse", "to the other solver", "many"],
)
def test_it_adds_labels_to_a_table_of_any_size(many_labels, old, new, options):
    texts, labels = many_labels(new)
    base = glyphtf.train(texts[: 5 * old], labels[: 5 * old], "ngram")
    rows = [*range(0, 5 * old, 5), *range(5 * old, 5 * new)]
    more = [texts[row] for row in rows], [labels[row] for row in rows]
    if old > 16:
        start = TextClassifier.from_corpus(*more, base=base)
        assert_same(logits(start, texts[:20])[:, :old], logits(base, texts[:20]))
    model = glyphtf.train(*more, base=base, **options)
    texts, labels = many_labels(new, seed=1)
    assert accuracy(model, texts[: 5 * old], labels[: 5 * old]) > 0.97
    assert accuracy(model, texts[5 * old :], labels[5 * old :]) > 0.9
