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
from glyphtf.training.estimate import Estimate
from glyphtf.training.pipelines import count_labels, weigh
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
    """A finished model with the tables of `untrained`, and its estimate."""
    label_set, by_label = split.label_set, None
    if class_weight is not None:
        columns = split.texts, split.labels, split.sample_weight
        by_label = label_set.weights(class_weight, lambda: count_labels(*columns, label_set))
    as_rows = partial(_rows, label_set, by_label)
    training = as_rows(split.texts, split.labels, split.sample_weight)
    valid = as_rows(*split.valid) if split.has_valid else None
    made_up = as_rows(*split.made_up) if split.made_up[1] else None
    # Without all its labels, a fine-tuned model is better left as its base was calibrated.
    held_out_labels = split.valid[1] or split.labels
    recalibrates = not (base and absent_labels(base.label_set, label_set, held_out_labels))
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
        weights = weights * weigh(targets, by_label).numpy()
    return Rows(texts, targets, weights)


def _write_logs(model: TextClassifier, solution: Solution, split: Split, folder: Path) -> None:
    """Each Newton step of one fold stands as an epoch."""
    board = TensorBoard(folder)
    board.set_model(model)
    board.on_train_begin()
    for step, (training, held_out) in enumerate(solution.curves()):
        val_logs = {f"val_{name}": score for name, score in _scores(model, held_out).items()}
        board.on_epoch_end(step, _scores(model, training) | val_logs)
        board.write_confusion(_labels(model, held_out.targets), [held_out.probabilities], step)
    board.show(*(split.valid if split.has_valid else (split.texts, split.labels)))
    board.on_train_end()


def _scores(model: TextClassifier, answers: HeldOut) -> dict[str, float]:
    estimate = Estimate.of(model, *answers)
    loss = float(np.mean(model.loss(answers.targets.astype("float32"), answers.probabilities)))
    if model.multi_label:
        return {"loss": loss, "micro_f1": estimate.micro_f1}
    return {"loss": loss, "accuracy": estimate.accuracy}


def _labels(model: TextClassifier, targets: np.ndarray) -> list[Any]:
    names = np.array(model.labels, object)
    if model.multi_label:
        return [names[row].tolist() for row in targets]
    return names[targets].tolist()
