"""Fitting a rule's thresholds to its targets of precision and recall."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from glyphtf.decisions.evidence import Evidence
from glyphtf.decisions.rule import NEVER, DecisionRule, Metric, Target
from glyphtf.decisions.selection import select_array


def with_targets(
    rule: DecisionRule, labels: Iterable[int], metric: Metric, value: float
) -> DecisionRule:
    """The rule with this target for these labels, not yet fitted. Others keep their targets."""
    before = rule.untuned().thresholds
    added = {label: Target(label, metric, value, before[label]) for label in labels}
    kept = [target for target in rule.targets if target.label not in added]
    return replace(rule, targets=(*kept, *added.values()))


def fit_targets(
    rule: DecisionRule, probabilities: np.ndarray, truth: np.ndarray, confidence: float
) -> tuple[DecisionRule, list[Evidence]]:
    """The rule with a threshold for each of its targets, and the evidence that fell short.

    A label whose precision cannot be promised is never answered. The first recall that cannot be
    promised ends the fitting, and leaves the rule of no use.

    Args:
        probabilities: [texts, labels], for distinct texts that the model did not train on.
        truth: bool [texts, labels].
    """
    rule = rule.with_thresholds({target.label: NEVER for target in rule.targets})

    # In the order of precedence: each label gets what the earlier ones leave, and no later
    # threshold can take a text from it.
    for target in [target for target in rule.targets if target.metric == "recall"]:
        label = target.label
        own = probabilities[truth[:, label]]
        is_open = select_array(rule.with_thresholds({label: 0}), own)[:, label]
        evidence = Evidence(target, own[is_open, label], np.ones(is_open.sum(), bool), len(own))
        threshold = evidence.threshold(confidence)
        if threshold is None:
            return rule, [evidence]
        rule = rule.with_thresholds({label: threshold})

    # These thresholds do not bear on each other: a likelier rival wins whether it passes or not.
    for_precision = {t.label: t for t in rule.targets if t.metric == "precision"}
    is_open = select_array(rule.with_thresholds(dict.fromkeys(for_precision, 0)), probabilities)
    thresholds, shortfalls = {}, []
    for label, target in for_precision.items():
        rows, examples = is_open[:, label], int(truth[:, label].sum())
        evidence = Evidence(target, probabilities[rows, label], truth[rows, label], examples)
        threshold = evidence.threshold(confidence)
        if threshold is None:
            shortfalls.append(evidence)
        else:
            thresholds[label] = threshold
    return rule.with_thresholds(thresholds), shortfalls
