"""The whole recipe: split, stages, early stopping, calibration."""

import hashlib
import logging
from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from types import NoneType
from typing import Any, cast

import keras
import numpy as np

from glyphtf import architectures
from glyphtf.analysis.tensorboard import TensorBoard
from glyphtf.classifier import TextClassifier, check_fine_tuning
from glyphtf.corpus import Corpus
from glyphtf.corpus.grid import quoted
from glyphtf.errors import InputError
from glyphtf.files import FilePath, check_writable
from glyphtf.forking import check_not_forked
from glyphtf.labels import ClassWeight
from glyphtf.storage.loading import load_model
from glyphtf.text import as_strings, code_points
from glyphtf.training import devices
from glyphtf.training.checkpoints import Checkpoints
from glyphtf.training.rehearsal import absent_labels, rehearsal
from glyphtf.training.seeding import keeping_random_state
from glyphtf.training.splits import Split, StreamedSplit

_OPTIONS_SHARED_WITH_PARTS = ("fonts", "face", "characters", "max_length")
_MEASURED_TEXTS = 1000

logger = logging.getLogger("glyphtf")


def train(
    texts: Iterable[Any] | Corpus,
    labels: Iterable[Any] | None = None,
    architecture: str = architectures.DEFAULT,
    *,
    valid: tuple[Iterable[str], Iterable[Any]] | Corpus | None = None,
    base: TextClassifier | FilePath | None = None,
    epochs: int | None = None,
    batch_size: int | None = None,
    seed: int = 0,
    class_weight: ClassWeight | None = None,
    sample_weight: Sequence[float] | None = None,
    logdir: FilePath | None = None,
    checkpoints: FilePath | None = None,
    resume: bool = True,
    strategy: devices.Strategy | None = None,
    callbacks: Sequence[keras.callbacks.Callback] = (),
    verbose: int = 0,
    **options: Any,
) -> TextClassifier:
    """Train a finished model: compiled, in float32, on one device, without optimizer state.

    Args:
        texts: The texts; or, without `labels`, a `Corpus`, or several to stream as shards.
        labels: A label for each text, or a list of labels for each.
        architecture: A key of `glyphtf.architectures.ARCHITECTURES`.
        valid: Texts and labels, or a `Corpus`, for stopping and calibration. By default a tenth
            is held out.
        base: A model to fine-tune, or its file. It is left as it is.
        epochs: At most this many. The default, like `batch_size`'s, follows from the data.
        seed: The same seed repeats a run on a CPU.
        logdir: Where to write TensorBoard's logs.
        checkpoints: A folder for the state after each epoch.
        resume: Go on from what `checkpoints` holds. If false, the first epoch replaces it.
        strategy: By default the cluster in `TF_CONFIG`, or else every GPU, or else one device.
        **options: As for `TextClassifier.from_corpus`. `early`, `late` and `fallback` take
            trained models as `lookup` and `visual`, and train those that are not given.
    """
    check_not_forked()
    if isinstance(labels, str):
        raise InputError(f"Expected labels but got a string. Write architecture={labels!r}.")
    strategy = strategy or devices.default_strategy()  # a cluster must form before any op runs
    if not isinstance(base, TextClassifier | NoneType):
        base = load_model(base)
    architecture = base.architecture if base else architecture
    architectures.check_options(architecture, set(options).difference(_OPTIONS_SHARED_WITH_PARTS))
    if base:
        check_fine_tuning(options.values())
    if logdir:
        check_writable(Path(logdir) / "events")
    if isinstance(texts, Corpus) and labels is None:
        labels, texts = texts.labels, texts.texts
    if isinstance(valid, Corpus):
        valid = valid.texts, valid.labels
    for name, value in {"epochs": epochs, "batch_size": batch_size}.items():
        if value is not None and value < 1:
            raise InputError(f"{name} must be at least 1, not {value}.")
    known = base and base.label_set
    if labels is not None:
        split = Split.of(texts, labels, valid, sample_weight, seed, known)
    elif sample_weight is not None:
        raise InputError("Streamed shards take `class_weight`, but not `sample_weight`.")
    else:
        split = StreamedSplit(cast(Iterable[Any], texts), valid, seed, known)
    logger.info("Training %s on %s.", architecture, devices.describe(strategy))
    if base:
        _keep_absent_labels(base, split, seed)
    fit_options = {"class_weight": class_weight, "verbose": verbose}
    run = _Run(
        split,
        strategy,
        seed,
        epochs,
        batch_size,
        logdir,
        checkpoints,
        resume,
        callbacks,
        fit_options,
    )
    with keeping_random_state():
        return run.stage(architecture, base, options)


def _keep_absent_labels(base: TextClassifier, split: Split, seed: int) -> None:
    """Without rows of its own, an old label would soon never be the answer."""
    added = split.label_set.names[len(base.labels) :]
    logger.info("Fine-tuning. New labels: %s.", quoted(map(str, added)) or "none")
    if absent := absent_labels(base.label_set, split.label_set, split.labels):
        logger.warning(
            "The data has no text for %s. Made-up texts stand in, but real ones are better.",
            quoted(map(str, absent)),
        )
        lengths = code_points(as_strings(split.texts[:_MEASURED_TEXTS])).row_lengths().numpy()
        count = split.examples // max(1, len(split.label_set) - len(absent))
        texts, labels = rehearsal(base, absent, lengths, count, seed)
        if texts:
            split.add(texts, labels)


@dataclass
class _Run:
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
        shared = {key: options[key] for key in _OPTIONS_SHARED_WITH_PARTS if key in options}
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
            self._fit(
                model, self._identity(model, base, options | parts) if self.checkpoints else ""
            )
        if not model.is_portable:
            model = model.portable_copy()
        # Without all its labels, a fine-tuned model is better left as its base was calibrated.
        is_partial = base and absent_labels(base.label_set, split.label_set, split.valid[1])
        if split.valid[1] and not is_partial:
            finish = model.calibrate if model.plan.calibrate else model.fit_thresholds
            finish(*split.valid)
        model.compile()
        return model

    def _fit(self, model: TextClassifier, identity: str) -> None:
        epochs = self.epochs or model.plan.epochs
        batch_size = self.batch_size or model.plan.batch_size
        writes = devices.is_chief(self.strategy)
        path = Path(self.checkpoints) / f"{model.architecture}.npz" if self.checkpoints else None
        monitor = "val_micro_f1" if model.multi_label else "val_accuracy"
        keeper = Checkpoints(model.plan.patience, monitor, path, identity, writes)
        keeper.set_model(model)
        done = keeper.restore() if self.resume else 0
        if done:
            logger.info("Resuming %s after epoch %d.", model.architecture, done)
        elif path and path.exists():
            logger.warning("Starting afresh. To go on from %s instead, stop now and resume.", path)
        valid = self.split.valid if self.split.valid[1] else None
        callbacks = [keeper, *self.callbacks]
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
