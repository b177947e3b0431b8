"""A polygon on the screen as a mask of pixels."""

from typing import Any

import numpy as np

from pickframe.scene.view import Window
from pickframe_common import checks
from pickframe_common.types import Array
from pickframe_renderer import limits

_CORNERS = 100_000
_CROSSINGS = 2**22  # of edges with pixel rows, worked on at once


def lasso_mask(polygon: Any, window: Window) -> Array:
    """Which of the window's pixel centres the polygon winds round. Two points are a box's opposite corners."""
    corners = checks.table("polygon", polygon, 2) * window.pixel_ratio
    limits.refuse_past(_CORNERS, len(corners), "corners of a polygon")
    if len(corners) == 2:
        (x0, y0), (x1, y1) = corners
        corners = np.array(((x0, y0), (x1, y0), (x1, y1), (x0, y1)))
    width, height = window.pixels
    # Each edge adds its direction where it crosses a row, and a running sum along the row is the winding number.
    steps = np.zeros((height, width + 1), np.int32)
    edges = np.column_stack((corners, np.roll(corners, -1, axis=0)))
    at_once = _CROSSINGS // max(height, 1)
    for start in range(0, len(edges), at_once):
        x0, y0, x1, y1 = edges[start : start + at_once].T
        first, end = (np.ceil(np.clip(y - 0.5, 0, height)).astype(np.intp) for y in np.sort((y0, y1), axis=0))
        counts = end - first
        edge = np.arange(len(counts)).repeat(counts)
        row = np.arange(len(edge)) + (end - counts.cumsum())[edge]
        x = x0[edge] + (row + 0.5 - y0[edge]) / (y1 - y0)[edge] * (x1 - x0)[edge]
        column = np.ceil(np.clip(x - 0.5, 0, width)).astype(np.intp)
        np.add.at(steps, (row, column), np.sign(y1 - y0).astype(np.int32)[edge])
    mask: Array = steps.cumsum(axis=1, dtype=np.int32)[:, :width] != 0
    return mask
