"""The validation score by which the best epoch is chosen."""

from typing import Any

import keras
import numpy as np

from glyphtf.inference.interface import Classifier
from glyphtf.training.pipelines import Columns

# With a label this much rarer than the commonest, accuracy hardly notices if it is never found.
_LOPSIDED = 10
_MOST_LABELS = 200  # ranking the texts for each takes longer than an epoch beyond this


def monitor_for(model: Classifier, valid: Columns) -> tuple[str, list[keras.callbacks.Callback]]:
    """The score's name in an epoch's logs, and any callback that must put it there."""
    usual = "val_micro_f1" if model.multi_label else "val_accuracy"
    if not valid[1] or len(model.labels) > _MOST_LABELS:
        return usual, []
    truth = model.label_set.match(valid[1])[1].toarray()
    counts = truth.sum(axis=0)
    if counts.max() <= _LOPSIDED * counts[counts > 0].min(initial=len(truth)):
        return usual, []
    return _MeanAveragePrecision.NAME, [_MeanAveragePrecision(valid[0], truth)]


class _MeanAveragePrecision(keras.callbacks.Callback):
    """How well each label's texts are ranked, all labels counting alike."""

    NAME = "val_mean_average_precision"

    def __init__(self, texts: Any, truth: np.ndarray):
        super().__init__()
        self._texts, self._truth = texts, truth

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        from sklearn.metrics import average_precision_score  # a second's import

        occurs = self._truth.any(axis=0)
        scores = np.nan_to_num(self.model.predict(self._texts))[:, occurs]
        logs[self.NAME] = float(average_precision_score(self._truth[:, occurs], scores))
