"""The places that a manipulator's `snap` and `bounds` leave for its node."""

import itertools
import math
from collections.abc import Collection

from pickframe_common.types import Vec3

_ROUNDING = 1e-9  # of a step


def within(bounds: tuple[Vec3, Vec3] | None, wanted: Vec3, now: Vec3) -> Vec3:
    """The nearest translation that the bounds allow. A node outside them can only come closer."""
    if bounds is None:
        return wanted
    x, y, z = (
        min(max(new, min(low, old)), max(high, old)) for new, old, low, high in zip(wanted, now, *bounds, strict=True)
    )
    return x, y, z


def grid_points(point: Vec3, steps: Vec3, bounds: tuple[Vec3, Vec3] | None, free: Collection[int]) -> list[Vec3]:
    """The corners of the grid's cell round a point, nearest first. The `free` axes keep the point's own value."""
    lows, highs = bounds or ((-math.inf,) * 3, (math.inf,) * 3)
    lines = [
        _lines(point[axis], steps[axis], lows[axis], highs[axis]) if steps[axis] and axis not in free else [point[axis]]
        for axis in range(3)
    ]
    corners = [(x, y, z) for x, y, z in itertools.product(*lines)]
    return sorted(corners, key=lambda corner: math.dist(corner, point))


def _lines(value: float, step: float, low: float, high: float) -> list[float]:
    """The grid lines on either side of a value, of those within the limits. With none there, the limits win."""
    if not math.isfinite(count := value / step):
        return [value]
    slack = _ROUNDING * step
    sides = sorted({math.floor(count + _ROUNDING), math.ceil(count - _ROUNDING)})
    # Rounded, so that three steps of 0.1 are 0.3.
    lines = [float(f"{side * step:.15g}") for side in sides]
    return [line for line in lines if min(low, value) - slack <= line <= max(high, value) + slack] or [value]
