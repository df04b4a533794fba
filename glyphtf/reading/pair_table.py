"""A number for each pair of symbols, in one array look-up.

Each first symbol's row is laid into one shared array at an offset of its own, so a pair's slot is
`offsets[first] + second`. A slot also records whose row it belongs to. Where two pairs want one
slot the rarer is lost, which costs about 1% of running text's pairs, and is half the time of a
hash table, which ONNX would also have to copy for every use.
"""

from typing import NamedTuple

import numpy as np
import tensorflow as tf

from glyphtf.graph.tables import constant

_SLOTS_FOR_A_PAIR = 4
_STEPS = 32  # a value is stored as a whole number of 1/32ths
_VALUE_RANGE = 2**17
_MOST_ROWS = 2**31 // _VALUE_RANGE - 2


class PackedPairs(NamedTuple):
    """By symbol, `offsets` and `owners`. A slot holds its row's owner number plus its value."""

    offsets: np.ndarray
    owners: np.ndarray
    slots: np.ndarray


def pack(
    first: np.ndarray, second: np.ndarray, values: np.ndarray, priorities: np.ndarray, symbols: int
) -> PackedPairs:
    """Lay out distinct pairs. Of two that want one slot, that of higher priority gets it."""
    rows = np.unique(first)[:_MOST_ROWS]
    offsets, owners = np.zeros((2, symbols), "int32")
    offsets[rows] = np.random.default_rng(0).integers(
        1 + _SLOTS_FOR_A_PAIR * len(first), size=len(rows)
    )
    owners[:] = _MOST_ROWS + 1  # owns no slot
    owners[rows] = 1 + np.arange(len(rows))
    owners *= _VALUE_RANGE

    order = np.argsort(-priorities, kind="stable")
    order = order[np.isin(first[order], rows)]
    wanted, winners = np.unique((offsets[first] + second)[order], return_index=True)
    winners = order[winners]
    steps = np.clip(np.round(values[winners] * _STEPS), 1, _VALUE_RANGE - 1)
    slots = np.zeros(offsets.max() + symbols, "int32")
    slots[wanted] = owners[first[winners]] + steps.astype("int32")
    return PackedPairs(offsets, owners, slots)


class PairTable:
    """`PackedPairs` in the graph."""

    def __init__(self, packed: PackedPairs):
        self._offsets, self._owners, self._slots = map(constant, packed)

    def __call__(self, first: tf.Tensor, second: tf.Tensor) -> tf.Tensor:
        """The pairs' values, and 1 for a pair that is not listed. The arguments broadcast."""
        slots = tf.gather(self._slots, tf.gather(self._offsets, first) + second)
        # Only the row's own slots lose their owner number entirely.
        steps = tf.bitwise.bitwise_xor(slots, tf.gather(self._owners, first))
        return tf.cast(tf.where(steps < _VALUE_RANGE, steps, _STEPS), tf.float32) * (1 / _STEPS)
