"""All of solving, for one model."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import keras
import numpy as np

from glyphtf.architectures.linear_weights import LinearWeights, parts_with
from glyphtf.features import counting
from glyphtf.features.ngrams import NGramFeatures
from glyphtf.inference.interface import Classifier
from glyphtf.models.head import FUSION
from glyphtf.training import calibration
from glyphtf.training.solving.design import Design
from glyphtf.training.solving.problem import Strengths, logits
from glyphtf.training.solving.search import FIRST_STEPS, Fold, Solver, candidates_for

_FINAL_STEPS = FIRST_STEPS + 1


class Rows(NamedTuple):
    texts: Any
    targets: np.ndarray
    weights: np.ndarray


class HeldOut(NamedTuple):
    """Answers to texts that the model which gave them had not trained on."""

    probabilities: np.ndarray
    targets: np.ndarray


class Solution:
    """Chooses the settings, fits every row, and calibrates. The model itself is left as it is.

    Args:
        valid: Texts for the settings and the calibration. By default they are cross-validated.
        made_up: More texts to train on, which are never held out.
        recalibrates: If false, the usual settings are taken, and the model's calibration is kept.
    """

    features: NGramFeatures
    network: keras.Model
    held_out: HeldOut | None = None

    def __init__(
        self,
        model: Classifier,
        training: Rows,
        valid: Rows | None,
        made_up: Rows | None,
        seed: int,
        recalibrates: bool,
    ):
        features = model.features
        assert isinstance(features, NGramFeatures)
        self._model, self._features = model, features
        self._solver = solver = Solver(
            vocabulary=features.tables.vocabulary,
            views=features.settings.views,
            start=LinearWeights.read(features, model.network),
            is_multi_label=model.multi_label,
        )
        design = self._design(training)
        extra = self._design(made_up) if made_up else None
        everything = design.joined(extra) if extra else design
        if valid:
            self._folds = [Fold(training=everything, held_out=self._design(valid))]
        else:
            self._folds = list(solver.folds(design, always_trained=extra, seed=seed))
        # There is no fold if each label has only one text.
        choice = solver.choose(self._folds, may_search=recalibrates) if self._folds else None
        self.strengths: Strengths = choice.strengths if choice else candidates_for(design)[0]

        problem = solver.problem(everything)
        problem.improve(self.strengths, _FINAL_STEPS)
        self.features, self.network = parts_with(problem.weights(), features, model.network)
        if choice:
            fusion, targets = self.network.get_layer(FUSION), self._targets(choice.held_out)
            inputs = choice.logits[:, None], choice.held_out.trust
            if recalibrates:
                calibration.fit_scales(fusion, inputs, targets)
            self.held_out = HeldOut(np.asarray(fusion.call(*inputs)), targets)

    def curves(self) -> Iterator[tuple[HeldOut, HeldOut]]:
        """After each step of one fold's fit, its answers to its training and its held-out texts."""
        if not self._folds:
            return
        training, held_out = self._folds[0]
        problem = self._solver.problem(training)
        # About as many training texts are scored as there are held-out ones.
        shown = training.take(np.arange(0, len(training), len(training) // len(held_out) + 1))
        for _ in range(_FINAL_STEPS):
            problem.improve(self.strengths, steps=1)
            weights = problem.weights()
            yield self._answers(shown, weights), self._answers(held_out, weights)

    def _answers(self, design: Design, weights: LinearWeights) -> HeldOut:
        fusion = self.network.get_layer(FUSION)
        probabilities = fusion.call(logits(design, weights)[:, None], design.trust)
        return HeldOut(np.asarray(probabilities), self._targets(design))

    def _design(self, rows: Rows) -> Design:
        labels = counting.label_shares(rows.targets, len(self._model.labels))
        return Design.of(self._features, rows.texts, labels, rows.weights).without_repeats()

    def _targets(self, design: Design) -> np.ndarray:
        return design.has_label.toarray() if self._model.multi_label else design.has_label.indices
