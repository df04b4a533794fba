"""A number for each pair of symbols, in one look-up of a small array.

Each first symbol's row is laid into the shared array at an offset of its own, so a pair's slot is
that offset plus the second symbol. A slot has 16 bits: 9 of its first symbol, to tell whose it is,
and 7 for the value. Where two pairs want one slot the rarer is lost, which costs about 1% of
running text's pairs. A hash table takes three times as long, and ONNX would copy it for each use.
"""

from typing import Any

import numpy as np
import tensorflow as tf

from glyphtf.graph import vectors
from glyphtf.graph.tables import constant

_SLOTS_FOR_A_PAIR = 4  # more lose fewer pairs, and take more memory
_OFFSETS = 2**16
_GOLDEN_STEP = 25033  # multiples of the golden ratio spread the commonest symbols' rows evenly
_OWNERS, _CODES = 2**9, 2**7
_CODE_OF_ONE = 16  # a value is (code / this)⁴, which reaches 4,000


def pack(
    first: np.ndarray, second: np.ndarray, values: np.ndarray, priorities: np.ndarray
) -> np.ndarray:
    """The slots. Of two pairs that want the same one, that of higher priority gets it."""
    stride = max(1, round(_SLOTS_FOR_A_PAIR * len(first) / _OFFSETS))
    order = np.argsort(-priorities, kind="stable")
    places = _offsets(first, stride) + second
    wanted, winners = np.unique(places[order], return_index=True)
    winners = order[winners]
    codes = np.clip(np.round(values[winners] ** 0.25 * _CODE_OF_ONE), 1, _CODES - 1)
    # The last row runs on past its offset.
    slots = np.full((stride + 1) * _OFFSETS, _CODE_OF_ONE, "uint16")
    slots[wanted] = _owners(first[winners]) + codes
    return slots


class PairTable:
    """What `pack` made, in the graph."""

    def __init__(self, slots: np.ndarray):
        self._slots, self._stride = constant(slots), len(slots) // _OFFSETS - 1

    def __call__(self, first: tf.Tensor, second: tf.Tensor) -> tf.Tensor:
        """The pairs' values, and 1 for a pair that is not listed. The arguments broadcast."""
        slots = vectors.take(self._slots, _offsets(first, self._stride) + second)
        # Only the row's own slots lose their owner's bits entirely.
        codes = tf.bitwise.bitwise_xor(tf.cast(slots, tf.int32), _owners(first))
        codes = tf.cast(tf.where(codes < _CODES, codes, _CODE_OF_ONE), tf.float32)
        return tf.square(tf.square(codes * (1 / _CODE_OF_ONE)))


def _offsets(first: Any, stride: int) -> Any:
    return ((first * _GOLDEN_STEP) & (_OFFSETS - 1)) * stride


def _owners(first: Any) -> Any:
    return (first & (_OWNERS - 1)) * _CODES
