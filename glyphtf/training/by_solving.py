"""Training a linear architecture by solving for its weights."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from glyphtf.analysis.tensorboard import TensorBoard
from glyphtf.classifier import TextClassifier
from glyphtf.decisions import fitting
from glyphtf.files import FilePath
from glyphtf.labels import ClassWeight, LabelSet
from glyphtf.training import pipelines
from glyphtf.training.estimate import Estimate
from glyphtf.training.rehearsal import absent_labels
from glyphtf.training.solving.solve import HeldOut, Rows, Solution
from glyphtf.training.splits import Split


def train_by_solving(
    untrained: TextClassifier,
    split: Split,
    base: TextClassifier | None,
    class_weight: ClassWeight | None,
    seed: int,
    logdir: FilePath | None,
) -> TextClassifier:
    label_set, by_label = split.label_set, None
    if class_weight is not None:
        count = partial(
            pipelines.count_labels, split.texts, split.labels, split.sample_weight, label_set
        )
        by_label = label_set.weights(class_weight, count)
    training = _rows(label_set, by_label, split.texts, split.labels, split.sample_weight)
    valid, made_up = (
        _rows(label_set, by_label, *part) if part[1] else None
        for part in (split.valid, split.made_up)
    )
    # Without all its labels, a fine-tuned model is better left as its base was calibrated.
    recalibrates = not (
        base and absent_labels(base.label_set, label_set, split.valid[1] or split.labels)
    )
    solution = Solution(untrained, training, valid, made_up, seed, recalibrates)

    model = untrained.with_parts(solution.features, solution.network).finished()
    if held_out := solution.held_out:
        if model.multi_label and recalibrates:
            model.decisions = fitting.fit_thresholds(model.decisions, *held_out)
        model.estimate = Estimate.of(model, *held_out)
    if logdir:
        _write_logs(model, solution, split, Path(logdir) / model.architecture)
    return model


def _rows(
    label_set: LabelSet, by_label: np.ndarray | None, texts: Any, labels: Any, weights: Any = None
) -> Rows:
    targets = label_set.encode(labels)
    weights = np.ones(len(targets), "float32") if weights is None else weights / weights.mean()
    if by_label is not None:
        weights = weights * pipelines.weigh(targets, by_label).numpy()
    return Rows(texts, targets, weights)


def _write_logs(model: TextClassifier, solution: Solution, split: Split, folder: Path) -> None:
    """Each Newton step of one fold stands as an epoch."""
    board = TensorBoard(folder)
    board.set_model(model)
    board.on_train_begin()
    for step, (training, held_out) in enumerate(solution.curves()):
        logs = _scores(model, training) | {
            f"val_{name}": v for name, v in _scores(model, held_out).items()
        }
        board.on_epoch_end(step, logs)
        board.write_confusion(_labels(model, held_out.targets), [held_out.probabilities], step)
    board.show(*(split.valid if split.valid[1] else (split.texts, split.labels)))
    board.on_train_end()


def _scores(model: TextClassifier, answers: HeldOut) -> dict[str, float]:
    estimate = Estimate.of(model, *answers)
    loss = float(np.mean(model.loss(answers.targets.astype("float32"), answers.probabilities)))
    return {"loss": loss} | (
        {"micro_f1": estimate.micro_f1} if model.multi_label else {"accuracy": estimate.accuracy}
    )


def _labels(model: TextClassifier, targets: np.ndarray) -> list[Any]:
    names = np.array(model.labels, object)
    return (
        [names[row].tolist() for row in targets] if model.multi_label else names[targets].tolist()
    )
