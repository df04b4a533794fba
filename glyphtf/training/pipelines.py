"""`tf.data` pipelines from raw texts and labels to a network's inputs and targets."""

from bisect import bisect
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate, compress
from typing import Any, NamedTuple

import numpy as np
import tensorflow as tf

from glyphtf.errors import InputError
from glyphtf.features.base import Features
from glyphtf.labels import LabelSet, as_rows
from glyphtf.limits import MAX_LABELS
from glyphtf.text import as_bytes, as_strings, code_points, normalize

_LARGEST_HOLDOUT = 10_000
_COUNTING_BATCH = 2048
_PREDICTION_BATCH = 2048
_BATCH_IN_PIECES = 8192
_PREDICTION_BATCH_BYTES = 2_000_000

Columns = tuple[Any, ...]


class Targeted(NamedTuple):
    """A batch whose labels have been through `LabelSet.encode`."""

    texts: Any
    targets: Any


def labelled_batches(
    x: Any, y: Any, sample_weight: Any, labels: LabelSet, batch_size: int, shuffle: bool
) -> tf.data.Dataset:
    """Batches of (texts, targets[, weights]) from a dataset of such tuples or from columns."""
    if isinstance(x, tf.data.Dataset):
        if y is not None or sample_weight is not None or not isinstance(x.element_spec, tuple):
            raise InputError("A dataset must itself yield (text, label) or (text, label, weight).")
        if isinstance(x.element_spec, Targeted):
            return x.map(lambda batch: (batch.texts, batch.targets))
        if x.element_spec[0].shape.rank == 0:
            x = x.ragged_batch(batch_size)
        return x.map(lambda texts, rows, *weights: (texts, labels.encode_tensor(rows), *weights))
    columns = labelled_columns(x, y, sample_weight, labels)
    rows = tf.data.Dataset.range(len(columns[0]))
    rows = rows.shuffle(len(columns[0])) if shuffle else rows
    return rows.batch(batch_size).map(lambda at: tuple(tf.gather(c, at) for c in columns))


def labelled_columns(x: Any, y: Any, sample_weight: Any, labels: LabelSet) -> Columns:
    """The tensors (texts, targets[, weights])."""
    columns = [as_strings(x), tf.constant(labels.encode(_given_rows(y)))]
    if sample_weight is not None:
        columns.append(tf.constant(np.asarray(sample_weight, "float32")))
    check_lengths(*columns)
    return tuple(columns)


def encode(
    texts: tf.Tensor,
    targets: tf.Tensor,
    weights: Any = None,
    *,
    features: Features,
    training: bool,
    static_shapes: bool,
    class_weights: np.ndarray | None,
) -> Columns:
    """A batch with the network's inputs in place of its texts."""
    inputs = features.encode(code_points(texts), training)
    if static_shapes:
        inputs |= {name: _pad_to_power_of_two(inputs[name]) for name in features.flat_inputs}
    if class_weights is not None:
        by_class = weigh(targets, class_weights)
        weights = by_class if weights is None else by_class * tf.cast(weights, "float32")
    return (inputs, targets) if weights is None else (inputs, targets, weights)


def count_labels(
    x: Any, y: Any, sample_weight: Any, labels: LabelSet, steps: int | None = None
) -> np.ndarray:
    """How often each label occurs. A row counts as its weight, as in scikit-learn.

    Args:
        steps: The steps of an epoch, if given. A dataset of unknown length may then be endless.
    """
    if not isinstance(x, tf.data.Dataset):
        targets = labels.encode(_given_rows(y))
        check_lengths(targets, sample_weight)
        return _count(labels, targets, sample_weight)
    batches = labelled_batches(x, y, sample_weight, labels, _COUNTING_BATCH, shuffle=False)
    length = batches.cardinality()
    if length == tf.data.INFINITE_CARDINALITY or (steps and length == tf.data.UNKNOWN_CARDINALITY):
        raise InputError(
            'class_weight="balanced" cannot count the labels of a dataset that may be endless. '
            "Pass a dict from label to weight."
        )
    counts = (_count(labels, *rest) for _, *rest in batches.as_numpy_iterator())
    return sum(counts, np.zeros(len(labels)))


