"""Made-up texts that keep a model from forgetting labels while it is fine-tuned without them."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from glyphtf.decisions.answers import ranked
from glyphtf.decisions.selection import select_array
from glyphtf.inference.interface import Classifier
from glyphtf.labels import Label, LabelSet

_PHRASES = 30_000
_SCORES = 50_000_000  # phrases times labels
_FEWEST_A_LABEL = 150
_MOST_TEXTS = 20_000
_LONGEST = 256


def absent_labels(base: LabelSet, labels: LabelSet, rows: Sequence[Any]) -> list[Label]:
    """The labels of `base` that none of the rows has. `labels` begins with them."""
    targets = labels.encode(rows)
    counts = targets.sum(0) if labels.multi_label else np.bincount(targets, minlength=len(labels))
    return [name for name, count in zip(base.names, counts, strict=False) if not count]


def rehearsal(
    model: Classifier, labels: Sequence[Label], lengths: np.ndarray, count: int, seed: int
) -> tuple[list[str], list[Any]]:
    """Texts that the model gives these labels, and its answers to them.

    A text is a string of the training corpus's phrases, drawn by p(phrase) · p(label | phrase).

    Args:
        lengths: Of real texts, for these to be like.
        count: About how many texts to make for each label.
    """
    counts = Counter(model.features.phrases() or model.character_counts)
    phrases, weights = zip(*counts.most_common(min(_PHRASES, _SCORES // len(labels))), strict=True)
    columns = LabelSet(model.label_set.names).encode(labels)
    scores = np.concatenate([batch[:, columns] for batch in model.predict_batches(phrases)])
    mean_length = np.average(list(map(len, phrases)), weights=weights)
    count = min(max(count, _FEWEST_A_LABEL), _MOST_TEXTS // len(labels))
    rule = model.decisions.untuned()  # a tuned model is unsure of most made-up texts
    random, texts, rows = np.random.default_rng(seed), [], []
    for label, column in zip(labels, scores.T, strict=True):
        sizes = np.ceil(random.choice(lengths, count).clip(1, _LONGEST) / mean_length).astype(int)
        odds = np.multiply(weights, column + 1e-12, dtype="float64")
        drawn = random.choice(len(phrases), sizes.sum(), p=odds / odds.sum())
        made = [
            "".join(phrases[at] for at in part) for part in np.split(drawn, sizes.cumsum()[:-1])
        ]
        probabilities = model.predict(made)
        answers = ranked(model.labels, probabilities, select_array(rule, probabilities))
        for text, answer in zip(made, answers, strict=True):
            if label in (given := [name for name, _ in answer]):
                texts.append(text)
                rows.append(given if model.multi_label else label)
    return texts, rows
