"""A progress bar for `fit`, on stderr."""

import time
from typing import Any

import keras
from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

from glyphtf.cli.common import err


class ProgressBar(keras.callbacks.Callback):
    """A bar while an epoch runs, and a line of metrics when it ends."""

    only_watches = True
    """So `train` need not go by steps for its sake."""

    def on_epoch_begin(self, epoch: int, logs: dict[str, Any] | None = None) -> None:
        self._title = f"{self.model.architecture} {epoch + 1}/{self.params['epochs']}"
        columns = TextColumn(self._title), BarColumn(), TimeRemainingColumn()
        self._bar = Progress(*columns, console=err, transient=True, disable=not err.is_terminal)
        self._task = self._bar.add_task("", total=self.params["steps"])
        self._bar.start()
        self._start = time.perf_counter()

    def on_train_batch_end(self, batch: int, logs: dict[str, Any] | None = None) -> None:
        self._bar.update(self._task, completed=batch + 1)

    def on_epoch_end(self, epoch: int, logs: dict[str, Any] | None = None) -> None:
        self.close()
        metrics = "  ".join(f"{name} {value:.4f}" for name, value in (logs or {}).items())
        err.print(f"{self._title}  {time.perf_counter() - self._start:.1f} s  {metrics}")

    def close(self) -> None:
        """Give the terminal its cursor back, also after an interruption."""
        if hasattr(self, "_bar") and not self._bar.disable:
            self._bar.stop()
