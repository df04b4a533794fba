"""A model's answers set against the truth."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from sklearn.metrics import confusion_matrix, f1_score, precision_recall_fscore_support

from glyphtf.errors import InputError
from glyphtf.labels import SELECTED, Label, LabelSet, as_rows

_SHOWN_LABELS = 30


@dataclass(frozen=True)
class LabelScores:
    precision: float
    recall: float
    f1: float
    examples: int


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
class Outcome:
    """A model's answers beside the truth. The first `known` of `names` are the model's labels."""

    names: list[str]
    known: int
    truth: np.ndarray
    """Positions in `names`, [texts]; for several labels a text, bool [texts, names]."""
    answers: np.ndarray
    """What the model says, in the form of `truth`."""
    sureness: np.ndarray
    """The probability of the answer; for several labels, of the decision furthest from truth."""

    @classmethod
    def of(cls, label_set: LabelSet, labels: Iterable[Any], batches: Iterable[np.ndarray]) -> Self:
        """Match `labels`, as a user gives them, with a model's probabilities.

        Those come in batches and are not kept, as texts times labels may not fit in memory.
        """
        names, truth = _truth(label_set, labels)
        answers, sureness, done = np.zeros_like(truth), np.zeros(len(truth)), 0
        for probabilities in batches:
            rows = slice(done, done := done + len(probabilities))
            if label_set.multi_label:
                padded = np.pad(probabilities, [(0, 0), (0, len(names) - len(label_set))])
                answers[rows], sureness[rows] = padded >= SELECTED, abs(padded - truth[rows]).max(1)
            else:
                answers[rows], sureness[rows] = probabilities.argmax(1), probabilities.max(1)
        return cls(names, len(label_set), truth, answers, sureness)

    def among(self, rows: np.ndarray) -> Self:
        """The outcome for these texts alone."""
        columns = self.truth, self.answers, self.sureness
        return type(self)(self.names, self.known, *(column[rows] for column in columns))

    @property
    def multi_label(self) -> bool:
        return self.truth.ndim == 2

    @cached_property
    def correct(self) -> np.ndarray:
        """For each text, whether the whole answer is right."""
        same = self.answers == self.truth
        return same.all(axis=1) if self.multi_label else same

    def f1(self, average: str) -> float:
        """The "micro" or "macro" F1, over the labels that occur in the truth or the answers."""
        options = {"labels": self._used, "average": average, "zero_division": 0}
        return float(f1_score(self.truth, self.answers, **options))

    def per_label(self) -> dict[str, LabelScores]:
        columns = precision_recall_fscore_support(
            self.truth, self.answers, labels=self._used, average=None, zero_division=0
        )
        return {
            self.names[position]: LabelScores(float(precision), float(recall), float(f1), int(n))
            for position, precision, recall, f1, n in zip(self._used, *columns, strict=True)
        }

    def unknown_labels(self) -> dict[str, int]:
        """The labels that the model cannot give, and how many texts have each."""
        counts = self._examples[self.known :].tolist()
        return dict(zip(self.names[self.known :], counts, strict=True))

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
        if not self.multi_label:
            # One spare label, as scikit-learn warns of a matrix with a single cell.
            spare = range(len(names) + 1)
            counts = confusion_matrix(groups[self.truth], groups[self.answers], labels=spare)
            return Confusion(names, counts[:-1, :-1])
        members = np.eye(len(names) + 1)[groups]
        missed = (self.truth & ~self.answers) @ members
        added = (self.answers & ~self.truth) @ members
        missed[:, -1], added[:, -1] = ~missed.any(axis=1), ~added.any(axis=1)
        found = (self.truth & self.answers).sum(axis=0) @ members
        counts = missed[~self.correct].T @ added[~self.correct] + np.diag(found)
        return Confusion([*names, "(none)"], counts.astype(int))

    def confidence_in_mistakes(self) -> np.ndarray:
        """For each text, the probability of the model's surest wrong decision; 0 if it is right."""
        return np.where(self.correct, 0, self.sureness)

    def named(self, row: np.ndarray) -> list[str]:
        """The labels in one row of `truth` or `answers`."""
        return [self.names[at] for at in (np.flatnonzero(row) if self.multi_label else [row])]

    @cached_property
    def _examples(self) -> np.ndarray:
        if self.multi_label:
            return self.truth.sum(axis=0)
        return np.bincount(self.truth, minlength=len(self.names))

    @cached_property
    def _used(self) -> np.ndarray:
        if not self.multi_label:
            return np.union1d(self.truth, self.answers)
        used = np.flatnonzero((self.truth | self.answers).any(axis=0))
        return used if len(used) else np.arange(len(self.names))


def _truth(label_set: LabelSet, labels: Iterable[Any]) -> tuple[list[str], np.ndarray]:
    rows = [row if isinstance(row, list) else [row] for row in as_rows(labels)]
    names, positions = _positions(label_set, {label for row in rows for label in row})
    if label_set.multi_label:
        truth = np.zeros((len(rows), len(names)), bool)
        for target, row in zip(truth, rows, strict=True):
            target[[positions[label] for label in row]] = True
        return names, truth
    if odd := [number for number, row in enumerate(rows) if len(row) != 1]:
        raise InputError(
            f"The model gives one label a text, but example {odd[0] + 1} has "
            f"{len(rows[odd[0]])}. Train a model on data with several labels a text."
        )
    return names, np.array([positions[row[0]] for row in rows])


def _positions(label_set: LabelSet, labels: set[Label]) -> tuple[list[str], dict[Label, int]]:
    names, single = [str(name) for name in label_set.names], LabelSet(label_set.names)
    positions = {}
    for label in sorted(labels, key=str):
        try:
            positions[label] = int(single.encode([label])[0])
        except InputError:
            positions[label] = len(names)
            names.append(str(label))
    return names, positions
