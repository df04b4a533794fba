"""Whether a tensor's shape may depend on the data."""

import keras


def dynamic_shapes_allowed() -> bool:
    """True under plain TensorFlow; false under XLA, which JAX always uses."""
    if keras.backend.backend() != "tensorflow":
        return False
    import tensorflow as tf

    return tf.__internal__.get_enclosing_xla_context() is None
