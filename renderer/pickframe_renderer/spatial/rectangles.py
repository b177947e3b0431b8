"""Boxes of pixels: those that hold things in the world, and a few that cover many."""

import numpy as np

from pickframe_common.types import Array

from . import aabb
from .viewpoint import Box, Viewpoint

_CELLS = 5  # along each side of the grid by which many boxes are first gathered
_SPARE_PIXELS = 64 * 64  # that cost about as much to draw as one more box does


def on_screen(viewpoint: Viewpoint, boxes: Array, padding: Array, visible: Box) -> tuple[Array, Array]:
    """The boxes of pixels that hold world AABBs with some padding, and their farthest depths.

    Each is cut to `visible`. One that is out of sight, or whose AABB is empty, has no area.
    """
    x, y, depth = viewpoint.project(boxes[:, aabb.CORNERS].swapaxes(0, 1).reshape(-1, 3)).reshape(3, 8, -1)
    pixels = np.column_stack((x.min(0) - padding, y.min(0) - padding, x.max(0) + padding + 1, y.max(0) + padding + 1))
    if viewpoint.perspective:
        pixels[depth.min(0) <= 0] = visible  # it reaches behind the eye, where its corners say nothing
        pixels[depth.max(0) <= 0] = 0
    return cut_to(np.nan_to_num(pixels), visible).astype(np.intp), depth.max(0)


def as_boxes(boxes: Array) -> list[Box]:
    return list(map(tuple, boxes.tolist()))


def cut_to(boxes: Array, within: Box) -> Array:
    return boxes.clip(within[:2] * 2, within[2:] * 2)


def widened(boxes: Array, pixels: int) -> Array:
    """Those that have an area, each with this many more pixels on every side."""
    wider: Array = boxes[sizes(boxes) > 0] + np.multiply(pixels, (-1, -1, 1, 1))
    return wider


def sizes(boxes: Array) -> Array:
    """How many pixels each box has."""
    pixels: Array = (boxes[..., 2:] - boxes[..., :2]).prod(axis=-1)
    return pixels


def covering(boxes: Array) -> Array:
    """A few boxes that cover the given (n, 4) ones, and do not overlap."""
    boxes = boxes[sizes(boxes) > 0]
    if len(boxes) > _CELLS**2:
        centres = boxes[:, :2] + boxes[:, 2:]
        cells = (centres - centres.min(axis=0)) * _CELLS // (np.ptp(centres, axis=0) + 1) @ (1, _CELLS)
        boxes = np.array([enclosing(boxes[cells == cell]) for cell in np.flatnonzero(np.bincount(cells))])
    while len(boxes) > 1:
        lows, highs = np.minimum(boxes, boxes[:, None]), np.maximum(boxes, boxes[:, None])
        overlap = (highs[..., :2] < lows[..., 2:]).all(axis=2)
        waste = sizes(np.dstack((lows[..., :2], highs[..., 2:]))) - np.add.outer(sizes(boxes), sizes(boxes))
        pairs = np.argwhere(np.triu(overlap | (waste < _SPARE_PIXELS), 1))
        if not len(pairs):
            break
        boxes = np.vstack((np.delete(boxes, pairs[0], 0), enclosing(boxes[pairs[0]])))
    return boxes


def enclosing(boxes: Array) -> Array:
    return np.append(boxes[:, :2].min(axis=0), boxes[:, 2:].max(axis=0))
