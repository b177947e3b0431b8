"""Growing the numpy columns that hold one entry a row."""

import numpy as np

from .checks import Array


def room_for(count: int) -> int:
    """A capacity with enough to spare that adding one row at a time seldom copies a column."""
    return count + count // 4 + 64


def grown(column: Array, capacity: int, fill: float = 0) -> Array:
    """A longer copy of `column`, with `fill` in the new entries."""
    result = np.zeros((capacity, *column.shape[1:]), column.dtype)
    result[: len(column)] = column
    if fill:
        result[len(column) :] = fill
    return result
