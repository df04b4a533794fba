"""Named arrays as one compressed entry of a model's weights file."""

import io
from collections.abc import Mapping

import numpy as np

Arrays = dict[str, np.ndarray]


def packed(arrays: Mapping[str, np.ndarray]) -> np.ndarray:
    file = io.BytesIO()
    np.savez_compressed(file, allow_pickle=False, **arrays)
    return np.frombuffer(file.getvalue(), "uint8")


def unpacked(content: np.ndarray) -> Arrays:
    with np.load(io.BytesIO(np.asarray(content).tobytes())) as file:
        return dict(file)


def prefixed(prefix: str, arrays: Mapping[str, np.ndarray]) -> Arrays:
    return {f"{prefix}.{name}": array for name, array in arrays.items()}


def under(prefix: str, arrays: Mapping[str, np.ndarray]) -> Arrays:
    """The reverse of `prefixed`."""
    start = f"{prefix}."
    return {name.removeprefix(start): a for name, a in arrays.items() if name.startswith(start)}
