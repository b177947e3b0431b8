"""The default limit of a camera's move: enough of the scene stays in view to find it again."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from pickframe.constants import LEAST_SIZE
from pickframe_common.types import Array, Vec3
from pickframe_renderer.matrices import cross

from .view_space import ViewSpace

_HALVINGS = 20  # of the search for a limit, which finds it to a millionth of the move
_FLAT = 0.05  # a plot or a map is at most this thick, for each unit of its longest side
_ROUNDING = 1e-3  # pixels by which a camera that was left at the limit may be beyond it

Goal = tuple[Array, float, bool]
"""An AABB, how many pixels into the view it must reach, and whether it must keep clear of the near and far planes."""


class SceneInView:
    """Judges where a camera may go from where it is. It never asks for more of the scene than is in view now."""

    def __init__(self, space: ViewSpace, box: Array | None, held: Sequence[Vec3] | None) -> None:
        """`box` is the AABB of the scene, or None for no limit.

        The corners of an AABB are mostly empty. So unless `held` is None, the view keeps more if it can: one of those
        points of the scene, or the middle of the AABB, or any of it in the middle third of the view. A flat one is
        fuller, and people work at its edges, so it need only reach in by a sixth of the view's height.
        """
        self._space, self._goals = space, list[Goal]()
        if box is None:
            return
        self._centre = (box[:3] + box[3:]) / 2
        # A scene that the program has left nearly out of view keeps what it has. One that is out of view is free.
        choices = [[(box, LEAST_SIZE, True)], *([(box, LEAST_SIZE * share, False)] for share in (1, 0.5, 0))]
        if held is not None:
            parts = 0.75 * box + 0.25 * np.roll(box, 3), *(np.tile(point, 2) for point in held)
            sides = box[3:] - box[:3]
            margin = max(space.height / 6, LEAST_SIZE) if sides.min() <= _FLAT * sides.max() else math.inf
            choices.insert(0, [(box, margin, True), *((part, LEAST_SIZE, True) for part in parts)])
        eye, axes = space.viewpoint.eye, space.viewpoint.axes
        for goals in choices:
            if any(self._reaches((part, margin - _ROUNDING, clear), eye, axes, 1) for part, margin, clear in goals):
                self._goals = goals
                break

    def allows(self, eye: Vec3 | Array, axes: Sequence[Vec3] | Array, shrink: float = 1.0) -> bool:
        """Whether the camera may have this place and these axes, with an orthographic height `shrink` times its own."""
        if self._goals and not self._space.viewpoint.perspective:  # its planes will follow the depth of the scene
            eye = eye + np.multiply(axes[2], (self._centre - eye) @ axes[2] + self._space.of_world(self._centre)[1])
        return not self._goals or any(self._reaches(goal, eye, axes, shrink) for goal in self._goals)

    def _reaches(self, goal: Goal, eye: Vec3 | Array, axes: Sequence[Vec3] | Array, shrink: float) -> bool:
        """Whether an AABB meets the inset frustum, by the separating axis theorem."""
        box, margin, is_clear = goal
        corners = self._space.frustum(margin, is_clear) * (shrink, shrink, 1) @ axes
        edges = np.concatenate((np.eye(3), axes[:2], corners[4:] - corners[:4]))
        normals = cross(edges[:, None], edges).reshape(-1, 3).T
        seen = corners @ normals
        centre, reach = ((box[:3] + box[3:]) / 2 - eye) @ normals, (box[3:] - box[:3]) / 2 @ np.abs(normals)
        return not ((seen.min(0) > centre + reach) | (seen.max(0) < centre - reach)).any()


def allowed_shares(allows: Callable[[Array], bool], count: int) -> Array:
    """How much of each of a move's parts can be made, in turn. A part that is stopped leaves the others to slide on."""
    if allows(shares := np.ones(count)):
        return shares
    shares = np.zeros(count)
    for part in np.eye(count):
        for step in 0.5 ** np.arange(_HALVINGS):
            if allows(shares + part * step):
                shares += part * step
                if step == 1:
                    break
    return shares
