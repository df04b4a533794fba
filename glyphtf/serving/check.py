"""Reload an export and compare its answers with the model's."""

import random
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import tensorflow as tf

from glyphtf.errors import InputError
from glyphtf.serving.signatures import CLASSIFY, EMBED, PREDICT, decided_outputs
from glyphtf.serving.warmup import as_example
from glyphtf.text import as_strings, code_points

if TYPE_CHECKING:
    from glyphtf.classifier import TextClassifier

_TOLERANCE = 1e-4
_ODD_TEXTS = ("", "\0", "好", "𠮷淸刋", "ｶﾞｲﾄﾞ ＡＢＣ", "한국어", "\U0010ffff")


def check_export(model: "TextClassifier", folder: Path) -> None:
    """Raise unless every signature answers as the model does, with its CNN and not a table."""
    texts = as_strings([*_ODD_TEXTS, *_familiar_texts(model)])
    expected = model.network(model.features.encode(code_points(texts)))
    if not np.isfinite(expected["probabilities"]).all():
        raise InputError("The model's answers are not numbers: training diverged. Train it again.")
    signatures = tf.saved_model.load(str(folder)).signatures
    examples = tf.constant([as_example(text) for text in texts.numpy()])
    predicted = signatures[PREDICT](texts)
    for name, actual, wanted in [
        (PREDICT, predicted["probabilities"], expected["probabilities"]),
        (CLASSIFY, signatures[CLASSIFY](examples)["scores"], expected["probabilities"]),
        (EMBED, signatures[EMBED](texts)["embedding"], expected["embedding"]),
    ]:
        gap = np.abs(actual - wanted).max() / max(1, np.abs(wanted).max())
        if not gap <= _TOLERANCE:
            raise RuntimeError(f"Not exported: {name} differs from the model by {gap:.1e}.")
    names = [str(label) for label in model.labels]
    for name, wanted in decided_outputs(model.decisions, names, predicted["probabilities"]).items():
        if not np.array_equal(predicted[name], wanted):
            raise RuntimeError(f"Not exported: the output {name} differs from the model's.")


def _familiar_texts(model: "TextClassifier") -> list[str]:
    """Texts of several lengths in the training characters, which reach the learned weights."""
    characters, counts = zip(*model.character_counts.items(), strict=True)
    choices = random.Random(0).choices
    return ["".join(choices(characters, counts, k=size)) for size in [*range(1, 17), 40, 150]]
