"""The plane that a camera pans in: that of the screen, or the ground of a map that is seen at a tilt."""

import math
from typing import NamedTuple

from pickframe_common.types import Vec3
from pickframe_renderer.vectors import dot

from .view_space import ViewSpace

_FLAT = 0.5  # a map is at most this thick, for each unit of its shorter side
_EDGE_ON = 0.1  # the sine of the least angle at which a view looks down on a plane
_HORIZON = 0.05  # a ray counts as dropping at least this much for each unit of depth, or a pan would have no bound


class PanPlane(NamedTuple):
    """A plane's unit normal in view space. It points down, which is away from the camera."""

    across: complex
    forwards: float

    def drop(self, offset: complex, depth: float) -> float:
        """How far a point is below the camera."""
        return (offset * self.across.conjugate()).real + depth * self.forwards

    def flatten(self, offset: complex, depth: float) -> tuple[complex, float]:
        """The part of a vector that lies in the plane."""
        drop = self.drop(offset, depth)
        return offset - self.across * drop, depth - self.forwards * drop

    def under(self, aim: complex, drop: float) -> tuple[complex, float]:
        """The point that is `drop` below the camera, on the ray whose offset is `aim` at a depth of 1."""
        if (lack := _HORIZON - self.drop(aim, 1)) > 0:
            aim += lack / self.across.conjugate()
        depth = drop / self.drop(aim, 1)
        return aim * depth, depth


SCREEN = PanPlane(0j, 1.0)


def plane_across(space: ViewSpace, normal: Vec3 | None) -> PanPlane:
    """The plane of a world normal, or the screen's if there is none or it is seen edge-on."""
    if normal is None:
        return SCREEN
    right, up, back = (dot(normal, axis) for axis in space.viewpoint.axes)
    if abs(back) < _EDGE_ON or math.hypot(right, up) < 1e-9:
        return SCREEN
    return PanPlane(complex(right, up) * -math.copysign(1, back), abs(back))


def ground_normal(space: ViewSpace, sides: Vec3) -> Vec3 | None:
    """The world axis along which a scene is flat, given the sides of its AABB."""
    thin, short, long = sorted(range(3), key=sides.__getitem__)
    back = space.viewpoint.axes[2]
    # A plot that faces a slightly turned camera has a flat AABB too, but one as thick as the turn makes it.
    turned = math.hypot(back[short] * sides[short], back[long] * sides[long])
    if sides[thin] >= _FLAT * sides[short] or sides[thin] * abs(back[thin]) >= 0.75 * turned:
        return None
    return float(thin == 0), float(thin == 1), float(thin == 2)
