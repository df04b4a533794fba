"""Strings to normalised code points: the one path for training, prediction and export."""

from collections.abc import Iterable
from typing import Any

import keras
import tensorflow as tf

from glyphtf.errors import InputError
from glyphtf.forking import check_not_forked
from glyphtf.graph.branches import when
from glyphtf.graph.normalizing import normalized
from glyphtf.graph.vectors import ragged
from glyphtf.limits import MAX_TEXT_BYTES

STRINGS = tf.TensorSpec([None], tf.string)


def code_points(texts: tf.Tensor) -> tf.RaggedTensor:
    """Decode a vector of UTF-8 strings and normalise it, to ragged int32 code points.

    Normalising is Unicode's NFKC_Casefold, which also drops zero-width characters and variation
    selectors. NUL becomes a space, because 0 pads a batch.
    """
    check_not_forked()
    return normalized(decoded(texts))


def decoded(texts: tf.Tensor) -> tf.RaggedTensor:
    """The raw code points. Python refuses a text over the limit; an export reads up to it."""
    too_long = tf.strings.length(texts) > MAX_TEXT_BYTES
    texts = when(
        too_long, lambda texts: tf.strings.substr(texts, 0, MAX_TEXT_BYTES), [texts], texts
    )
    points = tf.raw_ops.UnicodeDecode(input=texts, input_encoding="UTF-8", Tsplits=tf.int32)
    return ragged(points.char_values, points.row_splits)


@keras.saving.register_keras_serializable("glyphtf")
class CodePoints(keras.layers.Layer):
    """Strings [batch] -> normalised code points, int32 [batch, length], padded with 0.

    An empty text is read as a space: Keras's mean over a row that is all padding is NaN.

    Args:
        max_length: How many characters of a text to read. By default, all.
    """

    def __init__(self, max_length: int | None = None, **kwargs: Any):
        super().__init__(**kwargs)
        self.max_length = max_length
        self.supports_jit = False

    def call(self, texts: tf.Tensor) -> tf.Tensor:
        points = code_points(tf.reshape(texts, [-1]))[:, : self.max_length].to_tensor()
        points = tf.pad(points, [[0, 0], [0, tf.maximum(0, 1 - tf.shape(points)[1])]])
        first = tf.where(points[:, :1] == 0, ord(" "), points[:, :1])
        return tf.concat([first, points[:, 1:]], axis=1)

    def compute_output_spec(self, texts: Any) -> keras.KerasTensor:
        return keras.KerasTensor((texts.shape[0], None), "int32")

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "max_length": self.max_length}


def as_strings(texts: Iterable[Any]) -> tf.Tensor:
    """Turn a list, array, Series or tensor of texts into a vector of strings."""
    return tf.constant(as_bytes(texts), tf.string)


def as_bytes(texts: Iterable[Any]) -> list[bytes]:
    """Check a list, array, Series or tensor of texts, and encode them as UTF-8."""
    if isinstance(texts, str | bytes):
        raise InputError("Expected a list of texts but got one string. Pass [text].")
    if isinstance(texts, tf.Tensor):
        texts = texts.numpy()
    if len(shape := getattr(texts, "shape", [None])) != 1:
        raise InputError(f"Expected one column of texts but got shape {shape}.")
    encoded = [
        text.encode(errors="replace") if isinstance(text, str) else _checked_bytes(text, row)
        for row, text in enumerate(texts)
    ]
    if max(map(len, encoded), default=0) > MAX_TEXT_BYTES:
        row = next(row for row, text in enumerate(encoded) if len(text) > MAX_TEXT_BYTES)
        raise InputError(f"Text {row} is over the limit of {MAX_TEXT_BYTES:,} bytes. Split it.")
    return encoded


def normalize(texts: Iterable[str]) -> list[str]:
    """Return the texts as a model reads them."""
    encoded = tf.strings.unicode_encode(code_points(as_strings(texts)), "UTF-8")
    return [text.decode() for text in encoded.numpy()]


def script_sample(points: tf.RaggedTensor) -> str:
    """Enough of a corpus's characters to tell its script."""
    flat = points.flat_values
    return "".join(map(chr, flat[:: len(flat) // 100_000 + 1].numpy()))


def _checked_bytes(text: Any, row: int) -> bytes:
    if not isinstance(text, bytes):
        raise InputError(f"Text {row} is {text!r:.40} ({type(text).__name__}), not a string.")
    return text
