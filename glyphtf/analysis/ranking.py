"""How well probabilities rank texts and labels, whatever the thresholds."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from glyphtf.analysis.metrics import beside_truth

Batches = Callable[[], Iterable[np.ndarray]]
"""Gives the same batches of probabilities at every call, so that they need not all be held."""


@dataclass(frozen=True)
class Curve:
    """One label's precision and recall, at each threshold that adds a text with that label."""

    precision: np.ndarray
    recall: np.ndarray

    @property
    def average_precision(self) -> float:
        """The mean of the precisions, each weighed by the recall that it adds."""
        return float(self.precision @ np.diff(self.recall, prepend=0))


def curves(batches: Batches, truth: sparse.csr_array) -> dict[int, Curve]:
    """The exact curve of each of the model's labels that some text has, by position.

    A first pass keeps only the true labels' probabilities, and a second counts the wrong answers
    between them. So the memory follows the texts, not texts times labels.
    """
    steps = {
        label: np.unique(scores, return_counts=True)
        for label, scores in _true_scores(batches(), truth).items()
    }
    wrong = {label: np.zeros(len(scores), int) for label, (scores, _) in steps.items()}
    for probabilities, has_label in beside_truth(batches(), truth):
        by_label = np.where(has_label, -1, probabilities).T
        for label, (thresholds, _) in steps.items():
            scores = by_label[label]
            passed = np.searchsorted(thresholds, scores[scores >= thresholds[0]], side="right")
            wrong[label] += np.bincount(passed - 1, minlength=len(thresholds))

    result = {}
    for label, (_, right) in steps.items():
        hits, mistakes = np.cumsum(right[::-1]), np.cumsum(wrong[label][::-1])
        result[label] = Curve(precision=hits / (hits + mistakes), recall=hits / hits[-1])
    return result


def top_k_accuracy(
    batches: Batches, truth: sparse.csr_array, ks: Iterable[int]
) -> dict[int, float]:
    """For each `k`, the share of the labelled texts with a true label among their `k` likeliest."""
    wrong_ahead = []
    for probabilities, has_label in beside_truth(batches(), truth):
        best_true = probabilities.max(axis=1, where=has_label, initial=0, keepdims=True)
        count = ((probabilities >= best_true) & ~has_label).sum(axis=1)
        wrong_ahead.append(np.where(has_label.any(axis=1), count, np.inf))
    counts = np.concatenate(wrong_ahead)[truth.sum(axis=1) > 0]
    return {k: float(np.mean(counts < k)) for k in ks} if len(counts) else {}


def _true_scores(batches: Iterable[np.ndarray], truth: sparse.csr_array) -> dict[int, np.ndarray]:
    """For each label, its probabilities in the texts that have it."""
    parts = [
        (np.nonzero(has_label)[1], probabilities[has_label])
        for probabilities, has_label in beside_truth(batches, truth)
    ]
    labels, scores = map(np.concatenate, zip(*parts, strict=True))
    order = np.argsort(labels)
    present, starts = np.unique(labels[order], return_index=True)
    return dict(zip(present.tolist(), np.split(scores[order], starts)[1:], strict=True))
