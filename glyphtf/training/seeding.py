"""Seeding a run without disturbing the program that started it."""

import random
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np


@contextmanager
def keeping_random_state() -> Iterator[None]:
    """Put Python's and NumPy's global generators back afterwards, as they are now.

    Keras seeds its layers from them, so a repeatable run has to reseed them.
    """
    python_state, numpy_state = random.getstate(), np.random.get_state()
    try:
        yield
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)
