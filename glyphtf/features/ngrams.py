"""A text as a weighted bag of n-grams."""

from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Self

import keras
import numpy as np
import tensorflow as tf

from glyphtf.features import views
from glyphtf.features.base import Features
from glyphtf.features.vocabulary import Vocabulary

_DTYPES = Vocabulary("int64", "int64", "float32", "float32")  # type: ignore[arg-type]
_ID_BITS = 32


def occurrences(ids: tf.Tensor, rows: tf.Tensor) -> tf.Tensor:
    """An int64 for each id but 0, the unknown n-gram's: its text's row, then the id."""
    both = tf.cast(ids, tf.int64) + tf.cast(rows, tf.int64) * 2**_ID_BITS
    return views.select(tf.reshape(ids > 0, [-1]), tf.reshape(both, [-1]))[0]


class _Index(NamedTuple):
    forms: tf.Tensor
    ids: tf.lookup.StaticHashTable
    importance: tf.Tensor
    has_skeletons: bool


@keras.saving.register_keras_serializable("glyphtf")
class NGrams(Features):
    """Each text's distinct n-grams: their `ids`, from 1, their `weights` and their texts' `rows`.

    A weight is (1 + log count) · importance, and a text's weights have unit length. `starts` has
    an entry per text. Make one with `NGrams.of(vocabulary)`.

    Args:
        size: The number of n-grams in the vocabulary.
        variant_count: The number of forms that are read as another.
        length: How many characters of a text to read. By default, all.
    """

    flat_inputs: ClassVar[tuple[str, ...]] = ("ids", "weights", "rows")

    def __init__(self, size: int, variant_count: int, length: int | None = None, **kwargs: Any):
        super().__init__(**kwargs)
        self.size, self.variant_count, self.length = size, variant_count, length
        shapes = [(variant_count, 2), (size,), (size,), (size,)]
        self.stored = [
            self.add_weight(shape, "zeros", dtype, trainable=False, name=name)
            for name, shape, dtype in zip(Vocabulary._fields, shapes, _DTYPES, strict=True)
        ]

    @classmethod
    def of(cls, vocabulary: Vocabulary, length: int | None = None, **kwargs: Any) -> Self:
        features = cls(len(vocabulary.keys), len(vocabulary.variants), length, **kwargs)
        for weight, values in zip(features.stored, vocabulary, strict=True):
            weight.assign(values.astype(weight.dtype))
        return features

    @property
    def max_length(self) -> int | None:
        return self.length

    @property
    def vocabulary(self) -> Vocabulary:
        with tf.init_scope(), keras.StatelessScope(initialize_variables=False):
            return Vocabulary(*(weight.numpy() for weight in self.stored))

    def encode(self, points: tf.RaggedTensor, training: bool = False) -> dict[str, tf.Tensor]:
        text, ids = self._read(points)
        return self._bag(text, occurrences(ids, text.rows))

    def resources(self) -> list[Any]:
        return [self._index.ids]

    def get_config(self) -> dict[str, Any]:
        own = {"size": self.size, "variant_count": self.variant_count, "length": self.length}
        return {**super().get_config(), **own}

    @cached_property
    def _index(self) -> _Index:
        """Made on first use, when a loaded model has its weights."""
        vocabulary = self.vocabulary
        with tf.init_scope(), tf.device("CPU:0"):
            numbers = np.arange(1, self.size + 1, dtype="int32")
            entries = tf.lookup.KeyValueTensorInitializer(vocabulary.keys, numbers)
            return _Index(
                tf.constant(views.form_table(vocabulary.variants)),
                tf.lookup.StaticHashTable(entries, default_value=0),
                tf.constant(np.pad(vocabulary.importance, (1, 0))),
                bool((vocabulary.keys < 0).any()),
            )

    def _read(self, points: tf.RaggedTensor) -> tuple[views.Marked, tf.Tensor]:
        """The joined texts, and the id of each view's n-gram at each position; 0 if unknown."""
        text = views.marked(points[:, : self.length] if self.length else points, self._index.forms)
        keys = tf.stack(views.keys(text.symbols, self._index.has_skeletons))
        return text, self._index.ids.lookup(keys)

    def _bag(
        self, text: views.Marked, found: tf.Tensor, shares: tf.Tensor | None = None
    ) -> dict[str, tf.Tensor]:
        """Merge and weigh `occurrences`, each counting as one or as its entry in `shares`."""
        distinct, groups = tf.unique(found)
        ids = tf.cast(distinct, tf.int32)
        rows = tf.cast(tf.bitwise.right_shift(distinct, _ID_BITS), tf.int32)
        shares = tf.ones_like(groups, tf.float32) if shares is None else shares
        counts = tf.math.unsorted_segment_sum(shares, groups, tf.size(distinct))
        damped = tf.minimum(counts, 1.0) + tf.math.log(tf.maximum(counts, 1.0))
        weights = damped * tf.gather(self._index.importance, ids)
        squares = tf.math.unsorted_segment_sum(weights * weights, rows, tf.size(text.starts))
        weights *= tf.gather(tf.math.rsqrt(squares + 1e-12), rows)
        return {"ids": ids, "weights": weights, "rows": rows, "starts": text.starts}
