"""Handles NaN and infinity, which scanners write for a missing sample and exporters for a degenerate normal."""

import numpy as np

from pickframe.scene import Points
from pickframe_common.types import Array

_LARGEST = 1e18  # A shader cannot square a number much larger, so it is as good as infinite.


def point_cloud(positions: Array, colors: Array | None) -> Points:
    """Make a point for every row, so that a point's index is its row. A point that is not finite gets alpha 0."""
    finite = np.asarray(np.isfinite(positions).all(axis=1))
    if finite.all():
        return Points(positions, colors=colors)
    rgba = np.ones((len(positions), 4))
    if colors is not None:
        rgba[:, : colors.shape[-1]] = colors
    rgba[~finite, 3] = 0
    # Moving the invisible points onto a finite one leaves the bounding box unchanged.
    stand_in = positions[finite.argmax()] if finite.any() else 0
    return Points(np.where(finite[:, None], positions, stand_in), colors=rgba)


def finite_values(values: Array, instead: float = 0) -> Array:
    """Replace each number that is not finite. Exporters write such uvs for faces that have no texture."""
    return np.where(np.abs(values) < _LARGEST, values, instead)


def finite_unused(positions: Array, used: Array) -> Array:
    """Move each vertex that is not finite, and is not among the indices `used`, onto one that is used."""
    stray = np.asarray(~np.isfinite(positions).all(axis=1))
    stray[used] = False
    return np.where(stray[:, None], positions[used[0]], positions) if stray.any() else positions


def finite_normals(normals: Array) -> Array:
    """Replace each normal that is not finite with zero, which leaves the shading to its neighbours or the face."""
    return np.where((np.abs(normals) < _LARGEST).all(axis=1, keepdims=True), normals, 0)
