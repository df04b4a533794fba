"""`TextClassifier.tune`: from labelled texts to a tuned rule, and what it costs."""

import logging
import math
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from glyphtf.decisions.evidence import Evidence
from glyphtf.decisions.rule import NEVER, DecisionRule, Metric, checked_goal
from glyphtf.decisions.selection import select_array
from glyphtf.decisions.targets import fit_targets, with_targets
from glyphtf.errors import InputError
from glyphtf.inference.interface import Classifier
from glyphtf.labels import Label, LabelSet, as_rows
from glyphtf.text import as_bytes
from glyphtf.training.pipelines import check_lengths, repeat_keys

_EXPLAINED_LABELS = 10
_LOWEST_PERCENT = 50  # a lower target is not worth suggesting
_LOWER_CONFIDENCES = 0.8, 0.7, 0.6

logger = logging.getLogger("glyphtf")


@dataclass(frozen=True)
class Figures:
    """How a label does on the texts of the tuning. A share of no texts is None."""

    threshold: float | None
    """None if the label is never answered."""
    precision: float | None
    recall: float | None
    coverage: float
    """The share of all the texts that get this label."""


@dataclass(frozen=True)
class TunedLabel:
    target: dict[Metric, float]
    """Such as {"precision": 0.95}; empty if only other labels' targets affect this one."""
    examples: int
    before: Figures
    after: Figures


@dataclass(frozen=True)
class Tuning:
    """A tuned rule, beside the untuned one, on the distinct texts that it was fitted to."""

    rule: DecisionRule
    confidence: float
    examples: int
    coverage_before: float
    coverage: float
    """The share of the texts that get any label."""
    labels: dict[Label, TunedLabel]
    """Those with a target, and any others whose figures changed."""

    @property
    def unmet(self) -> list[Label]:
        """The labels whose precision cannot be promised, and that are now never answered."""
        return [name for name, label in self.labels.items() if label.after.threshold is None]

    def as_json(self) -> dict[str, Any]:
        """The figures, as plain values."""
        return {
            "confidence": self.confidence,
            "examples": self.examples,
            "coverage_before": self.coverage_before,
            "coverage": self.coverage,
            "labels": {str(name): asdict(label) for name, label in self.labels.items()},
            "unmet": list(map(str, self.unmet)),
        }


def tune(
    model: Classifier,
    texts: Iterable[str],
    labels: Iterable[Any],
    precision: float | None,
    recall: float | None,
    only: Iterable[Label] | Label | None,
    confidence: float,
    overlap: bool,
) -> Tuning:
    """See `TextClassifier.tune`. The model is left as it is."""
    metric, value = checked_goal(precision, recall, confidence)
    chosen = _positions(model.label_set, only)
    distinct, truth = _sample(model.label_set, texts, labels)
    probabilities = model.predict(distinct)
    start = replace(model.decisions, overlap=overlap or model.decisions.overlap)

    def fit(value: float, confidence: float = confidence) -> tuple[DecisionRule, list[Evidence]]:
        wanted = with_targets(start, chosen, metric, value)
        return fit_targets(wanted, probabilities, truth, confidence)

    def answers_any(rule: DecisionRule) -> bool:
        return any(rule.thresholds[label] != NEVER for label in chosen)

    rule, shortfalls = fit(value)
    reasons = _explained(shortfalls, model.labels, len(distinct), confidence)
    # Never answering a label keeps a promise of precision, but not one of recall.
    if shortfalls and shortfalls[0].target.metric == "recall":
        advice = _recall_advice(rule) + _supported(value, lambda lower: not fit(lower)[1])
        raise InputError(f"Not tuned. {reasons[0]}{advice}")
    if not answers_any(rule):
        advice = _with_less_confidence(confidence, lambda lower: answers_any(fit(value, lower)[0]))
        raise InputError(f"Not tuned. {' '.join(reasons)}{advice}")
    if shortfalls:
        logger.warning("These labels cannot be promised, so the model will never answer them:")
        for reason in reasons:
            logger.warning("%s", reason)

    before, after = (select_array(r, probabilities) for r in (rule.untuned(), rule))
    return Tuning(
        rule=rule,
        confidence=confidence,
        examples=len(distinct),
        coverage_before=float(before.any(axis=1).mean()),
        coverage=float(after.any(axis=1).mean()),
        labels=_tuned_labels(model.labels, rule, truth, before, after),
    )


