"""Everything that `glyphtf test` measures."""

import math
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from glyphtf.analysis.metrics import Confusion, LabelScores, Outcome
from glyphtf.analysis.slices import character_frequencies, with_look_alikes
from glyphtf.labels import as_rows
from glyphtf.text import as_strings
from glyphtf.training.pipelines import check_lengths

if TYPE_CHECKING:
    from glyphtf.classifier import TextClassifier

SLICE_TITLES = {
    "rarest": "Rarest tenth of the texts",
    "unseen_characters": "Texts with unseen characters",
    "look_alikes": "A third of letters swapped for look-alikes",
}
_MISTAKES = 50
_NAMED_LABELS = 10


@dataclass(frozen=True)
class Scores:
    """For several labels a text, `accuracy` asks for exactly the right set. None without texts."""

    examples: int
    accuracy: float | None = None
    macro_f1: float | None = None
    micro_f1: float | None = None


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
    overall: Scores
    slices: dict[str, Scores]
    labels: dict[str, LabelScores]
    unknown_labels: dict[str, int]
    confusion: Confusion
    mistakes: list[Mistake]

    def as_json(self) -> dict[str, Any]:
        """The figures, as plain values."""
        return {
            **asdict(self.overall),
            "multi_label": self.multi_label,
            "labels": {name: asdict(scores) for name, scores in self.labels.items()},
            "slices": {name: asdict(scores) for name, scores in self.slices.items()},
            "unknown_labels": self.unknown_labels,
        }

    def summary_table(self) -> list[list[str]]:
        """A header, then a row for all the texts and for each slice."""
        titled = {SLICE_TITLES[name]: scores for name, scores in self.slices.items()}
        columns = {"Accuracy": "accuracy", "Macro-F1": "macro_f1"}
        if self.multi_label:
            columns = {"Exact match": "accuracy", "Micro-F1": "micro_f1", "Macro-F1": "macro_f1"}
        return [["", "Examples", *columns]] + [
            [title, f"{s.examples:,}", *(_decimal(getattr(s, key)) for key in columns.values())]
            for title, s in {"All texts": self.overall, **titled}.items()
        ]

    def label_table(self) -> list[list[str]]:
        """A header, then a row for each label."""
        return [["Label", "Examples", "Precision", "Recall", "F1"]] + [
            [name, f"{s.examples:,}", *map(_decimal, (s.precision, s.recall, s.f1))]
            for name, s in self.labels.items()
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


def evaluate(model: "TextClassifier", texts: Iterable[str], labels: Iterable[Any]) -> Evaluation:
    """Score a model on labelled texts. A label that the model never saw counts as wrong."""
    strings = [text.decode(errors="replace") for text in as_strings(texts).numpy()]
    labels = as_rows(labels)
    check_lengths(strings, labels)
    outcome, disguised = (
        Outcome.of(model.label_set, labels, model.predict_batches(texts))
        for texts in (strings, with_look_alikes(strings))
    )
    mean, least = character_frequencies(strings, model.character_counts)
    everything = np.arange(len(strings))
    rarest = np.argsort(mean, kind="stable")[: math.ceil(len(strings) / 10)]
    return Evaluation(
        multi_label=model.multi_label,
        overall=_scores(outcome, everything),
        slices={
            "rarest": _scores(outcome, rarest),
            "unseen_characters": _scores(outcome, everything[least == 0]),
            "look_alikes": _scores(disguised, everything),
        },
        labels=outcome.per_label(),
        unknown_labels=outcome.unknown_labels(),
        confusion=outcome.confusion(),
        mistakes=_mistakes(outcome, strings),
    )


def _scores(outcome: Outcome, rows: np.ndarray) -> Scores:
    if not len(rows):
        return Scores(0)
    part = outcome.among(rows)
    return Scores(len(rows), float(part.correct.mean()), part.f1("macro"), part.f1("micro"))


def _mistakes(outcome: Outcome, texts: list[str]) -> list[Mistake]:
    confidence = outcome.confidence_in_mistakes()
    return [
        Mistake(
            example=row + 1,
            text=texts[row],
            truth=outcome.named(outcome.truth[row]),
            answer=outcome.named(outcome.answers[row]),
            confidence=float(confidence[row]),
        )
        for row in np.argsort(-confidence, kind="stable")[:_MISTAKES].tolist()
        if not outcome.correct[row]
    ]


def _decimal(value: float | None) -> str:
    return "–" if value is None else f"{value:.4f}"
