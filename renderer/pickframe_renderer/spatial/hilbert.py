"""An order of points that keeps neighbours in space together in the list.

A Morton curve is simpler, but it leaps, and a run that spans a leap has a large box that many queries open.
"""

from collections.abc import Sequence

import numpy as np

from pickframe_common.types import Array

_BITS = 21  # an axis; three of them fill a 64-bit key
_STEP = 3  # levels of the curve that one look-up descends


def _steps() -> Array:
    """By state and a cell's x, y and z bits, the cell's place along the curve, and above it the state inside.

    A state is the corner at which the curve enters a cube, and the axis along which it leaves.
    """
    entry, axis, *cell = np.indices((8, 3, *[2**_STEP] * 3)).reshape(5, -1)
    place = np.zeros_like(entry)
    for level in reversed(range(_STEP)):
        octant = entry ^ sum((side >> level & 1) << number for number, side in enumerate(cell))
        turn = (axis + 1) % 3
        gray = (octant >> turn | octant << 3 - turn) & 7
        rank = gray ^ gray >> 1 ^ gray >> 2
        corner = np.array((0, 0, 0, 3, 3, 6, 6, 5))[rank]
        entry = entry ^ (corner << turn | corner >> 3 - turn) & 7
        axis = (turn + np.array((0, 1, 1, 2, 2, 1, 1, 0))[rank]) % 3
        place = place << 3 | rank
    table: Array = (entry * 3 + axis) << 3 * _STEP | place
    return table.astype(np.int32)


_STEPS = _steps()


def hilbert_order(centres: Sequence[Array]) -> Array:
    """`centres` is the points' x, y and z."""
    # Quantiles, so that a few far-away points do not squeeze all the others into one cell.
    low, high = np.quantile([axis[:: max(1, len(axis) // 1024)] for axis in centres], (0.01, 0.99), axis=1)
    span = 4 * float((high - low).max()) or 1.0
    keys = np.zeros(len(centres[0]), np.int64)
    side, cube = 2**_STEP - 1, 2 ** (3 * _STEP) - 1
    for start in range(0, len(keys), 2**16):
        part = slice(start, start + 2**16)
        x, y, z = (
            (np.clip((axis[part] - least) / span + 0.25, 0, 1) * (2**_BITS - 1)).astype(np.int32)
            for axis, least in zip(centres, low, strict=True)
        )
        found = np.zeros_like(x)
        for shift in range(_BITS - _STEP, -1, -_STEP):
            cell = (x >> shift & side) << 2 * _STEP | (y >> shift & side) << _STEP | z >> shift & side
            found = _STEPS.take(found & ~cube | cell)
            keys[part] = keys[part] << 3 * _STEP | found & cube
    return np.argsort(keys)
