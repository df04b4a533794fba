"""Choosing the settings by cross-validation."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_expit, logsumexp

from glyphtf.architectures.linear_weights import LinearWeights
from glyphtf.features import counting
from glyphtf.features.ngram_tables import LENGTH_SHARE
from glyphtf.features.views import View
from glyphtf.features.vocabulary import Vocabulary
from glyphtf.training.solving.design import Design
from glyphtf.training.solving.full_table import FullTable
from glyphtf.training.solving.problem import Problem, Strengths, logits
from glyphtf.training.solving.sparse_table import SparseTable

FIRST_STEPS, _LATER_STEPS = 4, 2  # Newton steps: from nothing, and from the candidate before
# The usual best on validation data comes first, then the likeliest others, as a large corpus has
# time for only a few. Each starts from the weights of the one before.
_CANDIDATES = (
    Strengths(cost=1.2, meaning=0.3),
    Strengths(cost=0.6, meaning=0.1),
    Strengths(cost=3.5, meaning=0.08),
    Strengths(cost=14.0, meaning=0.04),
    Strengths(cost=5.0, meaning=0.3),
    Strengths(cost=1.5, meaning=0.8),
    Strengths(cost=0.4, meaning=0.6),
    Strengths(cost=0.15, meaning=0.3),
)
# The meanings above suit this many texts a label, or this many in all. Chosen on validation data.
_USUAL_TEXTS_OF_A_LABEL, _USUAL_TEXTS, _RELIANCE_RANGE = 100, 1000, (0.7, 3.0)
# Another candidate must raise the held-out log-likelihood by this much, or it may be chance.
_CLEAR_GAIN = 3.0

# These bound the memory of a `FullTable`. Past the second, the rarest n-grams get no weights.
_MOST_FULL_LABELS, _MOST_FULL_WEIGHTS = 256, 30_000_000
_FOLDS, _FOLDS_OF_A_LARGE_CORPUS, _LARGE_CORPUS = 5, 10, 10_000
_ENOUGH_HELD_OUT, _MOST_HELD_OUT_SCORES = 3000, 10_000_000
# Multiplications in one product, summed over the fits of a search. This is about ten seconds.
_BUDGET = 400_000_000
_WORK_FOR_A_TEXT = 10  # besides its n-grams, counted as so many more


class Fold(NamedTuple):
    training: Design
    held_out: Design


class Choice(NamedTuple):
    strengths: Strengths
    held_out: Design
    logits: np.ndarray


@dataclass
class Solver:
    """Poses problems for one model."""

    vocabulary: Vocabulary
    views: Sequence[View]
    start: LinearWeights
    is_multi_label: bool

    def problem(self, design: Design) -> Problem:
        text_counts = np.round(design.text_counts().sum(axis=1))[1:]
        may_be_kept = counting.may_be_kept(self.vocabulary.views, self.vocabulary.keys, text_counts)
        columns, labels = 1 + np.flatnonzero(may_be_kept), len(self.start.bias)
        if labels > _MOST_FULL_LABELS:
            return SparseTable(design, self.start, columns)
        commonest = np.argsort(-text_counts[columns - 1], kind="stable")
        columns = np.sort(columns[commonest[: _MOST_FULL_WEIGHTS // labels]])
        return FullTable(design, self.start, columns)

    def folds(self, design: Design, always_trained: Design | None, seed: int) -> Iterator[Fold]:
        """As many as it takes to hold out a few thousand texts, and as there is time for."""
        count = _FOLDS if len(design) < _LARGE_CORPUS else _FOLDS_OF_A_LARGE_CORPUS
        numbers, held = _fold_numbers(design, count, seed), 0
        affordable = max(1, _BUDGET // (self._work(design) * len(_CANDIDATES)))
        most_rows = _MOST_HELD_OUT_SCORES // len(self.start.bias)
        for number in np.unique(numbers[numbers >= 0])[:affordable]:
            rows = np.flatnonzero(numbers == number)
            rows = np.random.default_rng(seed).permutation(rows)[:most_rows]
            training = design.take(np.flatnonzero(~np.isin(design.groups, design.groups[rows])))
            training = training.joined(always_trained) if always_trained else training
            yield self._without_hindsight(training, design.take(rows))
            held += len(rows)
            if held >= _ENOUGH_HELD_OUT:
                return

    def choose(self, folds: Sequence[Fold], may_search: bool = True) -> Choice:
        """The settings that predict the held-out texts best, and those predictions."""
        affordable = max(1, _BUDGET // (self._work(folds[0].training) * len(folds)))
        candidates = candidates_for(folds[0].training)[: affordable if may_search else 1]
        predicted: list[list[np.ndarray]] = [[] for _ in candidates]
        for fold in folds:
            problem = self.problem(fold.training)
            for number, strengths in enumerate(candidates):
                problem.improve(strengths, _LATER_STEPS if number else FIRST_STEPS)
                predicted[number].append(logits(fold.held_out, problem.weights()))
        held_out = Design.stacked([fold.held_out for fold in folds])
        joined = list(map(np.concatenate, predicted))
        if len(candidates) == 1:
            return Choice(candidates[0], held_out, joined[0])
        fits = np.array([self._log_likelihood(own, held_out) for own in joined])
        fits[0] += _CLEAR_GAIN
        best = int(np.argmax(fits))
        return Choice(candidates[best], held_out, joined[best])

    def _work(self, design: Design) -> int:
        """About how many multiplications one product with the weights takes."""
        labels = len(self.start.bias)
        columns = min(labels, _MOST_FULL_LABELS) if labels > 2 else 1  # two mirror each other
        return (design.ngrams.nnz + _WORK_FOR_A_TEXT * len(design)) * columns

    def _without_hindsight(self, training: Design, held_out: Design) -> Fold:
        """Weigh the n-grams as if the model had been built from the training texts alone."""
        counts = training.text_counts()[1:]
        labels = training.labels[training.distinct_rows()]
        views, keys = self.vocabulary.views, self.vocabulary.keys
        is_kept = counting.may_be_kept(views, keys, np.round(counts.sum(axis=1)))
        importance = counting.importance(counts, labels) * counting.emphasis(views, self.views)
        scales = importance * is_kept / np.maximum(self.vocabulary.importance, 1e-9)
        # What a model had learned before it was fine-tuned owes nothing to these texts.
        scales = np.where(self.start.has_weights(), 1, np.pad(scales, (1, 0))).astype("float32")
        length_share = LENGTH_SHARE / (1 + LENGTH_SHARE)
        return Fold(*(design.rescaled(scales, length_share) for design in (training, held_out)))

    def _log_likelihood(self, scores: np.ndarray, held_out: Design) -> float:
        """At the best temperature. Unlike accuracy it is smooth, and it heeds rare labels."""
        truth, weights = held_out.has_label.toarray(), held_out.row_weights

        def loss(log_scale: float) -> float:
            scaled = np.exp(log_scale) * scores
            if self.is_multi_label:
                return -weights @ log_expit(np.where(truth, scaled, -scaled)).sum(axis=1)
            return weights @ (logsumexp(scaled, axis=1) - scaled[truth])

        return -minimize_scalar(loss, bounds=(-3, 3), options={"xatol": 0.05}).fun


def candidates_for(design: Design) -> list[Strengths]:
    """The settings to try. The fewer the texts, the more they rely on words known beforehand."""
    usual = min(_USUAL_TEXTS, _USUAL_TEXTS_OF_A_LABEL * design.has_label.shape[1])
    reliance = float(np.clip(np.sqrt(usual / len(design)), *_RELIANCE_RANGE))
    return [Strengths(cost, meaning * reliance) for cost, meaning in _CANDIDATES]


def _fold_numbers(design: Design, count: int, seed: int) -> np.ndarray:
    """Each row's fold, with each label spread evenly. Texts that read the same stay together.

    A label's only text is never held out, and has −1.
    """
    _, firsts, groups = np.unique(design.groups, return_index=True, return_inverse=True)
    labels = design.labels[firsts].astype(bool)
    label_counts = labels.sum(axis=0)
    # A text with several labels goes with the rarest of them.
    rarest = np.asarray(labels.multiply(1 / np.maximum(label_counts, 1)).argmax(axis=1)).ravel()
    order = np.lexsort((np.random.default_rng(seed).random(len(firsts)), rarest))
    numbers = np.empty(len(firsts), int)
    numbers[order] = np.arange(len(firsts)) % count
    return np.where(label_counts[rarest] > 1, numbers, -1)[groups]
