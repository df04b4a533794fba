"""`GlyphClassifier`: `glyphtf.train` as a scikit-learn estimator."""

import numbers
from collections.abc import Hashable, Mapping
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_consistent_length, check_random_state, column_or_1d
from sklearn.utils.multiclass import check_classification_targets, is_multilabel
from sklearn.utils.validation import check_is_fitted

import glyphtf
from glyphtf import architectures
from glyphtf.errors import InputError
from glyphtf.training.seeding import keeping_random_state

_SEEDS = 2**31


class GlyphClassifier(ClassifierMixin, BaseEstimator):
    """Classifies raw texts: a list, an array, a Series, or a table of one column.

    Args:
        architecture: With `epochs`, `batch_size` and `max_length`, as for `glyphtf.train`.
        class_weight: A weight for each class (or column of an indicator matrix), or "balanced".
        random_state: The seed. None is a new one at every `fit`.
        options: More keyword arguments for `glyphtf.train`.

    Attributes:
        classes_: The classes, in the order of `predict_proba`; for an indicator matrix, 0, 1, ...
        model_: The trained `TextClassifier`, to save, tune or export.
    """

    def __init__(
        self,
        architecture: str = architectures.DEFAULT,
        *,
        epochs: int | None = None,
        batch_size: int | None = None,
        max_length: int | None = None,
        class_weight: Mapping[Any, float] | str | None = None,
        random_state: int | np.random.RandomState | None = 0,
        options: Mapping[str, Any] | None = None,
    ):
        self.architecture = architecture
        self.epochs = epochs
        self.batch_size = batch_size
        self.max_length = max_length
        self.class_weight = class_weight
        self.random_state = random_state
        self.options = options

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Train on texts `X`. `y` is a class for each, or an indicator matrix, dense or sparse."""
        texts = _texts(X)
        classes, members, multi_label = _encoded(y)
        check_consistent_length(texts, members)
        if sample_weight is not None:
            sample_weight = _checked_weights(sample_weight, len(texts))
            # A row without weight must not reach the vocabulary or the calibration either.
            kept = np.flatnonzero(sample_weight)
            texts, members, sample_weight = texts[kept], members[kept], sample_weight[kept]
        counts = members.sum(axis=0) if sample_weight is None else sample_weight @ members
        if np.count_nonzero(counts) < 2:
            raise InputError("Training needs at least two classes, but y has one class or none.")

        names = _label_names(getattr(y, "columns", classes) if multi_label else classes)
        rows = [[names[column] for column in row] for row in members.tolil().rows]
        seed = self._seed()
        # `train` does this too, but its first use imports TensorFlow, which draws from NumPy.
        with keeping_random_state():
            self.model_ = glyphtf.train(
                texts,
                rows if multi_label else [label for [label] in rows],
                self.architecture,
                epochs=self.epochs,
                batch_size=self.batch_size,
                max_length=self.max_length,
                seed=seed,
                class_weight=self._label_weights(classes, names, counts),
                sample_weight=sample_weight,
                **(self.options or {}),
            )
        self.classes_ = classes
        self._columns: dict[Any, int] = {name: column for column, name in enumerate(names)}
        self._sparse_output = sparse.issparse(y)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """[texts, classes]. A class that no training text had gets 0."""
        check_is_fitted(self)
        known = self.model_.predict(_texts(X))
        probabilities = np.zeros((len(known), len(self.classes_)), known.dtype)
        probabilities[:, [self._columns[label] for label in self.model_.labels]] = known
        return probabilities

    def predict(self, X: Any) -> Any:
        """The likeliest class; or an indicator matrix, by the thresholds of `model_`."""
        check_is_fitted(self)
        if not self.model_.multi_label:
            return self.classes_[self.predict_proba(X).argmax(axis=1)]
        answers = self.model_.classify(_texts(X))
        columns = [self._columns[label] for answer in answers for label, _ in answer]
        starts = np.cumsum([0, *map(len, answers)])
        shape = len(answers), len(self.classes_)
        indicators = sparse.csr_array((np.ones(len(columns), int), columns, starts), shape)
        return indicators.sorted_indices() if self._sparse_output else indicators.toarray()

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.one_d_array = True
        tags.input_tags.two_d_array = False
        tags.classifier_tags.multi_label = True
        tags.non_deterministic = self.random_state is None
        return tags

    def _seed(self) -> int:
        if self.random_state is None:  # not from NumPy's global state, which is the caller's
            return int(np.random.default_rng().integers(_SEEDS))
        if isinstance(self.random_state, numbers.Integral):
            return int(self.random_state)
        return int(check_random_state(self.random_state).randint(_SEEDS))

    def _label_weights(
        self, classes: np.ndarray, names: list[str], counts: np.ndarray
    ) -> dict[Any, float] | None:
        """`class_weight` by the model's labels. A fold may lack a class that it names."""
        present = np.flatnonzero(counts)
        if self.class_weight is None:
            return None
        if self.class_weight == "balanced":
            return {names[at]: counts[present].mean() / counts[at] for at in present}
        if not isinstance(self.class_weight, Mapping):
            raise InputError(f'class_weight is a dict or "balanced", not {self.class_weight!r}.')
        unknown = set(self.class_weight).difference(classes)
        if unknown and not set(classes).issubset(self.class_weight):
            raise InputError(f"class_weight names {unknown.pop()!r}, which is not a class of y.")
        return {names[at]: self.class_weight.get(classes[at], 1.0) for at in present}


