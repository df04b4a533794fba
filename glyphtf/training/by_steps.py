"""Training by steps of Keras's `fit`: any architecture, any amount of data, any devices."""

import hashlib
import logging
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from types import NoneType
from typing import Any

import keras
import numpy as np

from glyphtf import architectures
from glyphtf.analysis.tensorboard import TensorBoard
from glyphtf.classifier import TextClassifier
from glyphtf.errors import InputError
from glyphtf.files import FilePath
from glyphtf.training import devices
from glyphtf.training.checkpoints import Checkpoints
from glyphtf.training.estimate import Estimate
from glyphtf.training.monitoring import monitor_for
from glyphtf.training.rehearsal import absent_labels
from glyphtf.training.splits import Split

OPTIONS_SHARED_WITH_PARTS = ("fonts", "face", "characters", "max_length")
_MOST_SCORES = 10_000_000  # validation texts times labels, for the estimate

logger = logging.getLogger("glyphtf")


@dataclass
class Stepping:
    """What the stages of one training share."""

    split: Split
    strategy: devices.Strategy
    seed: int
    epochs: int | None
    batch_size: int | None
    logdir: FilePath | None
    checkpoints: FilePath | None
    resume: bool
    callbacks: Sequence[keras.callbacks.Callback]
    fit_options: dict[str, Any]

    def stage(
        self, name: str, base: TextClassifier | None, options: dict[str, Any]
    ) -> TextClassifier:
        recipe, split = architectures.get(name), self.split
        shared = {key: options[key] for key in OPTIONS_SHARED_WITH_PARTS if key in options}
        parts = {
            part: options.get(part) or self.stage(part, None, shared)
            for part in (() if base else recipe.parts)
        }
        for part, trained in parts.items():
            if trained.label_set != split.label_set:
                raise InputError(f"The {part} model has other labels than the data.")
        fits = bool(base) or recipe.trains_after_parts
        is_spread = fits and self.strategy.num_replicas_in_sync > 1
        keras.utils.set_random_seed(self.seed)
        with self.strategy.scope() if is_spread else nullcontext(), devices.fastest_precision():
            model = TextClassifier.from_corpus(
                split.texts,
                split.labels,
                name,
                examples=split.examples,
                label_set=split.label_set,
                base=base,
                **options | parts,
            )
        if fits:
            identity = self._identity(model, base, options | parts) if self.checkpoints else ""
            self._fit(model, identity)
        if not model.is_portable:
            model = model.portable_copy()
        model = model.finished()
        # Without all its labels, a fine-tuned model is better left as its base was calibrated.
        is_partial = base and absent_labels(base.label_set, split.label_set, split.valid[1])
        if split.has_valid and not is_partial:
            finish = model.calibrate if model.plan.calibrate else model.fit_thresholds
            finish(*split.valid)
        if split.has_valid:
            texts, labels = (column[: _MOST_SCORES // len(model.labels)] for column in split.valid)
            targets = model.label_set.encode(labels)
            model.estimate = Estimate.of(model, model.predict(texts), targets)
        model.compile()
        return model

    def _fit(self, model: TextClassifier, identity: str) -> None:
        epochs = self.epochs or model.plan.epochs
        batch_size = self.batch_size or model.plan.batch_size
        writes = devices.is_chief(self.strategy)
        path = Path(self.checkpoints) / f"{model.architecture}.npz" if self.checkpoints else None
        monitor, measuring = monitor_for(model, self.split.valid)
        keeper = Checkpoints(model.plan.patience, monitor, path, identity, writes)
        keeper.set_model(model)
        done = keeper.restore() if self.resume else 0
        if done:
            logger.info("Resuming %s after epoch %d.", model.architecture, done)
        elif path and path.exists():
            logger.warning("Starting afresh. To go on from %s instead, stop now and resume.", path)
        valid = self.split.valid if self.split.has_valid else None
        callbacks = [*measuring, keeper, *self.callbacks]
        if self.logdir and writes:
            folder = Path(self.logdir) / model.architecture
            callbacks.append(TensorBoard(folder, valid))
        if done >= epochs or keeper.out_of_patience:
            keeper.keep_best()
        else:
            share = devices.replica_batch_size(batch_size, self.strategy)
            model.fit(
                **self.split.fit_arguments(share),
                batch_size=batch_size,
                epochs=epochs,
                initial_epoch=done,
                callbacks=callbacks,
                validation_data=valid,
                **self.fit_options,
            )
        if keeper.best:
            logger.info("Kept epoch %d, the best by %s.", keeper.best_epoch, monitor)

    def _identity(
        self, model: TextClassifier, base: TextClassifier | None, options: dict[str, Any]
    ) -> str:
        """A digest of what a checkpoint must share with the run that resumes from it."""
        shapes = [tuple(weight.shape) for weight in model.network.weights]
        plain = {k: v for k, v in options.items() if not isinstance(v, keras.Model | NoneType)}
        settings = (
            self.seed,
            self.batch_size,
            self.fit_options["class_weight"],
            sorted(plain.items()),
        )
        valid = self.split.valid[0].numpy().tolist(), self.split.valid[1]
        facts = model.labels, model.character_counts, self.split.labels, valid, shapes, settings
        digest = hashlib.sha256(repr(facts).encode())
        starts = [start for start in (base, *options.values()) if isinstance(start, keras.Model)]
        for array in self.split.sample_weight, *(w for s in starts for w in s.trainable_weights):
            digest.update(np.asarray(0 if array is None else array, "float32").tobytes())
        return digest.hexdigest()
