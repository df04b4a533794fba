"""Reload an export and compare its answers with the model's."""

import random
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf

from glyphtf.errors import InputError
from glyphtf.inference.interface import Classifier
from glyphtf.inference.onnx_model import OnnxModel
from glyphtf.serving.signatures import CLASSIFY, EMBED, PREDICT, decided_outputs
from glyphtf.serving.warmup import as_example
from glyphtf.text import as_strings, code_points

_TOLERANCE = 1e-4
_ODD_TEXTS = (
    "",
    "\0",
    "好",
    "𠮷淸刋",
    "ｶﾞｲﾄﾞ ＡＢＣ",
    "한국어",
    "\U0010ffff",
    "弓虽★ping★tai★ㅂㅕㅇ",
)


def check_numbers(model: Classifier) -> None:
    if not np.isfinite(_expected(model, _sample(model))["probabilities"]).all():
        raise InputError("The model's answers are not numbers: training diverged. Train it again.")


def check_saved_model(model: Classifier, folder: Path) -> None:
    """Raise unless every signature answers as the model does, with its CNN and not a table."""
    texts = _sample(model)
    expected = _expected(model, texts)
    signatures, strings = tf.saved_model.load(str(folder)).signatures, as_strings(texts)
    examples = tf.constant([as_example(text) for text in strings.numpy()])
    _compare_answers(
        model, {name: o.numpy() for name, o in signatures[PREDICT](strings).items()}, expected
    )
    _compare(CLASSIFY, signatures[CLASSIFY](examples)["scores"], expected["probabilities"])
    _compare(EMBED, signatures[EMBED](strings)["embedding"], expected["embedding"])


def check_onnx(model: Classifier, path: Path) -> None:
    """Raise unless the file answers as the model does, in a batch and alone."""
    exported, texts = OnnxModel(path), _sample(model)
    for batch in texts, texts[:1], texts[-1:]:
        outputs = exported.run(batch)
        outputs["label"] = np.array([label.encode() for label in outputs["label"]], object)
        _compare_answers(model, outputs, _expected(model, batch))


def _expected(model: Classifier, texts: list[str]) -> dict[str, Any]:
    inputs, disguise = model.features.encode_with_disguise(code_points(as_strings(texts)))
    return {**model.network(inputs), "disguise": disguise}


def _compare_answers(
    model: Classifier, actual: dict[str, np.ndarray], expected: dict[str, Any]
) -> None:
    for name in "probabilities", "disguise":
        _compare(name, actual[name], expected[name])
    names = [str(label) for label in model.labels]
    for name, wanted in decided_outputs(model.decisions, names, actual["probabilities"]).items():
        if not np.array_equal(actual[name], wanted):
            raise RuntimeError(f"Not exported: the output {name} differs from the model's.")


def _compare(name: str, actual: Any, wanted: Any) -> None:
    gap = np.abs(actual - wanted).max() / max(1, np.abs(wanted).max())
    if not gap <= _TOLERANCE:
        raise RuntimeError(f"Not exported: {name} differs from the model by {gap:.1e}.")


def _sample(model: Classifier) -> list[str]:
    """Odd texts, and others in the training characters, which reach the learned weights."""
    characters, counts = zip(*model.character_counts.items(), strict=True)
    choices = random.Random(0).choices
    sizes = [*range(1, 17), 40, 150]
    return [*_ODD_TEXTS, *("".join(choices(characters, counts, k=size)) for size in sizes)]
