"""Which characters drove an answer."""

from dataclasses import dataclass, field

import numpy as np

from glyphtf.analysis.glyph_parts import GlyphParts, glyph_parts
from glyphtf.errors import InputError
from glyphtf.inference.interface import Classifier
from glyphtf.labels import Label, LabelSet
from glyphtf.text import normalize

# Deleting each of n characters costs n² characters of reading, so a long text goes in passages.
_LONGEST_WHOLE = 256
_PASSAGE = 48
_PASSAGES = 32
_GLYPHS = 12
_LEAST_SCALE = 0.5  # in log-odds, so that a text in which nothing matters stays pale


@dataclass(frozen=True)
class Explanation:
    """Why a model gives `label` the probability that it does."""

    text: str
    """The text as it was typed, but normalised, so ＡＢ is ab."""
    readings: list[str] = field(repr=False)
    """For each character, what it was read as: itself, others, or nothing if it is a filler."""
    label: Label
    probability: float
    weights: np.ndarray = field(repr=False)
    """For each character, how far the label's log-odds fall when its reading is deleted."""
    passages: list[range] = field(repr=False)
    """The stretches of `text` that were examined. Weights outside them are 0."""
    parts: dict[str, GlyphParts] = field(repr=False)
    """For a glyph model, what each half of the weightiest characters' glyphs contributes."""

    @property
    def read(self) -> str:
        """The text with its disguises undone."""
        return "".join(self.readings)

    @property
    def scale(self) -> float:
        """The effect, of a character or of a glyph's part, that gets the strongest colour."""
        return max(float(np.abs(self.weights).max(initial=0)), _LEAST_SCALE)

    def strongest(self, count: int = _GLYPHS) -> list[int]:
        """The positions of the characters that count most, for the label or against it."""
        return _strongest(self.weights, count)


def explain(model: Classifier, text: str, label: Label | None = None) -> Explanation:
    """Explain the model's likeliest label for `text`, or the given one.

    A text of over 256 characters is cut into passages of 48. The 32 that speak most for the label
    are examined, each as a text of its own.
    """
    if not isinstance(text, str):
        raise InputError(f"Expected one text as a string, but got a {type(text).__name__}.")
    probabilities = model.predict([text])[0]
    if label is None:
        position = int(probabilities.argmax())
    else:
        position = int(LabelSet(model.label_set.names).encode([label])[0])

    def evidence(probabilities: np.ndarray) -> np.ndarray:
        return log_odds(probabilities, position, model.multi_label)

    (text,) = normalize([text])
    readings = _readings(model, text)
    read = readings[: _length_read(model, text)]
    size = _LONGEST_WHOLE if len(read) <= _LONGEST_WHOLE else _PASSAGE
    pieces = [read[start : start + size] for start in range(0, len(read), size)]
    whole = evidence(model.predict(list(map("".join, pieces))))
    weights, passages = np.zeros(len(text)), []
    for number in sorted(np.argsort(-whole, kind="stable")[:_PASSAGES].tolist()):
        piece, start = pieces[number], number * size
        shortened = ["".join(piece[:at] + piece[at + 1 :]) for at in range(len(piece))]
        falls = whole[number] - evidence(model.predict(shortened))
        # A filler's is 0, but for rounding between the rows of a batch.
        weights[start : start + len(piece)] = falls * np.array(list(map(bool, piece)))
        passages.append(range(start, start + len(piece)))
    contexts: dict[str, str] = {}
    for at in _strongest(weights, _PASSAGES * _PASSAGE):
        if len(contexts) < _GLYPHS and readings[at] == text[at] and not text[at].isspace():
            contexts.setdefault(text[at], "".join(pieces[at // size]))
    parts = glyph_parts(model, contexts, evidence)
    name, probability = model.labels[position], float(probabilities[position])
    return Explanation(text, readings, name, probability, weights, passages, parts)


def _length_read(model: Classifier, text: str) -> int | None:
    """How much of the text lies within the model's maximum length."""
    length = model.features.max_length
    if length is None or model.features.pipeline.padding is None:
        return length
    counted = [at for at, character in enumerate(text) if not character.isspace()]
    return counted[length] if length < len(counted) else None


def _readings(model: Classifier, text: str) -> list[str]:
    readings = list(text)
    for start, stop, _, meant, _ in model.restore_with_changes([text])[0].changes:
        readings[start:stop] = [meant] + [""] * (stop - start - 1)
    return readings


def log_odds(probabilities: np.ndarray, position: int, multi_label: bool) -> np.ndarray:
    """log(p / (1 − p)) of one label, for each row. Unlike p, it still moves when p is near 1."""
    chosen = probabilities[:, position]
    if multi_label:
        rest = np.maximum(1 - chosen, np.finfo("float32").epsneg)
    else:
        rest = np.delete(probabilities, position, axis=1).sum(axis=1)
    tiny = np.finfo("float32").tiny
    return np.log(chosen + tiny) - np.log(rest + tiny)


def _strongest(weights: np.ndarray, count: int) -> list[int]:
    order = np.argsort(-np.abs(weights), kind="stable")[:count]
    return [int(at) for at in order if weights[at]]
