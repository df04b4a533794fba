"""What the code that studies a classifier needs of it, so that it need not import one."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Protocol

import keras
import numpy as np

from glyphtf.decisions.rule import DecisionRule
from glyphtf.features.base import Features
from glyphtf.labels import Label, LabelSet
from glyphtf.reading.restoring import Restored


class Classifier(Protocol):
    """`TextClassifier` is one, and documents each member."""

    network: keras.Model
    features: Features
    label_set: LabelSet
    architecture: str
    character_counts: Mapping[str, int]

    @property
    def labels(self) -> list[Label]: ...

    @property
    def multi_label(self) -> bool: ...

    @property
    def decisions(self) -> DecisionRule: ...

    def predict(self, x: Any) -> np.ndarray: ...

    def predict_batches(self, texts: Any) -> Iterator[np.ndarray]: ...

    def restore_with_changes(self, texts: Iterable[str]) -> list[Restored]: ...

    def embed_characters(self, characters: Iterable[str]) -> np.ndarray: ...
