"""Labels as users give them, and as a network learns them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import Any, Literal

import numpy as np
import tensorflow as tf
from scipy import sparse

from glyphtf.errors import InputError
from glyphtf.limits import MAX_LABELS

Label = str | int
ClassWeight = Mapping[Label, float] | Literal["balanced"]


def as_rows(labels: Iterable[Any]) -> list[Any]:
    """Plain Python labels, or lists of them, from a list, array, Series or tensor."""
    if isinstance(labels, tf.Tensor):
        labels = labels.numpy()
    rows: Any = labels
    if getattr(rows, "ndim", 1) == 2:
        rows = np.asarray(rows)
        rows = rows[:, 0] if rows.shape[1] == 1 else rows
    rows = rows.tolist() if hasattr(rows, "tolist") else rows
    rows = [row if type(row) is str else _plain(row, number) for number, row in enumerate(rows)]
    if rows and all(isinstance(row, list) and _is_flags(row, len(rows[0])) for row in rows):
        raise InputError("Expected labels, or lists of labels, but got a matrix of 0 and 1.")
    return rows


@dataclass(frozen=True)
class LabelSet:
    """A model's labels, in the order of its probabilities.

    An integer means the label of that name if the labels are numbers, and otherwise a position.
    """

    names: tuple[Label, ...]
    multi_label: bool = False

    @classmethod
    def from_rows(cls, rows: Sequence[Any], base: "LabelSet | None" = None) -> "LabelSet":
        """The labels that occur, sorted, after those of `base`."""
        multi_label = any(isinstance(row, list) for row in rows)
        found = {label for row in rows for label in _listed(row)} if multi_label else set(rows)
        known = base.names if base else ()
        if base:
            if multi_label and not base.multi_label:
                raise InputError("The starting model takes one label a text; the data has lists.")
            multi_label = base.multi_label
            found = set(map(base._spelled, found))
            found = {*known, *(label for label in found if label not in base._positions)}
        if len(found) < 2:
            raise InputError(
                f"Training needs at least two labels, but the data has only {sorted(found)}."
            )
        if len(found) > MAX_LABELS:
            raise InputError(
                f"The data has {len(found):,} labels, over the limit of {MAX_LABELS:,}. "
                "Check that the label column is the right one."
            )
        if len({isinstance(label, str) for label in found}) > 1:
            raise InputError("The labels mix strings and numbers. Use one kind.")
        return cls((*known, *sorted(found.difference(known))), multi_label)

    def __len__(self) -> int:
        return len(self.names)

    @cached_property
    def _is_numeric(self) -> bool:
        return all(
            isinstance(name, int) or name.removeprefix("-").isdecimal() for name in self.names
        )

    @cached_property
    def _positions(self) -> dict[Label, int]:
        positions: dict[Label, int] = {str(name): i for i, name in enumerate(self.names)}
        for position, name in enumerate(self.names):
            positions[int(name) if self._is_numeric else position] = position
        return positions

    def _spelled(self, label: Label) -> Label:
        """A file's "07" is the 7 of a model that was trained on integers."""
        is_number = isinstance(label, str) and label.removeprefix("-").isdecimal()
        return int(label) if is_number and isinstance(self.names[0], int) else label

    def _position(self, label: Label) -> int:
        return self._positions[label if label in self._positions else self._spelled(label)]

    def encode(self, rows: Sequence[Any]) -> np.ndarray:
        """Positions, int32 [rows]; or for several labels a text, 0 or 1 in [rows, labels]."""
        try:
            if not self.multi_label:
                return np.array([self._position(row) for row in rows], "int32")
            targets = np.zeros((len(rows), len(self)), "float32")
            for target, row in zip(targets, rows, strict=True):
                target[[self._position(label) for label in _listed(row)]] = 1
            return targets
        except KeyError as error:
            raise InputError(f"The label {error} is not one of the model's labels.") from None
        except TypeError:
            raise InputError("This model takes one label a text, but got a list.") from None

    def encode_tensor(self, labels: tf.Tensor | tf.RaggedTensor) -> tf.Tensor:
        """`encode` for a batch of `tf.data`. A float matrix is taken as already encoded."""
        if labels.dtype.is_floating and labels.shape.rank == 2 and labels.shape[1] != 1:
            if not self.multi_label:
                raise InputError("Expected a label for each text, but got one-hot rows.")
            return labels
        return tf.ensure_shape(
            tf.py_function(
                self._encode_eagerly, [labels], "float32" if self.multi_label else "int32"
            ),
            [None, len(self)] if self.multi_label else [None],
        )

    def match(self, rows: Sequence[Any]) -> tuple[list[str], sparse.csr_array]:
        """Like `encode`, for data that may have other labels too, which follow these.

        Returns:
            All the labels' names, and which of them each row has, bool [rows, names].
        """
        rows = list(map(_listed, rows))
        for number, row in enumerate(rows, 1):
            if len(row) != 1 and not self.multi_label:
                raise InputError(
                    f"The model gives one label a text, but example {number} has {len(row)}. "
                    "Train a model on data with several labels a text."
                )
        names, positions = list(map(str, self.names)), {}
        for label in sorted({label for row in rows for label in row}, key=str):
            try:
                positions[label] = self._position(label)
            except KeyError:
                positions[label] = len(names)
                names.append(str(label))
        columns = np.array([positions[label] for row in rows for label in row], int)
        numbers = np.repeat(np.arange(len(rows)), list(map(len, rows)))
        flags = np.ones(len(columns), bool)
        return names, sparse.csr_array((flags, (numbers, columns)), (len(rows), len(names)))

    def weights(self, class_weight: ClassWeight, count: Callable[[], np.ndarray]) -> np.ndarray:
        """A weight for each label, 1 where none is given.

        Args:
            count: Gives how often each label occurs. Only "balanced" calls it.
        """
        weights = np.ones(len(self), "float32")
        if isinstance(class_weight, str) and class_weight == "balanced":
            counts = count()
            occurs = counts > 0
            weights[occurs] = counts.sum() / (occurs.sum() * counts[occurs])
            return weights
        if not hasattr(class_weight, "items"):
            raise InputError(
                f'class_weight must be "balanced" or a dict from label to weight, '
                f"not {class_weight!r:.40}."
            )
        given = dict(class_weight.items())
        for label, weight in given.items():
            if not (isinstance(weight, Real) and 0 <= float(weight) < np.inf):
                raise InputError(f"The weight of {label!r} must be 0 or more, not {weight!r:.40}.")
        weights[LabelSet(self.names).encode(as_rows(given))] = list(given.values())
        return weights

    def _encode_eagerly(self, labels: tf.Tensor | tf.RaggedTensor) -> np.ndarray:
        return self.encode(as_rows(labels.to_list() if hasattr(labels, "to_list") else labels))


def _is_flags(row: list[Label], width: int) -> bool:
    return len(row) == width > 1 and set(row) <= {0, 1}


def _listed(row: Any) -> list[Label]:
    return row if isinstance(row, list) else [row]


def _plain(label: Any, row: int) -> Any:
    if isinstance(label, list | tuple | set | frozenset | np.ndarray):
        return [_plain(item, row) for item in label]
    if isinstance(label, np.generic):
        label = label.item()
    if isinstance(label, bytes):
        return label.decode()
    if isinstance(label, float) and label.is_integer():
        return int(label)
    if not isinstance(label, str | int):
        raise InputError(f"Label {row} is {label!r:.40}, not a string or an integer.")
    return label
