"""Strings to normalised code points: the one path for training, prediction and export."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import tensorflow as tf
import tensorflow_text

from glyphtf.errors import InputError
from glyphtf.limits import MAX_TEXT_BYTES


def code_points(texts: tf.Tensor) -> tf.RaggedTensor:
    """Normalise a vector of UTF-8 strings and decode it to ragged int32 code points.

    Normalising is Unicode's NFKC_Casefold, which also drops zero-width characters and variation
    selectors. NUL becomes a space, because 0 pads a batch.
    """
    decoded = tf.raw_ops.UnicodeDecode(
        input=tensorflow_text.case_fold_utf8(texts), input_encoding="UTF-8", Tsplits=tf.int32
    )
    points = tf.where(decoded.char_values == 0, ord(" "), decoded.char_values)
    return tf.RaggedTensor.from_row_splits(points, decoded.row_splits, validate=False)


def as_strings(texts: Iterable[Any]) -> tf.Tensor:
    """Turn a list, array, Series or tensor of texts into a vector of strings."""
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
    return tf.constant(np.array(encoded, dtype=object), dtype=tf.string)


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
