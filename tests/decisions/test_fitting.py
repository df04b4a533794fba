import numpy as np
import pytest
from scipy.special import expit, logit
from sklearn.metrics import f1_score

from glyphtf.decisions import DecisionRule, Target
from glyphtf.decisions.fitting import exclusive_pairs, fit_thresholds, starting_rule


def rows(*kinds):
    """From (count, flags) pairs to targets."""
    return np.concatenate([np.tile(np.float32(flags), (count, 1)) for count, flags in kinds])


def sample(random, texts, biases=(0, 0, 0, 0)):
    """Probabilities that are too high by `biases`, in log-odds, and the truth."""
    log_odds = random.normal(-2, 1.5, (texts, len(biases)))
    return expit(log_odds + biases), random.random(log_odds.shape) < expit(log_odds)


def test_only_labels_that_chance_would_have_joined_exclude_each_other():
    # 0 meets nothing, 1 and 2 meet once, and 3 is too rare to tell.
    targets = rows((100, [1, 0, 0, 0]), (60, [0, 1, 0, 0]), (80, [0, 0, 1, 0]), (1, [0, 1, 1, 0]))
    assert exclusive_pairs(np.vstack([targets, rows((5, [0, 0, 0, 1]))])) == ((0, 2), (0, 1))
    assert exclusive_pairs(np.eye(3)) == ()


def test_the_number_of_pairs_is_bounded():
    assert len(exclusive_pairs(np.eye(150, dtype=bool).repeat(1500, axis=0))) == 10_000


def test_fine_tuning_keeps_untuned_thresholds_and_the_pairs_that_still_hold():
    base = DecisionRule(
        True, (0.9, 0.3, 0.4), ((0, 1), (0, 2)), (Target(0, "precision", 0.9, 0.2),)
    )
    rule = starting_rule(rows((3, [1, 1, 0, 0]), (3, [0, 0, 0, 1])), base)
    assert rule == DecisionRule(True, (0.2, 0.3, 0.4, 0.3), ((0, 2),))


@pytest.mark.parametrize("texts", [30, 3000])
def test_fitted_thresholds_beat_one_half_on_new_text(texts):
    random, rule = np.random.default_rng(0), DecisionRule.default(4, multi_label=True)
    probabilities, truth = sample(random, 5000)
    fitted = [fit_thresholds(rule, *sample(random, texts)).thresholds for _ in range(10)]
    scores = [f1_score(truth, probabilities >= t, average="micro") for t in fitted]
    assert np.mean(scores) > f1_score(truth, probabilities >= 0.5, average="micro") + 0.05


def test_a_label_moves_from_the_shared_threshold_as_far_as_its_rows_justify():
    random, rule = np.random.default_rng(0), DecisionRule.default(4, multi_label=True)
    few, many = (
        logit(fit_thresholds(rule, *sample(random, texts, (0, 0, 0, 1.5))).thresholds)
        for texts in (20, 20_000)
    )
    assert np.ptp(few) < 0.5
    assert many[3] - many[:3].mean() == pytest.approx(1.5, abs=0.3)


def test_without_any_label_the_thresholds_stay():
    rule = DecisionRule.default(2, multi_label=True)
    assert fit_thresholds(rule, np.full((3, 2), 0.1), np.zeros((3, 2))) == rule
