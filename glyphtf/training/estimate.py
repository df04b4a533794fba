"""What a finished model can be expected to score on new text."""

import logging
from dataclasses import dataclass
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from glyphtf.decisions.selection import select_array
from glyphtf.inference.interface import Classifier
from glyphtf.labels import Label

_Z = NormalDist().inv_cdf(0.975)
_WEAKEST_SHOWN = 3
# A label is almost never answered if it gets under this share of the answers that it should.
_SELDOM, _ENOUGH_EXAMPLES = 0.2, 5
_RARE = 0.05  # of the mean label's texts

logger = logging.getLogger("glyphtf")


class Recall(NamedTuple):
    found: int
    examples: int
    answers: int


@dataclass(frozen=True)
class Estimate:
    """Scores on held-out texts. For several labels a text, accuracy asks for the whole set."""

    texts: int
    accuracy: float
    interval: tuple[float, float]
    """Wilson's, at 95%."""
    micro_f1: float
    recalls: dict[Label, Recall]
    """Of the labels that the held-out texts have, the weakest first."""

    @staticmethod
    def of(model: Classifier, probabilities: np.ndarray, targets: np.ndarray) -> "Estimate":
        count = probabilities.shape[1]
        if model.multi_label:
            answers, truth = select_array(model.decisions, probabilities), targets > 0
            is_right = (answers == truth).all(axis=1)
            columns = [flags.sum(axis=0) for flags in (answers & truth, truth, answers)]
        else:
            answers = probabilities.argmax(axis=1)
            is_right = answers == targets
            columns = [
                np.bincount(rows, minlength=count) for rows in (targets[is_right], targets, answers)
            ]
        found, examples, answered = columns
        present = np.flatnonzero(examples)
        recalls = found[present] / examples[present]
        weakest_first = present[np.lexsort((-examples[present], recalls))]
        labels = model.labels
        return Estimate(
            texts=len(targets),
            accuracy=float(is_right.mean()),
            interval=_wilson(int(is_right.sum()), len(targets)),
            micro_f1=float(2 * found.sum() / max(1, examples.sum() + answered.sum())),
            recalls={
                labels[at]: Recall(*(int(column[at]) for column in columns)) for at in weakest_first
            },
        )

    def log(self, multi_label: bool) -> None:
        low, high = self.interval
        logger.info(
            "Expect %s of %.3f on such text (95%% interval %.3f to %.3f; %s held-out texts).%s",
            "an exact match" if multi_label else "an accuracy",
            self.accuracy,
            low,
            high,
            f"{self.texts:,}",
            f" Micro-F1: {self.micro_f1:.3f}." if multi_label else "",
        )
        logger.info("Lowest recall: %s.", self._listed(list(self.recalls)))
        if seldom := self.seldom_answered():
            logger.warning(
                "Almost never answered: %s. Add texts, train with class weight 'balanced', "
                "or tune for a recall.",
                self._listed(seldom)
                + (f" and {len(seldom) - _WEAKEST_SHOWN} more" * (len(seldom) > _WEAKEST_SHOWN)),
            )

    def seldom_answered(self) -> list[Label]:
        # A rare label has few held-out texts by its nature. Any other needs enough to judge by.
        rare = _RARE * self.texts / max(1, len(self.recalls))
        return [
            label
            for label, (_, examples, answers) in self.recalls.items()
            if answers < _SELDOM * examples and (examples >= _ENOUGH_EXAMPLES or examples < rare)
        ]

    def _listed(self, labels: list[Label]) -> str:
        recalls = ((label, self.recalls[label]) for label in labels[:_WEAKEST_SHOWN])
        return ", ".join(
            f"{name!r} {r.found / r.examples:.2f} ({r.found} of {r.examples})"
            for name, r in recalls
        )


def _wilson(right: int, count: int) -> tuple[float, float]:
    centre = (right + _Z**2 / 2) / (count + _Z**2)
    half = _Z * np.sqrt(right * (count - right) / count + _Z**2 / 4) / (count + _Z**2)
    return max(0.0, float(centre - half)), min(1.0, float(centre + half))
