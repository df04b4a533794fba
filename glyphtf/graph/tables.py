"""Fixed tables that a graph reads."""

from typing import Any
from weakref import WeakSet

import numpy as np
import tensorflow as tf

_KEY_TABLES: "WeakSet[tf.lookup.StaticHashTable]" = WeakSet()


def constant(values: Any) -> tf.Tensor:
    """A tensor that every trace refers to, instead of holding a copy."""
    with tf.init_scope(), tf.device("CPU:0"):
        return tf.constant(values)


def key_table(keys: np.ndarray, values: np.ndarray, default: float) -> tf.lookup.StaticHashTable:
    """A hash table from distinct integers, none of them negative, to numbers."""
    # TensorFlow refuses an empty table.
    keys = np.concatenate([keys, np.array([-1], keys.dtype)])
    values = np.concatenate([values, np.array([default], values.dtype)])
    with tf.init_scope(), tf.device("CPU:0"):
        entries = tf.lookup.KeyValueTensorInitializer(keys, values)
        table = tf.lookup.StaticHashTable(entries, default)
    _KEY_TABLES.add(table)
    return table


def key_tables_of(function: Any) -> dict[int, tf.lookup.StaticHashTable]:
    """The tables that a concrete function reads, by their place among its captured inputs."""
    tables = {id(table.resource_handle): table for table in _KEY_TABLES}
    captured = enumerate(map(id, function.captured_inputs))
    return {place: tables[handle] for place, handle in captured if handle in tables}
