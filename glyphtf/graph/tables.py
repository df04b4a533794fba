"""Fixed tables that a graph reads."""

from itertools import count
from typing import Any
from weakref import WeakSet

import numpy as np
import tensorflow as tf

_KEY_TABLES: "WeakSet[KeyTable]" = WeakSet()
_NUMBERS = count()


def constant(values: Any) -> tf.Tensor:
    """A tensor that every trace refers to, instead of holding a copy."""
    with tf.init_scope(), tf.device("CPU:0"):
        return tf.constant(values)


class KeyTable:
    """A hash table from distinct int64 keys, none of them negative, to int32 values.

    Attributes:
        keys, values: Its contents. The last value is the default.
        lookup_name: What its look-ups are called in a graph, so that ONNX's can be given them.
    """

    def __init__(self, keys: np.ndarray, values: np.ndarray, default: int):
        # The key -1 is never asked for, but TensorFlow refuses an empty table.
        self.keys = np.append(keys, -1).astype("int64")
        self.values = np.append(values, default).astype("int32")
        self.lookup_name = f"key_table_{next(_NUMBERS)}_lookup"
        with tf.init_scope(), tf.device("CPU:0"):
            entries = tf.lookup.KeyValueTensorInitializer(self.keys, self.values)
            self.resource = tf.lookup.StaticHashTable(entries, default)
        _KEY_TABLES.add(self)

    @staticmethod
    def of_places(keys: np.ndarray) -> "KeyTable":
        """From each key to its place among `keys`, and from any other to -1."""
        return KeyTable(keys, np.arange(len(keys)), default=-1)

    def lookup(self, keys: tf.Tensor) -> tf.Tensor:
        return self.resource.lookup(keys, name=self.lookup_name)


def key_tables_of(function: Any) -> list[KeyTable]:
    """The tables that a concrete function reads."""
    captured = set(map(id, function.captured_inputs))
    return [table for table in _KEY_TABLES if id(table.resource.resource_handle) in captured]
