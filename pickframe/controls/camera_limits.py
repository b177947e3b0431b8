"""How far a camera may zoom, such that zooming out always finds the scene again."""

import math
from typing import Any, NamedTuple

from pickframe.constants import ZOOM_IN, ZOOM_OUT, ZOOM_OUT_FROM_START
from pickframe_common import checks
from pickframe_common.types import Vec3

from .scene_bounds import SceneBounds, Sphere
from .view_space import ViewSpace

_OFF_CENTRE = 0.35  # of the widest view's shorter side: how far from its middle the scene may lie
_OFF_TARGET = 0.3  # of the greatest distance: how far from the target it may lie, so that it stays before the camera


class Limits(NamedTuple):
    """`least` and `most` are distances from the target, or heights for an orthographic camera."""

    least: float
    most: float
    core: Sphere | None
    """Where the target must be for the widest view to show the scene."""


Corners = tuple[Vec3, Vec3]


def corners(field: str, value: Any) -> Corners:
    """Check a low and a high corner, which may be infinite."""
    array = checks.as_array(field, value)
    is_box = array.shape == (2, 3) and array.dtype.kind in "fiu"
    if not (is_box and (array[0] <= array[1]).all() and array[0].max() < math.inf and array[1].min() > -math.inf):
        raise ValueError(f"{field} must be a low and a high corner of three numbers each, not {value!r}")
    low, high = array.astype(float).tolist()
    return tuple(low), tuple(high)


class TargetShift(NamedTuple):
    """How far zooming in has pushed an orbit's target back, so that zooming out can return it.

    The target is `depth` farther off than it was, and a zoom out by `distance` brings it back. A zoom's distance is the
    camera's advance, or the loss of an orthographic `height`. It is negative once the camera is farther out.
    """

    depth: float = 0.0
    distance: float = 0.0

    def retraces(self, distance: float) -> bool:
        """Whether a zoom in only takes back earlier zooms out, and so has no cause to move the target."""
        return not self.depth and distance <= -self.distance * (1 + 1e-6)

    def zoomed_in(self, distance: float, depth: float, slack: float = 0.0) -> "TargetShift":
        """The shift after a zoom that moved the target by `depth`. The first such zoom counts `slack` shorter."""
        if self.depth:
            return TargetShift(self.depth + depth, self.distance + distance)
        return (
            TargetShift(depth, distance - slack)
            if abs(depth) > 1e-9 * distance
            else TargetShift(0.0, min(self.distance + distance, 0))
        )

    def zoomed_out(self, distance: float) -> "TargetShift":
        left = self.distance - distance
        return TargetShift(self.depth * left / self.distance if left > 1e-9 * distance else 0.0, left)


class CameraHistory:
    """Where the program last put one view's camera. The default limits always leave room round that.

    The room is kept in proportion to the scene, so the limits follow a scene that is moved or scaled.
    """

    def __init__(self) -> None:
        self.bounds = SceneBounds()
        self._heights = ZOOM_OUT  # of the widest view, in diameters of the scene
        self._reach = 0.0  # from the scene's centre to the farthest target, in diameters
        self._finest = math.inf  # the least height of view that the program has asked for
        self._left: tuple[object, float, Vec3] | None = None
        self._target_shift = TargetShift()

    def leave(self, pose: object, extent: float, target: Vec3, target_shift: TargetShift) -> None:
        """Note how the controls have left the camera. If it differs next time, the program has moved it."""
        self._left, self._target_shift = (pose, extent, target), target_shift

    def target_shift(self, pose: object) -> TargetShift:
        """What zooms have done to the target. It is forgotten once the program has moved that or the camera."""
        return self._target_shift if self._left and self._left[0] == pose else TargetShift()

    def limits(
        self, space: ViewSpace, pose: object, extent: float, target: Vec3, least: float | None, most: float | None
    ) -> Limits:
        """The given limits, with defaults for those that are None. `extent` is the distance or height just now."""
        viewpoint, scene = space.viewpoint, self.bounds.of(space.view)
        perspective = viewpoint.perspective
        nearest, farthest = (2 * viewpoint.near, viewpoint.far / 2) if perspective else (1e-9, 1e15)
        if scene is None:
            self._reach = 0.0
            return Limits(least or nearest, most or farthest, None)
        # The height of the view at the target, for each unit of extent.
        height = 2 * viewpoint.half_height / (1 if perspective else extent)
        self._follow_program(scene, pose, extent, extent * height, target)
        size = 2 * scene.radius
        widest = min(self._heights * size / height, farthest)
        if not perspective:
            nearest = min(size, self._finest) / ZOOM_IN
        share = _OFF_CENTRE * height * min(viewpoint.width / max(viewpoint.height, 1), 1)
        share = min(share, _OFF_TARGET) if perspective else share
        core = Sphere(scene.centre, max(scene.radius + share * max(widest, most or 0), self._reach * size))
        return Limits(least or nearest, most or max(widest, ZOOM_OUT_FROM_START * (least or 0)), core)

    def _follow_program(self, scene: Sphere, pose: object, extent: float, height: float, target: Vec3) -> None:
        left, size = self._left if self._reach else None, 2 * scene.radius
        if left and left[0] == pose:
            return
        if not (left and math.isclose(left[1], extent, rel_tol=1e-6)):
            self._heights, self._finest = max(ZOOM_OUT, ZOOM_OUT_FROM_START * height / size), height
        if not (left and math.dist(left[2], target) <= 1e-6 * height):
            self._reach = (math.dist(target, scene.centre) + min(height, size)) / size
