"""The callback that keeps the best epoch, stops early and resumes after a kill."""

import zipfile
from pathlib import Path
from typing import Any

import keras
import numpy as np

from glyphtf.errors import InputError
from glyphtf.files import replacing
from glyphtf.layers.character_table import changing_weights


class Checkpoints(keras.callbacks.Callback):
    """One callback, because the best epoch so far must survive a kill along with the last.

    Keras's own three would also copy the frozen glyph tables at every epoch.

    Args:
        patience: Stop after this many epochs without a better score.
        monitor: The validation metric, higher being better.
        path: The file that holds the state after each epoch, if any.
        run: Identifies the data and the settings; a file from another run is refused.
        writes: False for the other workers of a cluster, which only read the file.
    """

    def __init__(
        self, patience: int | None, monitor: str, path: Path | None, run: str, writes: bool
    ):
        super().__init__()
        self.patience, self.monitor, self.path, self.run = patience, monitor, path, run
        self.writes = writes
        self.scores: list[float] = []
        self.best: list[np.ndarray] = []

    def restore(self) -> int:
        """Load the saved state, if there is one, and return the number of epochs done."""
        if self.path is None or not self.path.exists():
            return 0
        if not zipfile.is_zipfile(self.path):
            raise InputError(f"{self.path} is damaged. Train without resuming.")
        with np.load(self.path) as saved:
            if saved["run"] != self.run:
                raise InputError(
                    f"{self.path.parent} is from a run with other data or settings. "
                    "Repeat that run's command, or train without resuming."
                )
            self.model.make_train_function()  # builds the optimizer's variables
            for number, variable in enumerate(self._weights() + self.model.optimizer.variables):
                variable.assign(saved[f"last_{number}"])
            self.best = [saved[name] for name in saved.files if name.startswith("best_")]
            self.scores = saved["scores"].tolist()
        return len(self.scores)

    @property
    def best_epoch(self) -> int:
        """Counted from 1. Of equals, the last is kept."""
        return len(self.scores) - int(np.argmax(self.scores[::-1]))

    @property
    def out_of_patience(self) -> bool:
        if self.patience is None or not self.scores or np.isnan(self.scores[-1]):
            return False
        return len(self.scores) - 1 - int(np.argmax(self.scores)) >= self.patience

    def on_epoch_end(self, epoch: int, logs: dict[str, Any] | None = None) -> None:
        score = float((logs or {}).get(self.monitor, np.nan))
        if score >= max(self.scores, default=-np.inf):
            self.best = [variable.numpy() for variable in self._weights()]
        self.scores.append(score)
        self.model.stop_training |= self.out_of_patience
        if self.path is not None and self.writes:
            last = self._weights() + self.model.optimizer.variables
            arrays = {f"last_{number}": variable.numpy() for number, variable in enumerate(last)}
            arrays |= {f"best_{number}": array for number, array in enumerate(self.best)}
            with replacing(self.path) as temporary:
                np.savez(temporary, run=self.run, scores=self.scores, **arrays)

    def on_train_end(self, logs: Any = None) -> None:
        self.keep_best()  # before later callbacks, such as TensorBoard's projector, look

    def keep_best(self) -> None:
        for variable, value in zip(self._weights(), self.best, strict=False):
            variable.assign(value)

    def _weights(self) -> list[keras.Variable]:
        return changing_weights(self.model.network)
