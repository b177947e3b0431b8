"""From a pointer's position on the screen to a point on a plane."""

import math
from typing import cast

import numpy as np
from numpy.typing import ArrayLike

from pickframe.constants import PARALLEL
from pickframe.scene.view import View
from pickframe.scene.viewports import Viewport
from pickframe_common import checks
from pickframe_common.fields import instance_of
from pickframe_common.types import Vec2, Vec3, Vector
from pickframe_renderer.vectors import dot, subtract, transform_point


class PointerPlane:
    """A plane as a view shows it now. Make a new one once the camera or the frame has moved.

    It goes through `point` across `normal`, and a `normal` of None faces the camera. Those two and all results are in
    `frame`, a 4x4 matrix to the world such as `view.world_matrix(node)`, or else in the world. Positions are logical
    pixels in the window. A `height` gives the parallel plane that lies so far along the normal.
    """

    def __init__(
        self, view: View, frame: ArrayLike | None = None, point: Vector = (0, 0, 0), normal: Vector | None = (0, 0, 1)
    ) -> None:
        self._view = cast("Viewport", instance_of(View)("view", view))
        self._viewpoint = viewpoint = self._view.current_viewpoint()
        self._frame = matrix = np.eye(4) if frame is None else checks.floats("frame", frame)
        if matrix.shape != (4, 4):
            raise ValueError(f"frame must be a 4x4 matrix, not one of shape {matrix.shape}")
        linear = matrix[:3, :3]
        inverse = np.linalg.inv(linear) if np.linalg.det(linear) else np.linalg.pinv(linear)
        self._origin, self._inverse = matrix[:3, 3].tolist(), [[*row, 0.0] for row in inverse.tolist()]
        self._normal = checks.direction("normal", viewpoint.rows[2] @ linear if normal is None else normal)
        self._level = dot(checks.vec3("point", point), self._normal)
        self._least_slope = PARALLEL / viewpoint.distortion * math.hypot(*self._normal @ inverse)
        self._behind = min(viewpoint.near, 0) * math.hypot(*viewpoint.axes[2])  # an orthographic camera may see there

    @property
    def normal(self) -> Vec3:
        """The unit normal, in the frame."""
        return self._normal

    def to_frame(self, point: Vector) -> Vec3:
        """A world point, such as a hit's, in the frame."""
        return transform_point(self._inverse, subtract(checks.vec3("point", point), self._origin))

    def ray(self, position: Vector) -> tuple[Vec3, Vec3]:
        """The origin and direction of the ray through a position. The direction is one unit of the world long."""
        origin, direction = self._viewpoint.ray(*self._view.to_pixels(*checks.vec2("position", position)))
        return transform_point(self._inverse, subtract(origin, self._origin)), transform_point(self._inverse, direction)

    def point_under(self, position: Vector, height: float = 0.0) -> Vec3 | None:
        """The point that is seen at a position, or None beyond the horizon or if the plane is seen edge-on."""
        (origin, direction), height = self.ray(position), checks.number("height", height)
        if abs(slope := dot(direction, self._normal)) <= self._least_slope:
            return None
        if (distance := (self._level + height - dot(origin, self._normal)) / slope) < self._behind:
            return None
        (x, y, z), (dx, dy, dz) = origin, direction
        return x + distance * dx, y + distance * dy, z + distance * dz

    def vector_at(self, position: Vector, pixels: Vector, height: float = 0.0) -> Vec3 | None:
        """A velocity or a small step on the screen, as a vector along the plane. None where no point is seen."""
        viewpoint, (dx, dy) = self._viewpoint, checks.vec2("pixels", pixels)
        if (point := self.point_under(position, height)) is None:
            return None
        # Take the step across the screen at the point's depth, and then slide it along the ray back into the plane.
        pixel = 2 * viewpoint.half_height * viewpoint.pixel_ratio / max(viewpoint.height, 1)
        if viewpoint.perspective:
            pixel *= np.dot(viewpoint.eye - self._frame[:3] @ (*point, 1), viewpoint.rows[2])
        step = np.array(self._inverse)[:, :3] @ np.dot((dx * pixel, -dy * pixel), viewpoint.axes[:2])
        along = np.array(self.ray(position)[1])
        x, y, z = (step - along * (step @ self._normal) / (along @ self._normal)).tolist()
        return x, y, z

    def pixels_per_unit(self, position: Vector) -> Vec2:
        """How long the frame's x and y axes look at a position, if the plane holds them. 0 where no point is seen."""
        right, down = self.vector_at(position, (1, 0)), self.vector_at(position, (0, 1))
        if right is None or down is None or not (area := abs(right[0] * down[1] - right[1] * down[0])):
            return 0.0, 0.0
        return math.hypot(right[1], down[1]) / area, math.hypot(right[0], down[0]) / area
