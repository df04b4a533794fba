"""What a sample shows about one label's target, and what to say when that is not enough."""

import math
from dataclasses import dataclass, replace

import numpy as np

from glyphtf.decisions import bounds
from glyphtf.decisions.rule import Target

_GROWTHS = (1.25, 1.5, 2, 3, 5, 7, 10, 15, 20, 30, 50, 100, 200, 500, 1000)
_LARGEST_SAMPLE = 1_000_000  # answers; past it, more data is no useful advice
_FEWEST_ANSWERS = 10  # any model gets a label's first few answers right


@dataclass(frozen=True)
class Evidence:
    """The texts that no rival takes from the target's label."""

    target: Target
    scores: np.ndarray
    """The label's probability in each."""
    is_right: np.ndarray
    """Whether each has the label."""
    examples: int
    """How many texts of the whole sample have the label."""

    def threshold(self, confidence: float) -> float | None:
        """The threshold that meets the target on new text, if the sample shows one."""
        value = self.target.value
        if self.target.metric == "precision":
            return bounds.precision_threshold(self.scores, self.is_right, value, confidence)
        return bounds.recall_threshold(self.scores[self.is_right], self.examples, value, confidence)

    def shortfall(self, texts: int, confidence: float) -> str:
        """Why this sample of so many texts shows no threshold."""
        goal = f"{self.target.metric} {self.target.value:g}"
        if not self.examples:
            return f"no text of the data has this label, so it cannot promise {goal}."
        if growth := self._growth_needed(confidence):
            rows = round(texts * growth, 1 - int(math.log10(texts * growth)))  # two digits
            return (
                f"the data is too small to promise {goal}. About {rows:,.0f} rows like these "
                f"{texts:,} would do, if the model does as well on them."
            )
        if self.target.metric == "recall":
            taken = self.examples - np.count_nonzero(self.is_right)
            return f"{goal} is out of reach: others take {taken:,} of its {self.examples:,} texts."
        return f"the model does not reach {goal} at any threshold."

    def supports(self, value: float, confidence: float) -> bool:
        """Whether the target would have a threshold if it had this value."""
        other = replace(self, target=replace(self.target, value=value))
        return other.threshold(confidence) is not None

    def _growth_needed(self, confidence: float) -> float | None:
        """How many times larger a sample with the same rates would have to be."""
        value, hits = self.target.value, int(self.is_right.sum())
        mistakes = np.cumsum(~self.is_right[np.argsort(-self.scores, kind="stable")])
        for growth in _GROWTHS:
            if not hits or growth * max(len(mistakes), self.examples) > _LARGEST_SAMPLE:
                break
            if self.target.metric == "recall":
                needed = bounds.hits_needed(int(growth * self.examples), value, confidence)
                is_enough = growth * hits >= needed
            else:
                stretched = mistakes[(np.arange(int(growth * len(mistakes))) / growth).astype(int)]
                count = bounds.surest_answers(np.ceil(growth * stretched), value, confidence)
                is_enough = math.ceil(count / growth) >= min(_FEWEST_ANSWERS, hits)
            if is_enough:
                return growth
        return None