def _positions(label_set: LabelSet, only: Iterable[Label] | Label | None) -> list[int]:
    if only is None:
        return list(range(len(label_set)))
    names = as_rows([only] if isinstance(only, str | int) else only)
    if not names:
        raise InputError("`only` names no label. Omit it to tune them all.")
    return LabelSet(label_set.names).encode(names).tolist()


def _sample(
    label_set: LabelSet, texts: Iterable[str], labels: Iterable[Any]
) -> tuple[list[bytes], np.ndarray]:
    """One row for each distinct text, and its truth, bool [texts, labels]."""
    strings: list[Any] = as_bytes(texts)
    labels = as_rows(labels)
    check_lengths(strings, labels)
    names, truth = label_set.match(labels)
    if unknown := names[len(label_set) :]:
        logger.warning(
            "Labels that the model never saw: %d, such as %r. Any answer in their place is wrong.",
            len(unknown),
            unknown[0],
        )
    keys = repeat_keys(strings)
    # At random: where copies disagree, the first would favour a sorted file's first labels.
    shuffled = np.random.default_rng(0).permutation(len(strings)).tolist()
    rows = sorted({keys[row]: row for row in shuffled}.values())
    if repeats := len(strings) - len(rows):
        logger.info("Rows that repeat a text, and so count once: %s.", f"{repeats:,}")
    return [strings[row] for row in rows], truth[rows][:, : len(label_set)].toarray()


def _explained(
    shortfalls: list[Evidence], names: list[Label], texts: int, confidence: float
) -> list[str]:
    """A line for each of the commonest labels that fell short."""
    commonest = sorted(shortfalls, key=lambda evidence: -evidence.examples)[:_EXPLAINED_LABELS]
    lines = []
    for evidence in commonest:
        target = evidence.target
        line = f"{names[target.label]!r}: {evidence.shortfall(texts, confidence)}"
        if target.metric == "precision":  # a recall also depends on the other labels' recalls
            line += _supported(target.value, partial(evidence.supports, confidence=confidence))
        lines.append(line)
    more = len(shortfalls) - len(lines)
    return [*lines, f"Rarer labels that fall short too: {more:,}."] if more else lines


def _supported(value: float, works: Callable[[float], bool]) -> str:
    """A sentence that names the highest lower value that works, if one of a half or more does."""
    # A bisection over whole percents, which names only a value that it has tried.
    working, failing = _LOWEST_PERCENT - 1, math.ceil(round(100 * value, 6))
    while failing - working > 1:
        middle = (working + failing) // 2
        working, failing = (middle, failing) if works(middle / 100) else (working, middle)
    return f" This data supports {working / 100:g}." if working >= _LOWEST_PERCENT else ""


def _with_less_confidence(confidence: float, works: Callable[[float], bool]) -> str:
    """A sentence that names the highest lower confidence that works, if any does."""
    for lower in _LOWER_CONFIDENCES:
        if lower < confidence and works(lower):
            return f" To keep the target at more risk of missing it, give --confidence {lower}."
    return ""


def _recall_advice(rule: DecisionRule) -> str:
    tuned = set(rule.precedence)
    if any(tuned.issuperset(pair) for pair in rule.rivals):
        return " Name fewer labels, or let exclusive labels overlap (--overlap)."
    return " Name only the labels that need this recall." if len(tuned) > 1 else ""


def _tuned_labels(
    names: list[Label], rule: DecisionRule, truth: np.ndarray, before: np.ndarray, after: np.ndarray
) -> dict[Label, TunedLabel]:
    targets = {target.label: {target.metric: target.value} for target in rule.targets}
    untuned, is_changed = rule.untuned(), (before != after).any(axis=0)
    return {
        name: TunedLabel(
            target=targets.get(label, {}),
            examples=int(truth[:, label].sum()),
            before=_figures(untuned.thresholds[label], before[:, label], truth[:, label]),
            after=_figures(rule.thresholds[label], after[:, label], truth[:, label]),
        )
        for label, name in enumerate(names)
        if label in targets or is_changed[label]
    }


def _figures(threshold: float, is_answered: np.ndarray, has_label: np.ndarray) -> Figures:
    return Figures(
        threshold=None if threshold == NEVER else threshold,
        precision=float(has_label[is_answered].mean()) if is_answered.any() else None,
        recall=float(is_answered[has_label].mean()) if has_label.any() else None,
        coverage=float(is_answered.mean()),
    )
