"""Simulations: how often a target fails on new text, and how much a threshold gives away."""

import numpy as np
import pytest

from glyphtf.decisions import DecisionRule, Target
from glyphtf.decisions.bounds import precision_threshold, recall_threshold
from glyphtf.decisions.evidence import Evidence
from glyphtf.decisions.selection import select_array
from glyphtf.decisions.targets import fit_targets, with_targets

TRIALS = 1000
TOLERATED = 0.1 + 2 * np.sqrt(0.1 * 0.9 / TRIALS)  # the risk, and the simulation's own noise
GRID = np.linspace(0, 1, 10_001)


def tuned_for_precision(error_rate, texts):
    """Over many samples with uniform scores: the true precisions, and the shares answered."""
    random, precisions, shares = np.random.default_rng(0), [], []
    for _ in range(TRIALS):
        scores = random.random(texts, "float32")
        threshold = precision_threshold(
            scores, random.random(texts) >= error_rate(scores), 0.95, 0.9
        )
        above = GRID[(threshold or 1) <= GRID]
        precisions.append(1 if threshold is None else 1 - error_rate(above).mean())
        shares.append(0 if threshold is None else 1 - threshold)
    return np.array(precisions), np.array(shares)


@pytest.mark.parametrize(
    "error_rate",
    [
        pytest.param(lambda s: np.full(len(s), 0.0505), id="just short at every threshold"),
        pytest.param(lambda s: 0.03 + 0.1 * (1 - s), id="rising slowly"),
        pytest.param(lambda s: 0.5 * (1 - s) ** 2, id="rising fast"),
        pytest.param(lambda s: np.where(s > 0.9, 0.12, 0.03), id="worst when surest"),
    ],
)
def test_a_precision_holds_at_the_stated_confidence(error_rate):
    precisions, _ = tuned_for_precision(error_rate, 1300)
    assert np.mean(precisions < 0.95) <= TOLERATED


def test_a_precision_is_not_bought_with_needless_silence():
    # Knowing the rates, one would answer 59% of the texts.
    _, shares = tuned_for_precision(lambda s: 0.008 + 0.8 * (1 - s) ** 3, 650)
    assert np.mean(shares > 0) > 0.85
    assert np.median(shares) > 0.42


def test_a_threshold_parts_right_from_wrong_answers_but_not_equal_scores():
    assert precision_threshold(np.ones(200, "float32"), np.arange(200) < 100, 0.9, 0.9) is None
    scores = np.float32([0.75] * 300 + [0.25, 0.2, 0.1])
    assert precision_threshold(scores, scores > 0.5, 0.9, 0.9) == 0.5
    scores = np.linspace(0, 1, 70, dtype="float32")
    assert precision_threshold(scores, scores > 0.5, 0.9, 0.9) == pytest.approx(0.5)


@pytest.mark.parametrize(("precision", "fewest"), [(0.9, 29), (0.95, 59), (0.98, 149), (0.99, 299)])
def test_the_fewest_right_answers_that_promise_a_precision(precision, fewest):
    def threshold(count):
        return precision_threshold(np.linspace(0.6, 1, count), np.ones(count, bool), precision, 0.9)

    assert threshold(fewest - 1) is None and threshold(fewest) is not None


@pytest.mark.parametrize(("recall", "fewest"), [(0.9, 22), (0.95, 45), (0.98, 114), (0.99, 230)])
def test_the_fewest_examples_that_promise_a_recall(recall, fewest):
    assert recall_threshold(np.ones(fewest - 1), fewest - 1, recall, 0.9) is None
    assert recall_threshold(np.ones(fewest), fewest, recall, 0.9) == 1


def test_a_recall_holds_at_the_stated_confidence_and_no_more():
    random = np.random.default_rng(0)
    recalls = 1 - np.array(
        [recall_threshold(random.random(200), 200, 0.9, 0.9) for _ in GRID[:TRIALS]]
    )
    assert 0.05 < np.mean(recalls < 0.9) <= TOLERATED


def test_labels_that_compete_for_a_text_each_keep_their_target():
    random = np.random.default_rng(0)

    def sample(texts):
        truth = np.eye(3, dtype=bool)[random.choice(3, texts, p=[0.6, 0.25, 0.15])]
        odds = np.exp(2 * (random.normal(size=truth.shape) + 2.5 * truth)) * [20, 1, 1]
        return np.float32(odds / odds.sum(axis=1, keepdims=True)), truth

    probabilities, truth = sample(30_000)
    assert np.mean(probabilities[truth[:, 2]].argmax(axis=1) == 2) < 0.8
    wanted = with_targets(DecisionRule.default(3, False), [2, 1], "recall", 0.85)
    wanted, reached = with_targets(wanted, [0], "precision", 0.98), []
    for _ in range(60):
        rule, shortfalls = fit_targets(wanted, *sample(2000), confidence=0.9)
        selected = select_array(rule, probabilities)
        assert not shortfalls and selected.sum(axis=1).max() == 1
        recalls = [selected[truth[:, label], label].mean() for label in (1, 2)]
        reached.append([truth[selected[:, 0], 0].mean(), *recalls])
    assert np.all(np.mean(np.array(reached) >= [0.98, 0.85, 0.85], axis=0) >= 0.8)


def test_a_shortfall_tells_too_few_rows_from_a_weak_model():
    def reason(metric, is_right, examples):
        scores = np.linspace(1, 0.5, len(is_right))
        evidence = Evidence(Target(0, metric, 0.95, 0), scores, np.array(is_right, bool), examples)
        assert evidence.threshold(0.9) is None
        return evidence.shortfall(100, 0.9)

    assert "About 300 rows" in reason("precision", [True] * 20, 20)
    assert "About 300 rows" in reason("recall", [True] * 20, 20)
    assert "does not reach" in reason("precision", [True, True, True, False] * 20, 60)
    assert "take 20 of its 60" in reason("recall", [True] * 40, 60)
    assert "no text" in reason("precision", [], 0)
