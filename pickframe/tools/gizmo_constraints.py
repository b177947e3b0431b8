"""Keeping a grabbed point on a line, a plane or a circle, and as near a pointer on the screen as that allows."""

import math

import numpy as np

from pickframe.gestures.pointer_plane import PointerPlane
from pickframe.scene.view import View
from pickframe_common.types import Array

_EDGE_ON = 0.15  # the sine of the angle to the line of sight below which a direction cannot keep up with the pointer
_DEPTH_RATIO = 10.0  # the most by which one drag takes a point farther from the eye, or nearer
_THIN_RING = 0.2  # a ring whose picture is narrower than this share of its length is turned like a thumbwheel
_FLAT_RING = 0.05  # and below this, its far half cannot be told from its near half
_FASTEST_TURN = 8.0  # times the turn of a pointer that runs along a ring seen face on


class Projection:
    """A view's projection round one world point: an offset v is seen `jacobian @ v / (1 + depth @ v)` pixels from it.

    That form is exact for any camera. The plane through the point that faces the camera gives it.
    """

    def __init__(self, view: View, point: Array) -> None:
        """Raises LinAlgError if the point is not in front of the camera."""
        plane, position = PointerPlane(view, point=point, normal=None), view.project(point)
        across, down = (position and plane.vector_at(position, step) for step in ((1, 0), (0, 1)))
        if not (position and across and down):
            raise np.linalg.LinAlgError("the point is behind the camera")
        self.position, (origin, self.sight) = np.array(position), np.array(plane.ray(position))
        self.pixel = math.hypot(*np.cross(down, self.sight))
        rows = np.linalg.inv(np.transpose([across, down, self.sight]))
        is_perspective = np.array_equal(origin, plane.ray(self.position + 1)[0])
        self.jacobian, self.depth = rows[:2], rows[2] / math.dist(point, origin) if is_perspective else np.zeros(3)
        self.normal = -np.array(plane.normal) if is_perspective else self.sight
        """The normal of the planes that face the camera."""

    def of(self, offsets: Array) -> Array:
        """Where (n, 3) offsets from the point are seen."""
        depths = np.maximum(1 + offsets @ self.depth, 1e-9)
        positions: Array = self.position + offsets @ self.jacobian.T / depths[:, None]
        return positions


def slide(projection: Projection, directions: Array, aim: Array) -> Array:
    """The offset along one or two directions, given as columns, that takes the point nearest to a position.

    It is continuous in `aim`: the point stops short of the horizon, and lags along a direction that is seen end on.
    """
    # In a basis that is orthonormal as the view measures, each singular value is the sine of an angle to the sight.
    in_view, to_view = np.linalg.qr(np.vstack((projection.jacobian, projection.sight / projection.pixel)) @ directions)
    left, sines, right = np.linalg.svd(in_view[:2], full_matrices=False)
    gains = sines / np.maximum(sines, _EDGE_ON) ** 2
    per_pixel = directions @ np.linalg.solve(to_view, right.T * gains) @ left.T
    # The share of the way to the horizon is linear on the screen, so the nearest allowed position is a projection.
    shift, to_horizon = aim - projection.position, projection.depth @ per_pixel
    share = float(to_horizon @ shift)
    allowed = min(max(share, 1 - _DEPTH_RATIO), 1 - 1 / _DEPTH_RATIO)
    if allowed != share:
        shift -= to_horizon * (share - allowed) / (to_horizon @ to_horizon)
    offset: Array = per_pixel @ shift / (1 - allowed)
    return offset


class Circle:
    """The path of a point round an axis. `angle` follows the pointer through any number of turns."""

    def __init__(self, centre: Array, axis: Array, point: Array) -> None:
        self.angle = 0.0
        self._axis = axis
        self._arm = point - centre - axis * (axis @ (point - centre))
        self._tangent = np.cross(axis, self._arm)
        self._to_centre = centre - point

    def follow(self, projection: Projection, before: Array, aim: Array) -> None:
        """Follow a pointer from one position to the next, given the projection round the point as it was grabbed."""
        radius = math.hypot(*self._arm) / projection.pixel
        sight = projection.sight + self._to_centre * (projection.depth @ projection.sight)
        sight /= math.hypot(*sight)
        if (openness := abs(sight @ self._axis)) < _THIN_RING:
            is_far_half = openness > _FLAT_RING and sight @ self._arm > 0
            along = projection.jacobian @ np.cross(self._axis, sight if is_far_half else -sight)
            self.angle += float((aim - before) @ along / math.hypot(*along) / radius)
        else:
            self._descend(projection, aim, min(_FASTEST_TURN * math.dist(aim, before) / radius, math.pi))

    def _descend(self, projection: Projection, aim: Array, reach: float) -> None:
        """Go downhill in the distance to `aim`. The nearest point of all may be across the ring, which is a jump."""
        low, high, steps = self.angle - reach, self.angle + reach, np.linspace(-1, 1, 129)
        for _ in range(4):
            angles = np.clip(self.angle + reach * steps, low, high)
            offsets = np.outer(np.cos(angles) - 1, self._arm) + np.outer(np.sin(angles), self._tangent)
            misses = np.linalg.norm(projection.of(offsets) - aim, axis=1).tolist()
            at = len(steps) // 2
            way = 1 if misses[at + 1] < misses[at - 1] else -1
            while 0 <= at + way < len(steps) and misses[at + way] < misses[at]:
                at += way
            self.angle, reach = angles.item(at), reach * (steps[1] - steps[0])
