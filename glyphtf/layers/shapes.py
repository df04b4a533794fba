"""Tensor helpers that the layers and the features share."""

from typing import Any

import keras


def dynamic_shapes_allowed() -> bool:
    """True under plain TensorFlow; false under XLA, which JAX always uses."""
    if keras.backend.backend() != "tensorflow":
        return False
    import tensorflow as tf

    return tf.__internal__.get_enclosing_xla_context() is None


def ahead(values: Any, distance: int = 1) -> Any:
    """Each row's neighbour `distance` further on, around a ring.

    TensorFlow's `roll` wakes other threads however small the tensor, which takes 100 µs.
    """
    return keras.ops.concatenate([values[distance:], values[:distance]])
