"""The largest cells of each row of a sparse matrix."""

import numpy as np
from scipy import sparse


def largest_of_each_row(
    table: sparse.sparray, count: int, ranks: np.ndarray | None = None
) -> sparse.csr_array:
    """Each row's `count` cells of highest rank, which then lie in that order.

    Args:
        ranks: A positive number for each stored cell of a CSR `table`. By default, its magnitude.
    """
    table = sparse.csr_array(table)
    ranks = abs(table.data) if ranks is None else ranks
    sizes = np.diff(table.indptr)
    rows = np.repeat(np.arange(len(sizes)), sizes)
    # One sort by row and then by rank: the fraction falls as the rank rises.
    order = np.argsort(rows + 0.5 - np.log(ranks + 1e-30, dtype="float64") / 1000, kind="stable")
    kept = order[np.arange(len(order)) - table.indptr[rows] < count]
    starts = np.pad(np.minimum(sizes, count).cumsum(), (1, 0))
    return sparse.csr_array((table.data[kept], table.indices[kept], starts), table.shape)


def as_columns(table: sparse.csr_array, width: int) -> tuple[np.ndarray, np.ndarray]:
    """Each row's columns and values as they lie, both [rows, width], followed by zeros."""
    is_filled = np.arange(width) < np.diff(table.indptr)[:, None]
    columns, values = np.zeros(is_filled.shape, "int32"), np.zeros(is_filled.shape)
    columns[is_filled], values[is_filled] = table.indices, table.data
    return columns, values
