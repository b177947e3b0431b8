"""Triangulates polygons. A polygon of n corners always gives n - 2 triangles, so their indices are predictable."""

import numpy as np

from pickframe.loaders.limits import MAX_CONCAVE_CORNERS
from pickframe_common import checks
from pickframe_common.types import Array
from pickframe_renderer.limits import refuse_past

_BATCH = 16_384  # triangles; working out an area takes eight times the memory of keeping it


def triangle_fans(corners: Array, counts: Array) -> Array:
    """Return (n, 3) triangles, given the corners of all polygons in turn and the number of triangles in each."""
    owner = np.repeat(np.arange(len(counts)), counts)
    first = (np.cumsum(counts + 2) - counts - 2)[owner]
    second = np.arange(len(owner)) + 2 * owner + 1
    triangles: Array = corners[np.column_stack([first, second, second + 1])]
    return triangles


def retriangulate_concave(positions: Array, triangles: Array, counts: Array) -> Array:
    """Triangulate by ear clipping each polygon whose fan folds over itself, and so covers area outside it."""
    from mapbox_earcut import triangulate_float64

    if len(triangles) == len(counts):
        return triangles
    positions, triangles = checks.table("positions", positions, 3), triangles.copy()
    starts, areas = np.cumsum(counts) - counts, _areas(positions, triangles)
    normals = np.add.reduceat(areas, starts)
    folded = np.einsum("ij,ij->i", areas, normals.repeat(counts, axis=0)) < 0
    for polygon in np.flatnonzero(np.logical_or.reduceat(folded, starts)):
        fan = triangles[starts[polygon] :][: counts[polygon]]
        ring = np.concatenate([fan[0, :2], fan[:, 2]])
        refuse_past(MAX_CONCAVE_CORNERS, len(ring), "corners in a concave polygon")
        flat = np.delete(positions[ring], np.abs(normals[polygon]).argmax(), axis=1)
        cut = ring[triangulate_float64(np.ascontiguousarray(flat), np.array([len(ring)], np.uint32))].reshape(-1, 3)
        fan[:] = ring[0]  # Collinear corners give fewer triangles, so the rest are left degenerate.
        fan[: len(cut)] = cut if _areas(positions, cut).sum(axis=0) @ normals[polygon] > 0 else cut[:, ::-1]
    return triangles


def _areas(positions: Array, triangles: Array) -> Array:
    """Return each triangle's normal, with a length of twice its area."""
    areas = np.empty((len(triangles), 3), positions.dtype)
    for start in range(0, len(triangles), _BATCH):
        a, b, c = positions[triangles[start : start + _BATCH].T]
        areas[start : start + _BATCH] = np.cross(b - a, c - a)
    return areas
