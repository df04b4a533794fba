"""Everything that `glyphtf test` measures."""

import math
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from glyphtf.analysis import ranking
from glyphtf.analysis.disguises import KINDS
from glyphtf.analysis.metrics import ConfusedPair, Confusion, LabelScores, Outcome
from glyphtf.analysis.slices import character_frequencies, disguised_copies
from glyphtf.inference.interface import Classifier
from glyphtf.labels import as_rows
from glyphtf.text import as_strings
from glyphtf.training.pipelines import check_lengths

SLICE_TITLES = {
    "rarest": "Rarest tenth of the texts",
    "unseen_characters": "Texts with unseen characters",
    **{name: f"Disguised: {kind.title}" for name, kind in KINDS.items()},
}
MANY_LABELS = 20
"""With more than these, the worst come first and the others are folded away."""
_TOP_K = (3, 5, 10)
_CONFUSED_PAIRS = 10
_KEPT_PROBABILITIES = 20_000_000  # 80 MB; with more, each pass over them predicts again
_DISGUISED_CHARACTERS = 200_000  # for each kind; a larger corpus is sampled
_MISTAKES = 50
_NAMED_LABELS = 10


@dataclass(frozen=True)
class Scores:
    """For several labels a text, `accuracy` asks for exactly the right set. None without texts."""

    examples: int
    accuracy: float | None = None
    macro_f1: float | None = None
    micro_f1: float | None = None
    coverage: float | None = None
    """The share of the texts that get any label."""
    accuracy_when_answered: float | None = None
    """Among those texts. In `accuracy`, an unsure answer is a wrong one."""


@dataclass(frozen=True)
class Mistake:
    example: int
    """Counted from 1."""
    text: str
    truth: list[str]
    answer: list[str]
    confidence: float


@dataclass(frozen=True)
class Evaluation:
    multi_label: bool
    is_tuned: bool
    overall: Scores
    slices: dict[str, Scores]
    labels: dict[str, LabelScores]
    unknown_labels: dict[str, int]
    confusion: Confusion
    mistakes: list[Mistake]
    curves: dict[str, ranking.Curve]
    top_k_accuracy: dict[int, float]
    confused_pairs: list[ConfusedPair]
    targets: dict[str, str]
    """What each tuned label was tuned for, such as "precision 0.95"."""

    @property
    def average_precision(self) -> float | None:
        """The mean over the labels that some text has."""
        values = [s.average_precision for s in self.labels.values() if s.examples]
        return float(np.mean(np.array(values))) if values else None

    @property
    def has_many_labels(self) -> bool:
        return len(self.labels) > MANY_LABELS

    def label_order(self) -> list[str]:
        """The model's order; with many labels, the lowest F1 first, and of those the commonest."""
        if not self.has_many_labels:
            return list(self.labels)
        scores = self.labels
        return sorted(scores, key=lambda name: (scores[name].f1, -scores[name].examples))

    def as_json(self) -> dict[str, Any]:
        """The figures, as plain values."""
        return {
            **asdict(self.overall),
            "multi_label": self.multi_label,
            "labels": {name: asdict(scores) for name, scores in self.labels.items()},
            "slices": {name: asdict(scores) for name, scores in self.slices.items()},
            "unknown_labels": self.unknown_labels,
            "tuned": self.is_tuned,
            "average_precision": self.average_precision,
            "top_k_accuracy": {str(k): share for k, share in self.top_k_accuracy.items()},
            "confused_pairs": list(map(asdict, self.confused_pairs)),
        }

    def summary_table(self) -> list[list[str]]:
        """A header, then a row for all the texts and for each slice."""
        titled = {SLICE_TITLES[name]: scores for name, scores in self.slices.items()}
        columns = {"Accuracy": "accuracy", "Macro-F1": "macro_f1"}
        if self.multi_label:
            columns = {"Exact match": "accuracy", "Micro-F1": "micro_f1", "Macro-F1": "macro_f1"}
        if self.is_tuned:
            columns |= {"Coverage": "coverage", "If answered": "accuracy_when_answered"}
        return [["", "Examples", *columns]] + [
            [title, f"{s.examples:,}", *(_decimal(getattr(s, key)) for key in columns.values())]
            for title, s in {"All texts": self.overall, **titled}.items()
        ]

    def ranking_line(self) -> str:
        """The figures that no threshold changes."""
        figures = [f"Mean average precision {_decimal(self.average_precision)}"]
        if self.has_many_labels:
            figures += [f"top-{k} accuracy {_decimal(v)}" for k, v in self.top_k_accuracy.items()]
        return ", ".join(figures) + "."

    def label_table(self) -> list[list[str]]:
        """A header, then a row for each label, in `label_order`."""
        rows = [["Label", "Examples", "Precision", "Recall", "F1", "Avg. precision"]]
        for name in self.label_order():
            s = self.labels[name]
            figures = s.precision, s.recall, s.f1, s.average_precision
            rows.append([name, f"{s.examples:,}", *map(_decimal, figures)])
        return rows

    def pair_table(self) -> list[list[str]]:
        """A header, then a row for each of the most confused pairs."""
        return [["Truth → answer", "Examples", "Of the truth"]] + [
            [f"{pair.truth} → {pair.answer}", f"{pair.examples:,}", f"{pair.share:.0%}"]
            for pair in self.confused_pairs
        ]

    def warning(self) -> str | None:
        """A line about the labels that the model never saw, if there are any."""
        if not self.unknown_labels:
            return None
        commonest = sorted(self.unknown_labels.items(), key=lambda pair: -pair[1])
        named = ", ".join(f"{name!r} ({count:,})" for name, count in commonest[:_NAMED_LABELS])
        more = len(commonest) - _NAMED_LABELS
        named += f" and {more:,} more" if more > 0 else ""
        advice = " If a cell joins several, give --label-separator." if self.multi_label else ""
        return f"The model never saw these labels, so their texts count as wrong: {named}.{advice}"


