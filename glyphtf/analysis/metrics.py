"""A model's answers set against the truth."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy import sparse

from glyphtf.decisions.rule import DecisionRule
from glyphtf.decisions.selection import select_array
from glyphtf.labels import LabelSet, as_rows

_SHOWN_LABELS = 30


@dataclass(frozen=True)
class LabelScores:
    precision: float
    recall: float
    f1: float
    examples: int
    average_precision: float | None = None
    """None if no text has the label."""


@dataclass(frozen=True)
class Confusion:
    """`counts[row, column]` texts have the row's label and got the column's."""

    names: list[str]
    counts: np.ndarray

    @property
    def shares(self) -> np.ndarray:
        """Each count as a share of its row."""
        return self.counts / np.maximum(self.counts.sum(axis=1, keepdims=True), 1)


@dataclass(frozen=True)
class ConfusedPair:
    truth: str
    answer: str
    examples: int
    share: float
    """Of the texts that have the label `truth`."""


@dataclass(frozen=True)
class Outcome:
    """A model's answers beside the truth. `names` begins with the model's own labels."""

    names: list[str]
    rule: DecisionRule
    truth: sparse.csr_array
    """bool [texts, names]; sparse, as texts times labels may not fit in memory."""
    answers: sparse.csr_array
    """What the model says, in the form of `truth`."""
    confidence_in_mistakes: np.ndarray
    """For each text, the probability of the surest wrong decision; 0 if right or unsure."""

    @classmethod
    def of(
        cls,
        label_set: LabelSet,
        rule: DecisionRule,
        labels: Iterable[Any],
        batches: Iterable[np.ndarray],
    ) -> Self:
        """Match `labels`, as a user gives them, with batches of a model's probabilities."""
        names, truth = label_set.match(as_rows(labels))
        answers, confidences = [], []
        for probabilities, has_label in beside_truth(batches, truth):
            selected = select_array(rule, probabilities)
            answers.append(sparse.csr_array(selected))
            confidence = probabilities.max(axis=1, where=selected & ~has_label, initial=0)
            if rule.multi_label:
                lowest_missed = probabilities.min(axis=1, where=has_label & ~selected, initial=1)
                confidence = np.maximum(confidence, 1 - lowest_missed)
            confidences.append(confidence)
        all_answers, confidence = sparse.vstack(answers, format="csr"), np.concatenate(confidences)
        all_answers.resize(truth.shape)
        if rule.multi_label:  # to the model, a label that it lacks is impossible
            confidence[truth[:, len(label_set) :].sum(axis=1) > 0] = 1
        return cls(names, rule, truth, all_answers, confidence)

    def among(self, rows: np.ndarray) -> Self:
        """The outcome for these texts alone."""
        return replace(
            self,
            truth=self.truth[rows],
            answers=self.answers[rows],
            confidence_in_mistakes=self.confidence_in_mistakes[rows],
        )

    @cached_property
    def correct(self) -> np.ndarray:
        """For each text, whether the whole answer is right."""
        return (self.truth != self.answers).sum(axis=1) == 0

    @cached_property
    def answered(self) -> np.ndarray:
        """For each text, whether it got any label."""
        return self.answers.sum(axis=1) > 0

    def f1(self, average: str) -> float:
        """The "micro" or "macro" F1, over the labels that occur in the truth or the answers."""
        hits, total = self._hits[self._used], (self._examples + self._given)[self._used]
        if average == "micro":
            hits, total = hits.sum(), total.sum()
        return float(np.mean(_ratio(2 * hits, total)))

    def per_label(self) -> dict[str, LabelScores]:
        precision = _ratio(self._hits, self._given).tolist()
        recall = _ratio(self._hits, self._examples).tolist()
        f1 = _ratio(2 * self._hits, self._examples + self._given).tolist()
        return {
            self.names[at]: LabelScores(precision[at], recall[at], f1[at], int(self._examples[at]))
            for at in self._used
        }

    def unknown_labels(self) -> dict[str, int]:
        """The labels that the model cannot give, and how many texts have each."""
        known = len(self.rule.thresholds)
        return dict(zip(self.names[known:], self._examples[known:].tolist(), strict=True))

    def confusion(self) -> Confusion:
        """The confusion matrix of the commonest labels; any others share a row and a column.

        With several labels a text, a missed label counts against each that was wrongly added,
        and "(none)" stands in where nothing was missed or nothing was added.
        """
        commonest = np.argsort(-self._examples[self._used], kind="stable")[:_SHOWN_LABELS]
        shown = np.sort(self._used[commonest])
        names = [self.names[position] for position in shown]
        if len(shown) < len(self._used):
            names.append(f"({len(self._used) - len(shown)} others)")
        groups = np.full(len(self.names), len(names) - 1)
        groups[shown] = range(len(shown))

        members = np.eye(len(names) + 1, dtype=int)[groups]  # the last column is for no label
        missed, added = (labels[~self.correct] @ members for labels in self._missed_and_added())
        missed[:, -1], added[:, -1] = ~missed.any(axis=1), ~added.any(axis=1)
        counts = missed.T @ added + np.diag(self._hits @ members)
        if not self.rule.selects:
            return Confusion(names, counts[:-1, :-1])
        return Confusion([*names, "(none)" if self.rule.multi_label else "(unsure)"], counts)

    def confused_pairs(self, count: int) -> list[ConfusedPair]:
        """The commonest cases of one label missed and another wrongly given."""
        missed, added = self._missed_and_added()
        pairs = (missed.T.astype(int) @ added).tocoo()
        commonest = np.lexsort((pairs.col, pairs.row, -pairs.data))[:count]
        columns = (values[commonest].tolist() for values in (pairs.row, pairs.col, pairs.data))
        return [
            ConfusedPair(self.names[truth], self.names[answer], n, n / int(self._examples[truth]))
            for truth, answer, n in zip(*columns, strict=True)
        ]

    def named(self, labels: sparse.csr_array, row: int) -> list[str]:
        """The labels in one row of `truth` or `answers`."""
        return [self.names[at] for at in sorted(labels[[row]].indices)]

    def _missed_and_added(self) -> tuple[sparse.csr_array, sparse.csr_array]:
        return self.truth > self.answers, self.answers > self.truth

    @cached_property
    def _examples(self) -> np.ndarray:
        return self.truth.sum(axis=0)

    @cached_property
    def _given(self) -> np.ndarray:
        return self.answers.sum(axis=0)

    @cached_property
    def _hits(self) -> np.ndarray:
        return self.truth.multiply(self.answers).sum(axis=0)

    @cached_property
    def _used(self) -> np.ndarray:
        used = np.flatnonzero(self._examples + self._given)
        return used if len(used) else np.arange(len(self.names))


def beside_truth(
    batches: Iterable[np.ndarray], truth: sparse.csr_array
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Each batch of probabilities, with its part of `truth` as an array of the same shape."""
    done = 0
    for probabilities in batches:
        texts, labels = probabilities.shape
        yield probabilities, truth[done : done + texts, :labels].toarray()
        done += texts


def _ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """0 where the whole is."""
    return part / np.maximum(whole, 1)
