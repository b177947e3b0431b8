"""Culling for line segments. The AABB of a long slanted one holds far more than it does, so a BVH prunes badly."""

import numpy as np

from pickframe_common.types import Array
from pickframe_renderer.columns import CHUNK

from . import plucker

_AT_ONCE = 2**13  # lines; their products stay in the cache, and BLAS wakes no threads for so few


class SegmentScan:
    """The lines that (n, 2, 3) segments lie on, kept so that one float32 product tests them all."""

    def __init__(self, ends: Array, origin: Array) -> None:
        self.count, self._origin = len(ends), origin
        self._lines = np.empty((6, len(ends)), np.float32)
        for start in range(0, len(ends), CHUNK):
            self.set(slice(start, start + CHUNK), ends[start : start + CHUNK])

    def set(self, chosen: Array | slice, ends: Array) -> None:
        points = np.ascontiguousarray((ends - self._origin).transpose(1, 2, 0))
        tolerances = plucker.ROUNDING * np.abs(points).max(axis=(0, 1))
        self._lines[:, chosen] = plucker.lines_through(points[0], points[1], tolerances)

    def query(self, frusta: Array) -> tuple[Array, Array]:
        """The (frustum, segment) pairs of which the segment's whole line may cross the frustum."""
        rays = plucker.corner_rays(frusta, self._origin).astype(np.float32)
        pairs, segments = [], []
        for start in range(0, self.count, _AT_ONCE):
            for number, own in enumerate(rays):
                crossing = plucker.lines_may_cross(own @ self._lines[:, start : start + _AT_ONCE]).nonzero()[0]
                pairs.append(np.full(len(crossing), number))
                segments.append(start + crossing)
        return np.concatenate(pairs), np.concatenate(segments)


def segments_may_touch(frusta: Array, pair: Array, ends: Array, origin: Array) -> Array:
    """Whether any of each of (n, 2, 3) segments is left when it is clipped to `frusta[pair]`, by Liang and Barsky."""
    points = np.ascontiguousarray(ends.transpose(1, 2, 0))
    slack = plucker.ROUNDING * np.abs(points - origin[:, None]).max(axis=(0, 1))
    units = frusta / np.maximum(np.hypot.reduce(frusta[..., :3], 2, keepdims=True), 1e-300)
    if len(frusta) == 1:
        start, end = units[0, :, :3] @ points + (units[0, :, 3:] + slack)
    else:
        own = units.transpose(2, 1, 0).take(pair, 2)
        start, end = np.einsum("xpn,exn->epn", own[:3], points) + (own[3] + slack)
    # A plane that has both ends inside gives 0 and 1, and one that has both outside gives an entry past the exit.
    change = np.abs(end - start) + 1e-100
    touching: Array = (np.maximum(-start, 0) / change).max(axis=0) <= 1 - (np.maximum(-end, 0) / change).max(axis=0)
    return touching
