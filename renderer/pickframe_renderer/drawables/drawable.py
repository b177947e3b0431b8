"""What a row can draw."""

from enum import IntEnum

import numpy as np

from pickframe_common.types import Array
from pickframe_renderer.resources.tracking import Watched

_FAR_FROM_ORIGIN = 100  # sizes of the shape; any farther, and float32 starts to blur its detail


class Kind(IntEnum):
    """Each kind has its own vertex shader."""

    MESH = 0
    INSTANCES = 1
    POINTS = 2
    LINES = 3


class Shape(Watched):
    """The facts that the row table needs of a geometry or a set of elements."""

    _kind = Kind.MESH
    _bounds: Array  # low corner, then high; NaN when there is nothing
    _origin: Array  # taken off the GPU's float32 positions, and added to the row's translation
    _triangles = 0  # of the whole mesh, or of one element
    _count = 1  # elements
    _size = 0.0  # logical pixels across a point or a line
    _has_alpha = False
    _tints = 0  # rises when it may have changed which elements have alpha
    _has_mirrored = False


def hull(boxes: Array) -> Array:
    """The box round (n, 3) points or (n, 6) boxes, ignoring NaN."""
    if len(boxes) == 0:
        return np.full(6, np.nan)
    columns = np.ascontiguousarray(boxes.T)  # reducing along the short axis is many times slower
    return np.concatenate((np.fmin.reduce(columns[:3], 1), np.fmax.reduce(columns[-3:], 1)))


def origin_for(bounds: Array) -> Array:
    """Zero, which keeps shared edges exact, unless the shape lies far from its own origin."""
    centre: Array = (bounds[:3] + bounds[3:]) / 2
    far = np.abs(centre).max() > _FAR_FROM_ORIGIN * (bounds[3:] - bounds[:3]).max()
    return centre if far else np.zeros(3)
