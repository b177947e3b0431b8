"""Axis-aligned bounding boxes. An AABB is six numbers, its low corner and then its high; an empty one is NaN."""

import numpy as np

from pickframe_common.types import Array
from pickframe_renderer.matrices import apply

CORNERS = np.array([(x, y, z) for x in (0, 3) for y in (1, 4) for z in (2, 5)])
"""Where in an AABB the coordinates of its eight corners are."""

_FAR_FROM_ORIGIN = 100  # sizes of the box; any farther, and float32 starts to blur the detail inside it


def enclosing(boxes: Array) -> Array:
    """The AABB round (n, 3) points or (n, 6) AABBs, ignoring NaN."""
    if len(boxes) == 0:
        return np.full(6, np.nan)
    columns = np.ascontiguousarray(boxes.T)  # reducing along the short axis is many times slower
    return np.concatenate((np.fmin.reduce(columns[:3], 1), np.fmax.reduce(columns[-3:], 1)))


def transformed(linear: Array, translations: Array, boxes: Array) -> Array:
    """The (n, 6) AABBs that hold `boxes` after a transform, by Arvo's method."""
    low, high = boxes[..., :3], boxes[..., 3:]
    if boxes.ndim == 1:  # one box for all: whole columns times numbers, which is three times as quick
        centres = np.array(np.broadcast_to(translations, (len(linear), 3)).T, order="C")
        extents = np.zeros((3, len(linear)))
        for column, middle, half in zip(linear.T, (low + high) / 2, (high - low) / 2, strict=True):
            column = np.ascontiguousarray(column)
            centres += column * middle
            extents += np.abs(column) * half
        return np.concatenate((centres - extents, centres + extents)).T
    centres = apply(linear, (low + high) / 2) + translations
    extents = apply(np.abs(linear), (high - low) / 2)
    return np.concatenate((centres - extents, centres + extents), axis=1)


def are_far(boxes: Array, origins: Array) -> Array:
    """Whether each AABB is too far from its origin for float32 positions that are relative to that."""
    low, high = boxes[..., :3], boxes[..., 3:]
    far: Array = np.abs((low + high) / 2 - origins).max(axis=-1) > _FAR_FROM_ORIGIN * (high - low).max(axis=-1)
    return far


def storage_origin(bounds: Array) -> Array:
    """The point to store float32 positions relative to. It is zero, which keeps shared edges exact, unless far."""
    return (bounds[:3] + bounds[3:]) / 2 if are_far(bounds, zero := np.zeros(3)) else zero