def evaluate(model: Classifier, texts: Iterable[str], labels: Iterable[Any]) -> Evaluation:
    """Score a model on labelled texts. A label that the model never saw counts as wrong."""
    strings = [text.decode(errors="replace") for text in as_strings(texts).numpy()]
    labels = as_rows(labels)
    check_lengths(strings, labels)

    batches = _repeatable_batches(model, strings)
    outcome = Outcome.of(model.label_set, model.decisions, labels, batches())
    curves = {outcome.names[at]: c for at, c in ranking.curves(batches, outcome.truth).items()}
    ks = [k for k in _TOP_K if k < len(model.labels)]
    mean, least = character_frequencies(strings, model.character_counts)
    everything = np.arange(len(strings))
    rarest = np.argsort(mean, kind="stable")[: math.ceil(len(strings) / 10)]
    return Evaluation(
        multi_label=model.multi_label,
        is_tuned=model.decisions.is_tuned,
        overall=_scores(outcome, everything),
        slices={
            "rarest": _scores(outcome, rarest),
            "unseen_characters": _scores(outcome, everything[least == 0]),
            **_disguised_scores(model, strings, labels),
        },
        labels=_label_scores(outcome, curves),
        unknown_labels=outcome.unknown_labels(),
        confusion=outcome.confusion(),
        mistakes=_mistakes(outcome, strings),
        curves=curves,
        top_k_accuracy=ranking.top_k_accuracy(batches, outcome.truth, ks),
        confused_pairs=outcome.confused_pairs(_CONFUSED_PAIRS),
        targets={outcome.names[t.label]: f"{t.metric} {t.value:g}" for t in outcome.rule.targets},
    )


def _disguised_scores(model: Classifier, texts: list[str], labels: list[Any]) -> dict[str, Scores]:
    order = np.random.default_rng(0).permutation(len(texts))
    characters_so_far = np.cumsum([len(texts[row]) for row in order])
    count = 1 + np.searchsorted(characters_so_far, _DISGUISED_CHARACTERS)
    rows = np.sort(order[:count])
    texts = [texts[row][:_DISGUISED_CHARACTERS] for row in rows]
    labels = [labels[row] for row in rows]
    scores = {}
    for kind, copies in disguised_copies(texts):
        batches = model.predict_batches(copies)
        outcome = Outcome.of(model.label_set, model.decisions, labels, batches)
        scores[kind] = _scores(outcome, np.arange(len(rows)))
    return scores


def _repeatable_batches(model: Classifier, texts: list[str]) -> ranking.Batches:
    if len(texts) * len(model.labels) > _KEPT_PROBABILITIES:
        return lambda: model.predict_batches(texts)
    kept = list(model.predict_batches(texts))
    return lambda: kept


def _scores(outcome: Outcome, rows: np.ndarray) -> Scores:
    if not len(rows):
        return Scores(0)
    part = outcome.among(rows)
    when_answered = part.correct[part.answered]
    return Scores(
        examples=len(rows),
        accuracy=float(part.correct.mean()),
        macro_f1=part.f1("macro"),
        micro_f1=part.f1("micro"),
        coverage=float(part.answered.mean()),
        accuracy_when_answered=float(when_answered.mean()) if len(when_answered) else None,
    )


def _label_scores(outcome: Outcome, curves: dict[str, ranking.Curve]) -> dict[str, LabelScores]:
    averages = dict.fromkeys(outcome.unknown_labels(), 0.0)
    averages |= {name: curve.average_precision for name, curve in curves.items()}
    return {
        name: replace(scores, average_precision=averages.get(name))
        for name, scores in outcome.per_label().items()
    }


def _mistakes(outcome: Outcome, texts: list[str]) -> list[Mistake]:
    confidence = outcome.confidence_in_mistakes
    return [
        Mistake(
            example=row + 1,
            text=texts[row],
            truth=outcome.named(outcome.truth, row),
            answer=outcome.named(outcome.answers, row),
            confidence=float(confidence[row]),
        )
        for row in np.argsort(-confidence, kind="stable")[:_MISTAKES].tolist()
        if confidence[row]
    ]


def _decimal(value: float | None) -> str:
    return "–" if value is None else f"{value:.4f}"
