"""A linear SVM by Newton's method, each label against the rest."""

from typing import Protocol

import numpy as np

_CONJUGATE_STEPS = 8  # more bring nothing that the next Newton step would not
_LINE_SEARCH_STEPS = 3
# The preconditioner is the identity plus this much of the loss's curvature along each weight.
# Without it, the commonest n-grams and the meaning would need more steps the larger the corpus.
_DIAGONAL_SHARE = 0.1


class Operator(Protocol):
    """A linear map from weights to scores. Each column of either is a problem of its own."""

    def scores(self, weights: np.ndarray) -> np.ndarray: ...

    def transposed(self, scores: np.ndarray) -> np.ndarray: ...

    def curvatures(self, costs: np.ndarray) -> np.ndarray:
        """`transposed`, with each of the map's entries squared."""


def newton_steps(
    operator: Operator,
    signs: np.ndarray,
    offsets: np.ndarray,
    costs: np.ndarray,
    weights: np.ndarray,
    steps: int,
) -> np.ndarray:
    """Move `weights` towards the least of |w|² / 2 + Σ cost · max(0, 1 − sign · score)² / 2.

    Args:
        signs: For each score, 1 or −1.
        offsets: What is added to the operator's scores.
    """
    scores = offsets + operator.scores(weights)
    preconditioner = 1 / (1 + _DIAGONAL_SHARE * operator.curvatures(costs))
    for _ in range(steps):
        active_costs = costs * (signs * scores < 1)
        downhill = operator.transposed(active_costs * (signs - scores)) - weights
        step, score_step = _conjugate_gradients(operator, active_costs, downhill, preconditioner)

        # How far to go, by Newton's method again: texts cross the margin along the way.
        length = np.ones(weights.shape[1], "float32")
        for _ in range(_LINE_SEARCH_STEPS):
            reached = scores + length * score_step
            active_costs = costs * (signs * reached < 1)
            slope = _dot(weights, step) + length * _dot(step, step)
            slope += _dot(active_costs * (reached - signs), score_step)
            curvature = _dot(step, step) + _dot(active_costs * score_step, score_step)
            length -= slope / (curvature + 1e-20)
        weights, scores = weights + length * step, scores + length * score_step
    return weights


def _conjugate_gradients(
    operator: Operator, costs: np.ndarray, residual: np.ndarray, preconditioner: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Roughly solve (I + Aᵀ · costs · A) step = residual. Returns the step, and A · step."""
    step, score_step = np.zeros_like(residual), np.zeros_like(costs)
    direction = preconditioner * residual
    size = _dot(residual, direction)
    for _ in range(_CONJUGATE_STEPS):
        direction_scores = operator.scores(direction)
        bent = operator.transposed(costs * direction_scores)
        bent += direction
        length = size / (_dot(direction, bent) + 1e-20)
        step += length * direction
        score_step += length * direction_scores
        residual -= length * bent
        scaled = preconditioner * residual
        size, last_size = _dot(residual, scaled), size
        direction *= size / (last_size + 1e-20)
        direction += scaled
    return step, score_step


def _dot(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->j", first, second)