def prediction_batch_size(features: Features, labels: LabelSet) -> int:
    """Pieces bound a batch's memory, all but its probabilities, so it can be larger and faster."""
    if not features.runs_in_pieces:
        return _PREDICTION_BATCH
    return min(_BATCH_IN_PIECES, _PREDICTION_BATCH * MAX_LABELS // len(labels))


def text_batches(x: Any, batch_size: int | None = None) -> Iterator[tf.Tensor]:
    """Batches of strings; smaller ones where texts are long, to bound the memory."""
    batch_size = batch_size or _PREDICTION_BATCH
    if isinstance(x, tf.data.Dataset):
        texts = x.map(lambda *parts: parts[0])
        yield from map(
            as_strings, texts.batch(batch_size) if texts.element_spec.shape.rank == 0 else texts
        )
        return
    encoded = as_bytes(x)
    ends, start = list(accumulate(map(len, encoded))), 0
    while start < len(ends):
        stop = min(bisect(ends, ends[start] + _PREDICTION_BATCH_BYTES), start + batch_size)
        yield tf.constant(encoded[start:stop], tf.string)
        start = stop


def hold_out(
    columns: Sequence[Any], share: float, seed: int, limit: float = _LARGEST_HOLDOUT
) -> tuple[Columns, Columns]:
    """Cut (texts, labels[, weights]) into the rows kept and a random `share` of each label's.

    A text that is repeated stays on one side, and is held out once. A label's last text is always
    kept. A column that is None stays None.
    """
    keys, rows = repeat_keys(columns[0]), columns[1]
    first_rows: dict[str, int] = {}
    for number, key in enumerate(keys):
        first_rows.setdefault(key, number)
    groups: dict[Any, list[int]] = {}
    counts = Counter(label for row in rows if isinstance(row, list) for label in row)
    for number in first_rows.values():
        row = rows[number]
        # A row with several labels goes with the rarest of them.
        label = min(row, key=counts.__getitem__, default=None) if isinstance(row, list) else row
        groups.setdefault(label, []).append(number)
    random = np.random.default_rng(seed)
    share = min(share, limit / len(first_rows))
    held = np.zeros(len(rows), bool)
    for members in groups.values():
        count = min(int(len(members) * share + random.random()), len(members) - 1)
        held[random.choice(members, count, replace=False)] = True

    def select(mask: Sequence[Any] | np.ndarray) -> Columns:
        return tuple(None if c is None else list(compress(c, mask)) for c in columns)

    return select([not held[first_rows[key]] for key in keys]), select(held)


def repeat_keys(texts: Any) -> list[str]:
    """For each text, what it shares with those that differ only in case, width or white space."""
    return ["".join(text.split()) for text in normalize(texts)]


def check_lengths(texts: Any, *columns: Any) -> None:
    if not len(texts):
        raise InputError("There are no texts.")
    for column in columns:
        if column is not None and len(column) != len(texts):
            raise InputError(f"There are {len(texts)} texts but {len(column)} labels or weights.")


def _given_rows(y: Any) -> list[Any]:
    if y is None:
        raise InputError("Labels are missing. Pass the texts and their labels.")
    return as_rows(y)


def _count(labels: LabelSet, targets: np.ndarray, weights: Any = None) -> np.ndarray:
    weights = np.ones(len(targets)) if weights is None else np.ravel(weights).astype("float64")
    return weights @ targets if labels.multi_label else np.bincount(targets, weights, len(labels))


def weigh(targets: tf.Tensor, class_weights: np.ndarray) -> tf.Tensor:
    """Each row's weight: its label's, or the mean of its labels'."""
    if len(targets.shape) == 1:
        return tf.gather(class_weights, tf.cast(targets, "int32"))
    count = tf.reduce_sum(targets, axis=1)
    return tf.where(count > 0, tf.linalg.matvec(targets, class_weights) / count, 1.0)


def _pad_to_power_of_two(values: tf.Tensor) -> tf.Tensor:
    """XLA compiles once for each shape, so keep to a few."""
    count = tf.shape(values)[0]
    sizes = 2 ** np.arange(6, 31, dtype="int32")
    size = tf.gather(sizes, tf.searchsorted(sizes, [count])[0])
    padded = tf.pad(values, [[0, size - count]] + [[0, 0]] * (values.shape.rank - 1))
    return tf.ensure_shape(padded, [None, *values.shape[1:]])
