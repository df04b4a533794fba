"""The whole recipe: split the data, train by solving or by steps, and say what to expect."""

import logging
from collections.abc import Iterable, Sequence
from pathlib import Path
from types import NoneType
from typing import Any

import keras

from glyphtf import architectures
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
from glyphtf.training.by_solving import train_by_solving
from glyphtf.training.by_steps import OPTIONS_SHARED_WITH_PARTS, Stepping
from glyphtf.training.rehearsal import absent_labels, rehearsal
from glyphtf.training.seeding import keeping_random_state
from glyphtf.training.splits import Split

_MEASURED_TEXTS = 1000  # whose lengths the made-up texts take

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

    `hybrid` and `ngram` are solved for directly, with their settings chosen by cross-validation.
    They go by steps of `fit`, as the others do, if the corpus has over ten million characters or
    if `epochs`, `batch_size`, `callbacks` or several devices are asked for.

    Args:
        texts: The texts; or, without `labels`, a `Corpus`, or several to stream as shards.
        labels: A label for each text, or a list of labels for each.
        architecture: A key of `glyphtf.architectures.ARCHITECTURES`.
        valid: Texts and labels, or a `Corpus`, for the settings, stopping and calibration.
            By default those are cross-validated, or with steps a tenth is held out.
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
    chose_devices = strategy is not None or devices.is_chosen_by_user()
    strategy = strategy or devices.default_strategy()  # a cluster must form before any op runs
    if not isinstance(base, TextClassifier | NoneType):
        base = load_model(base)
    architecture = base.architecture if base else architecture
    architectures.check_options(architecture, set(options).difference(OPTIONS_SHARED_WITH_PARTS))
    if base:
        check_fine_tuning(options.values())
    if logdir:
        check_writable(Path(logdir) / "events")
    for name, value in {"epochs": epochs, "batch_size": batch_size}.items():
        if value is not None and value < 1:
            raise InputError(f"{name} must be at least 1, not {value}.")
    split = _split(texts, labels, valid, sample_weight, base, seed)

    wants_devices = chose_devices and strategy.num_replicas_in_sync > 1
    wants_steps = epochs or batch_size or _steers_training(callbacks) or wants_devices
    solves = architectures.get(architecture).is_linear and split.is_small and not wants_steps
    logger.info("Training %s on %s.", architecture, "CPU" if solves else devices.describe(strategy))
    if valid is None and not solves:
        split.hold_out(seed)
    if base:
        _keep_absent_labels(base, split, seed)
    with keeping_random_state():
        if solves:
            untrained = TextClassifier.from_corpus(
                split.texts,
                split.labels,
                architecture,
                label_set=split.label_set,
                base=base,
                **options,
            )
            model = train_by_solving(untrained, split, base, class_weight, seed, logdir)
        else:
            stepping = Stepping(
                split=split,
                strategy=strategy,
                seed=seed,
                epochs=epochs,
                batch_size=batch_size,
                logdir=logdir,
                checkpoints=checkpoints,
                resume=resume,
                callbacks=callbacks,
                fit_options={"class_weight": class_weight, "verbose": verbose},
            )
            model = stepping.stage(architecture, base, options)
    if model.estimate:
        model.estimate.log(model.multi_label)
    return model


def _split(
    texts: Any, labels: Any, valid: Any, sample_weight: Any, base: TextClassifier | None, seed: int
) -> Split:
    """From the data in any of the forms that `train` takes."""
    if isinstance(texts, Corpus) and labels is None:
        texts, labels = texts.texts, texts.labels
    if isinstance(valid, Corpus):
        valid = valid.texts, valid.labels
    known_labels = base.label_set if base else None
    if labels is not None:
        return Split.of(texts, labels, valid, sample_weight, known_labels)
    if sample_weight is not None:
        raise InputError("Streamed shards take `class_weight`, but not `sample_weight`.")
    return Split.of_shards(texts, valid, seed, known_labels)


def _steers_training(callbacks: Sequence[keras.callbacks.Callback]) -> bool:
    """Whether any of them needs steps. One that only shows progress does not."""
    listed = keras.tree.flatten([callbacks])
    return not all(getattr(callback, "only_watches", False) for callback in listed)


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