def _texts(X: Any) -> np.ndarray:
    texts = np.asarray(X, object)
    if texts.ndim == 2 and texts.shape[1] == 1:
        texts = texts[:, 0]
    if texts.ndim != 1:
        raise InputError(f"Expected one column of texts but got shape {np.shape(X)}.")
    return texts


def _encoded(y: Any) -> tuple[np.ndarray, sparse.csr_array, bool]:
    """The classes, which of them each text has, and whether `y` is an indicator matrix."""
    if y is None:
        raise InputError("GlyphClassifier requires y to be passed, but the target y is None.")
    if isinstance(y, list | tuple):
        # NumPy would turn tuples into rows, and numbers among strings into strings.
        is_matrix = len({np.shape(row) for row in y}) == 1 and not isinstance(y[0], Hashable)
        y = np.asarray(y if is_matrix else pd.Series(y))
    elif not sparse.issparse(y):
        y = np.asarray(y)
    if y.ndim == 2 and is_multilabel(y):
        indicators = sparse.csr_array(y, dtype=int)
        if not np.isin(indicators.data, (0, 1)).all():
            raise InputError("An indicator matrix holds 0 and 1 alone.")
        return np.arange(y.shape[1]), indicators != 0, True

    is_column = y.shape[1:] in ((), (1,)) and not sparse.issparse(y)
    if not is_column or not all(isinstance(label, Hashable) for label in y.flat):
        raise InputError(
            "Expected a class for each text, or a matrix of 0 and 1. MultiLabelBinarizer makes "
            "one from lists of labels."
        )
    labels = column_or_1d(y, warn=True)
    if pd.isna(labels).any():
        raise InputError(f"Label {pd.isna(labels).argmax()} of y is missing (None or NaN).")
    if labels.dtype.kind == "f":
        check_classification_targets(labels)
    try:
        classes, codes = np.unique(labels, return_inverse=True)
    except TypeError:  # labels without an order, such as an Enum's
        codes, classes = pd.factorize(labels)
    flags = np.ones(len(codes), bool)
    return classes, sparse.csr_array((flags, codes, np.arange(len(codes) + 1))), False


def _label_names(classes: Any) -> list[str]:
    """What `model_` calls each class: its own name, so that an export is readable."""
    names = list(map(str, classes))
    if len(set(names)) < len(names):  # such as 1 and "1"
        return [f"{position}: {name}" for position, name in enumerate(names)]
    return names


def _checked_weights(sample_weight: Any, texts: int) -> np.ndarray:
    weights = np.asarray(sample_weight, float)
    if weights.shape != (texts,) or not np.all(np.isfinite(weights) & (weights >= 0)):
        raise InputError("sample_weight must hold one number, 0 or more, for each text.")
    if not weights.any():
        raise InputError("Every sample weight is zero.")
    return weights
