"""The numpy columns that hold one entry a row."""

from collections.abc import Iterator

import numpy as np

from pickframe_common.types import Array

CHUNK = 4096
"""Rows worked on at once. Temporaries then stay in the cache, and the allocator reuses them."""

_WORTH_A_LOOK = 256  # indices; for this many, seeing that they are in order already is much quicker than sorting


def chunks(rows: Array) -> Iterator[Array]:
    return (rows[start : start + CHUNK] for start in range(0, len(rows), CHUNK))


def distinct(indices: Array) -> Array:
    """Sorted, each once. `np.unique` gives the same, many times more slowly."""
    if len(indices) < 2 or (len(indices) > _WORTH_A_LOOK and (indices[1:] > indices[:-1]).all()):
        return indices
    ordered = np.sort(indices)
    return ordered.compress(np.append(True, ordered[1:] != ordered[:-1]))


def room_for(count: int) -> int:
    """A capacity with enough to spare that adding one row at a time seldom copies a column."""
    return count + count // 8 + 64


def grown(column: Array, capacity: int, fill: float = 0) -> Array:
    """A longer copy of `column`, with `fill` in the new entries."""
    result = np.zeros((capacity, *column.shape[1:]), column.dtype)
    result[: len(column)] = column
    if fill:
        result[len(column) :] = fill
    return result
