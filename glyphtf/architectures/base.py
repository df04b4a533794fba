"""What an architecture is: a builder, and the settings that train it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import keras
import numpy as np
import tensorflow as tf

from glyphtf.features.base import Features
from glyphtf.glyphs import FontSet
from glyphtf.models.head import with_label_count


@dataclass(frozen=True)
class Setup:
    """What a builder knows of the corpus and of the user's choices."""

    points: tf.RaggedTensor
    """The normalised training texts, or a sample of them if they are streamed."""
    targets: np.ndarray
    """For each of those texts its label's position, or with several labels a row of 0 and 1."""
    examples: int
    label_count: int
    multi_label: bool
    fonts: FontSet
    characters: str | None = None
    """The only characters that need glyphs. By default, all that the fonts have."""
    max_length: int | None = None

    @cached_property
    def frequencies(self) -> dict[int, int]:
        """How often each code point occurs."""
        points, counts = np.unique(self.points.flat_values, return_counts=True)
        return dict(zip(points.tolist(), counts.tolist(), strict=True))


@dataclass(frozen=True)
class Plan:
    """How long to train, and in what steps."""

    batch_size: int
    epochs: int
    patience: int | None = None
    """Stop after this many epochs without a better validation score."""
    calibrate: bool = True


def _add_labels(
    setup: Setup, features: Features, network: keras.Model
) -> tuple[Features, keras.Model]:
    return features, with_label_count(network, setup.label_count)


@dataclass(frozen=True)
class Architecture:
    build: Callable[..., tuple[Features, keras.Model]]
    """From a `Setup` and keyword options to features and a network."""
    plan: Callable[[Setup], Plan]
    optimizer: Callable[[], keras.optimizers.Optimizer]
    loss: Callable[[bool], keras.losses.Loss] | None = None
    """From `multi_label` to the loss on each branch's probabilities; cross-entropy if not given."""
    extend: Callable[[Setup, Features, keras.Model], tuple[Features, keras.Model]] = _add_labels
    """From a trained model's parts, which it may reuse, to those that fine-tune on a new corpus."""
    parts: tuple[str, ...] = ()
    """Architectures that `train` trains first, and passes to `build` as networks, by name."""
    trains_after_parts: bool = True
    is_linear: bool = False
    """Whether `training.solving` can find its weights, which is faster and better than steps."""
    finish: Callable[[Features, keras.Model], tuple[Features, keras.Model]] = lambda *parts: parts
    """From trained parts to ones that give the same answers faster."""
