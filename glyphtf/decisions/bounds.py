"""Thresholds that meet a precision or a recall on new text, not only on the sample at hand."""

import math
from functools import lru_cache

import numpy as np
from scipy.special import bdtr
from scipy.stats import nbinom

# Where a run of tests may start, as the mistakes allowed there, and its share of the risk. The
# first start lets a small sample succeed, and the later ones forgive an early mistake. Chosen by
# simulating 1,273 and 6,000 rows with flat and with rising rates of error.
_STARTS = {0: 0.5, 3: 0.22, 10: 0.12, 30: 0.08, 100: 0.05, 300: 0.03}


def precision_threshold(
    scores: np.ndarray, is_right: np.ndarray, precision: float, confidence: float
) -> float | None:
    """The lowest threshold that has this precision on new text; None if the sample shows none.

    Args:
        scores: The label's probability in each text that it could be the answer to.
        is_right: Whether each of those texts has the label.
        confidence: The chance, over samples, that no threshold short of the precision is returned.
    """
    order = np.argsort(-scores, kind="stable")
    scores, is_right = scores[order], is_right[order]
    # A threshold cannot part equal scores, so a cut moves on to the last of them.
    cuts = np.searchsorted(-scores, -scores, side="right")
    mistakes = np.cumsum(~is_right)
    count = surest_answers(mistakes, precision, confidence, cuts)
    if not count:
        return None
    # Take in the right answers that come next, or give up the wrong ones that came last.
    count = cuts[mistakes[cuts - 1] == mistakes[count - 1]].max()
    count = cuts[np.flatnonzero(is_right[:count])[-1]]
    lowest_in, highest_out = np.append(scores, np.float32(0))[[count - 1, count]]
    halfway = (lowest_in + highest_out) / 2
    return float(halfway if halfway > highest_out else lowest_in)


def surest_answers(
    mistakes: np.ndarray, precision: float, confidence: float, cuts: np.ndarray | None = None
) -> int:
    """How many answers, from the surest down, can be shown to have this precision.

    Trying every count at the full risk would pass some count by luck. So counts are tried in a
    fixed order, each by the exact binomial test, and share the risk: one that passes hands its
    risk on to the next, and one that fails loses it. That is the fallback procedure for multiple
    tests, and it assumes nothing about how errors follow scores.

    Args:
        mistakes: `mistakes[i]` of the first `i + 1` answers are wrong.
        cuts: For each such `i`, the count to try instead of `i + 1`.
    """
    sizes, risks = _tests(precision, confidence, len(mistakes).bit_length())
    sizes, risks = sizes[sizes <= len(mistakes)], risks[sizes <= len(mistakes)]
    if cuts is not None:
        sizes = cuts[sizes - 1]
    p_values = bdtr(mistakes[sizes - 1], sizes, 1 - precision)
    passed, at_hand = 0, 0.0
    for size, risk, p_value in zip(sizes.tolist(), risks.tolist(), p_values.tolist(), strict=True):
        at_hand += risk
        if at_hand and p_value <= at_hand:
            passed = size
        else:
            at_hand = 0.0
    return passed


@lru_cache(maxsize=1024)
def _tests(precision: float, confidence: float, bits: int) -> tuple[np.ndarray, np.ndarray]:
    """The counts to try, in order and past `2**bits`, and the fresh risk that each one gets.

    Each is the fewest answers among which 0, 1, 2, ... mistakes would pass.
    """
    allowed = np.arange(math.ceil(2**bits * (1 - precision)) + 1)
    risks = (1 - confidence) * np.array([_STARTS.get(count, 0) for count in allowed.tolist()])
    levels = np.where(risks > 0, risks, risks[0])
    sizes = (allowed + 1 + nbinom.isf(levels, allowed + 1, 1 - precision)).astype(int)
    order = np.argsort(sizes, kind="stable")
    return sizes[order], risks[order]


def recall_threshold(
    scores: np.ndarray, examples: int, recall: float, confidence: float
) -> float | None:
    """The highest threshold that has this recall on new text; None if the sample shows none.

    Recall only falls as the threshold rises, so there is no search to allow for.

    Args:
        scores: The label's probability in each text that has it, unless a rival takes the text.
        examples: How many texts have the label, those taken included.
    """
    needed = hits_needed(examples, recall, confidence)
    return float(np.sort(scores)[-needed]) if needed <= len(scores) else None


def hits_needed(examples: int, recall: float, confidence: float) -> int:
    """How many of a label's examples must be found to show this recall; maybe more than all."""
    misses = np.arange(math.ceil(examples * (1 - recall)))
    passing = np.count_nonzero(bdtr(misses, examples, 1 - recall) <= 1 - confidence)
    return examples + 1 - int(passing)
