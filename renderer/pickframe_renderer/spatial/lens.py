"""Any view and projection matrices, as a standard camera in an affine view space."""

import math
from typing import NamedTuple, Self

import numpy as np

from pickframe_common.camera_matrices import depth_terms, is_perspective
from pickframe_common.types import Array, Vec3

from .viewpoint import Axes, Viewpoint

_INFINITE = 1e18  # far over near, for a projection with no far plane


class Lens(NamedTuple):
    """A camera for a square viewport. The fields are those of `Viewpoint`."""

    eye: Vec3
    axes: Axes
    rows: Axes
    perspective: bool
    half_height: float
    near: float
    far: float

    @classmethod
    def of(cls, view: Array, projection: Array, reversed_depth: bool) -> Self:
        """From matrices that have passed their checks. With `reversed_depth`, the projection gives 1 at near."""
        linear = projection[:, :3] @ view[:3, :3]
        perspective = is_perspective(projection)
        if perspective:
            centre = np.linalg.solve(projection[(0, 1, 3), :3], -projection[(0, 1, 3), 3])
            slope, offset = depth_terms(projection)
            slope, offset = (slope, offset) if reversed_depth else (-slope, 1 - offset)
            towards_eye = -linear[3]
            w = math.hypot(*towards_eye)  # one unit away
            near = slope / w / (1 - offset)
            far = min(slope / w / -offset if offset < 0 else math.inf, near * _INFINITE)
        else:
            w, z = projection[3, 3], projection[2, 3]
            towards_eye, stored = (linear[2], z / w) if reversed_depth else (-linear[2], 1 - z / w)
            span = w / math.hypot(*towards_eye)
            if not 0 < stored < 1000:  # depths are measured from the view's origin, unless that is no place for an eye
                stored, z = 1.0, w if reversed_depth else 0.0
            centre = np.linalg.solve(projection[:3, :3], (0, 0, z) - projection[:3, 3])
            near, far = (stored - 1) * span, stored * span
        height = math.hypot(*linear[1])
        rows = np.array((linear[0] / height, linear[1] / height, towards_eye / math.hypot(*towards_eye)))
        x, y, z = np.linalg.solve(view[:3, :3], centre - view[:3, 3]).tolist()
        axes = _tuples(np.linalg.inv(rows).T)
        return cls((x, y, z), axes, _tuples(rows), perspective, float(w / height), float(near), float(far))

    def viewpoint(self, width: int, height: int, pixel_ratio: float, scope: int) -> Viewpoint:
        """Clip space is stretched over the viewport, whatever its shape."""
        aspect = max(width, 1) / max(height, 1)
        (a, b, c), (x, y, z) = self.axes[0], self.rows[0]
        axes = (a / aspect, b / aspect, c / aspect), *self.axes[1:]
        rows = (x * aspect, y * aspect, z * aspect), *self.rows[1:]
        return Viewpoint(self.eye, axes, rows, *self[3:], width, height, pixel_ratio, scope)


def _tuples(matrix: Array) -> Axes:
    first, second, third = map(tuple, matrix.tolist())
    return first, second, third
