"""Load TensorFlow without the start-up notices that would bury our output."""

import os
import sys


def import_tensorflow_quietly() -> None:
    """Set `TF_CPP_MIN_LOG_LEVEL=0` to see the notices."""
    # Any other level may be a parent process's: importing TensorFlow sets 1.
    if "tensorflow" in sys.modules or os.environ.get("TF_CPP_MIN_LOG_LEVEL") == "0":
        return
    os.environ["TF_CPP_MIN_LOG_LEVEL"] = "3"
    # Some are written from C++ before TensorFlow reads that variable.
    stderr = os.dup(2)
    try:
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        import tensorflow as tf

        tf.config.list_physical_devices()
    finally:
        os.dup2(stderr, 2)
        os.close(stderr)
