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
_SHORT = 64


def occurrences(ids: tf.Tensor, rows: tf.Tensor) -> tf.Tensor:
    """An int64 for each: its text's row, then its id."""
    return tf.cast(ids, tf.int64) + tf.cast(rows, tf.int64) * 2**_ID_BITS


def sort_out(ids: tf.Tensor, text: views.Marked) -> list[tf.Tensor]:
    """The `occurrences` of known n-grams: those taken one by one, and those whose repeats merge.

    Merging is the slowest step of all, and a short text repeats little but single characters.
    """
    lengths = tf.math.unsorted_segment_sum(tf.ones_like(text.rows), text.rows, tf.size(text.starts))
    is_long = tf.gather(tf.cast(lengths > _SHORT, tf.int32), text.rows)
    merges = tf.maximum(is_long, (np.arange(ids.shape[0])[:, None] == 0).astype("int32"))
    parts = tf.reshape(tf.sign(ids) * (1 + merges), [-1])
    return tf.dynamic_partition(tf.reshape(occurrences(ids, text.rows), [-1]), parts, 3)[1:]


class _Index(NamedTuple):
    forms: tf.Tensor
    ids: tf.lookup.StaticHashTable
    importance: tf.Tensor
    has_skeletons: bool


@keras.saving.register_keras_serializable("glyphtf")
class NGrams(Features):
    """Each text's n-grams: their `ids`, from 1, their `weights` and their texts' `rows`.

    A weight is (1 + log count) · importance, and a text's weights have unit length. `starts` has
    an entry per text. Make one with `NGrams.of(vocabulary)`.

    Args:
        size: The number of n-grams in the vocabulary.
        variant_count: The number of forms that are read as another.
        length: How many characters of a text to read. By default, all.
    """

    flat_inputs: ClassVar[tuple[str, ...]] = ("ids", "weights", "rows")
    runs_in_pieces = True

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
        return self._bag(text, *sort_out(ids, text))

    def resources(self) -> list[Any]:
        return [self._index.ids]

    def phrases(self) -> dict[str, float]:
        keys, counts = self.vocabulary[1:3]
        longer = (keys >= views.BASE) & (keys < views.BASE**views.CHARACTER_VIEWS)
        phrases: dict[str, float] = {}
        for key, count in zip(keys[longer].tolist(), counts[longer].tolist(), strict=True):
            phrase = views.unpack(key)
            phrases[phrase] = phrases.get(phrase, 0) + count
        phrases.pop("", None)
        return phrases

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
        self,
        text: views.Marked,
        separate: tf.Tensor,
        merging: tf.Tensor,
        shares: tf.Tensor | None = None,
    ) -> dict[str, tf.Tensor]:
        """Weigh occurrences. Each of `merging` counts as one, or as its entry in `shares`."""
        merged, groups = tf.unique(merging)
        shares = tf.ones_like(groups, tf.float32) if shares is None else shares
        counts = tf.math.unsorted_segment_sum(shares, groups, tf.size(merged))
        damped = tf.minimum(counts, 1.0) + tf.math.log(tf.maximum(counts, 1.0))
        found = tf.concat([merged, separate], 0)
        ids = tf.cast(found, tf.int32)
        rows = tf.cast(tf.bitwise.right_shift(found, _ID_BITS), tf.int32)
        weights = tf.concat([damped, tf.ones_like(separate, tf.float32)], 0)
        weights *= tf.gather(self._index.importance, ids)
        squares = tf.math.unsorted_segment_sum(weights * weights, rows, tf.size(text.starts))
        weights *= tf.gather(tf.math.rsqrt(squares + 1e-12), rows)
        return {"ids": ids, "weights": weights, "rows": rows, "starts": text.starts}
