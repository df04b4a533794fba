"""A multi-label model's default rule: the pairs that exclude each other, and the thresholds."""

from dataclasses import replace

import numpy as np
from scipy import sparse
from scipy.special import expit, softmax

from glyphtf.decisions.rule import DecisionRule
from glyphtf.decisions.selection import select_array

# Independent labels that chance would put together this often fail to meet once in 22,000 tries.
_EXPECTED_MEETINGS = 10
# These bound the cost of finding the pairs, and of applying them. One label can still exclude all
# of 10,000 others.
_COMMONEST_LABELS = 1000
_MOST_PAIRS = 10_000

_LOG_ODDS = np.linspace(-8, 5, 131)  # the candidate thresholds: 0.0003 to 0.993
# How far, in log-odds, the shared threshold may be expected to lie from 0.5, and a label's from
# the shared one. Wider follows a large sample better, and a small one into its noise. Chosen by
# micro-F1 on validation data, after fitting on 10 to 1,500 other rows with 10 and 119 labels.
_SHARED_SPREAD = 2.0
_LABEL_SPREAD = 0.25
_EVIDENCE = 2.0  # what one more right answer adds to a threshold's log-weight; chosen with them


def starting_rule(targets: np.ndarray, base: DecisionRule | None = None) -> DecisionRule:
    """The rule of a multi-label model that is about to train on `targets`, 0 or 1 [texts, labels].

    Args:
        base: The rule of a model that is fine-tuned, whose labels come first. Its thresholds carry
            over without its tuning, and new labels get their median. Its pairs carry over unless
            `targets` has them together.
    """
    rule = DecisionRule.default(targets.shape[1], multi_label=True)
    pairs = exclusive_pairs(targets)
    if base:
        old = base.untuned().thresholds
        new = [float(np.median(old))] * (targets.shape[1] - len(old))
        rule = replace(rule, thresholds=(*old, *new))
        has = sparse.csc_array(targets, dtype=bool)
        firsts, seconds = np.array(base.exclusive, int).reshape(-1, 2).T
        meetings = has[:, firsts].multiply(has[:, seconds]).sum(axis=0)
        kept = [pair for pair, count in zip(base.exclusive, meetings, strict=True) if not count]
        pairs = tuple(dict.fromkeys([*kept, *pairs]))[:_MOST_PAIRS]
    return replace(rule, exclusive=pairs)


def exclusive_pairs(targets: np.ndarray) -> tuple[tuple[int, int], ...]:
    """The labels that never share a text, though chance would have joined them many times.

    The pairs that chance would have joined most often come first.
    """
    has = sparse.csc_array(targets, dtype="float32")
    counts = has.sum(axis=0, dtype="float64")
    commonest = np.argsort(-counts, kind="stable")[:_COMMONEST_LABELS]
    meetings = (has[:, commonest].T @ has).toarray()
    expected = np.outer(counts[commonest], counts) / max(len(targets), 1)

    rows, others = np.nonzero((meetings == 0) & (expected >= _EXPECTED_MEETINGS))
    # Two common labels are found twice, once from each side.
    strongest = np.argsort(-expected[rows, others], kind="stable")[: 2 * _MOST_PAIRS]
    pairs = np.sort([commonest[rows[strongest]], others[strongest]], axis=0).T.tolist()
    return tuple(dict.fromkeys((first, second) for first, second in pairs))[:_MOST_PAIRS]


def fit_thresholds(
    rule: DecisionRule, probabilities: np.ndarray, targets: np.ndarray
) -> DecisionRule:
    """The rule, untuned, with thresholds that aim at the best micro-F1 on new text.

    One threshold is fitted for all labels. Each label then moves from it only as far as its own
    rows justify, so few rows and rare labels are safe.

    Args:
        rule: A multi-label rule. Its exclusive pairs are kept, and allowed for.
        probabilities: [texts, labels], from a model that did not train on those texts.
        targets: 0 or 1, [texts, labels].
    """
    rule, truth = rule.untuned(), targets > 0
    if not truth.any():
        return rule
    hits, answers = _counts_by_threshold(rule, probabilities, truth)
    best_f1 = np.max(2 * hits.sum(axis=0) / (answers.sum(axis=0) + truth.sum()))
    # An answer raises F1 if its chance of being right is over half of the best F1. Put so, each
    # label has a gain of its own to maximise.
    gains = hits - answers * best_f1 / 2
    shared = _weighed_log_odds(gains.sum(axis=0), 0.0, _SHARED_SPREAD)
    own = _weighed_log_odds(gains, shared, _LABEL_SPREAD)
    return replace(rule, thresholds=tuple(expit(own).tolist()))


def _counts_by_threshold(
    rule: DecisionRule, probabilities: np.ndarray, truth: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The right answers, and all answers, that each candidate gives: [labels, candidates] each."""
    candidates = expit(_LOG_ODDS)
    unbeaten = select_array(replace(rule, thresholds=(0.0,) * truth.shape[1]), probabilities)

    def reaching(scores: np.ndarray) -> np.ndarray:
        return len(scores) - np.searchsorted(np.sort(scores), candidates)

    hits, answers = np.zeros((2, truth.shape[1], len(candidates)))
    for label, (scores, is_open) in enumerate(zip(probabilities.T, unbeaten.T, strict=True)):
        hits[label] = reaching(scores[is_open & truth[:, label]])
        answers[label] = reaching(scores[is_open])
    return hits, answers


def _weighed_log_odds(gains: np.ndarray, centre: float | np.ndarray, spread: float) -> np.ndarray:
    """The mean of the candidates, weighed by their gains and by a normal prior.

    Unlike the single best candidate, it does not jump when one row changes.
    """
    log_prior = -(((_LOG_ODDS - centre) / spread) ** 2) / 2
    return softmax(_EVIDENCE * gains + log_prior, axis=-1) @ _LOG_ODDS
