"""A camera's own coordinates, in which pans and zooms are simple, and the plane that it pans in."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pickframe.scene.viewports import Viewport
from pickframe_common.types import Array, Vec2, Vec3
from pickframe_renderer.vectors import dot, subtract

_FLAT = 0.5  # a map is at most this thick, for each unit of its shorter side
_EDGE_ON = 0.1  # the sine of the least angle at which a view looks down on a plane
_HORIZON = 0.05  # a ray counts as dropping at least this much for each unit of depth, or a pan would have no bound


class ViewSpace:
    """A view's camera at one moment. A point is a complex offset (right + up·i) and a depth, in view space."""

    def __init__(self, view: Viewport) -> None:
        self.view = view
        self.viewpoint = viewpoint = view.current_viewpoint()
        left, top, right, bottom = (side / viewpoint.pixel_ratio for side in view.box)
        self.height = max(bottom - top, 1.0)
        """In logical pixels."""
        self.middle = (left + right) / 2, (top + bottom) / 2
        self._middle = complex(*self.middle)
        self._pixel = 2 * viewpoint.half_height / self.height

    def of_world(self, point: Vec3) -> tuple[complex, float]:
        (right, up, back), way = self.viewpoint.rows, subtract(point, self.viewpoint.eye)
        return complex(dot(way, right), dot(way, up)), -dot(way, back)

    def in_world(self, offset: complex, depth: float) -> Vec3:
        return self._combine(self.viewpoint.eye, offset, depth)

    def vector_in_world(self, offset: complex, depth: float) -> Vec3:
        return self._combine((0.0, 0.0, 0.0), offset, depth)

    def pixel(self, depth: float) -> float:
        """How long a logical pixel is at a depth."""
        return self._pixel * depth if self.viewpoint.perspective else self._pixel

    def offset_at(self, position: Vec2, depth: float = 1.0) -> complex:
        """The offset of the point at a depth that is seen at a position in the window."""
        return (complex(*position) - self._middle).conjugate() * self.pixel(depth)

    def position_of(self, offset: complex, depth: float) -> Vec2 | None:
        """Where a point is in the window, or None if it is not between the near and far planes."""
        if not self.viewpoint.near <= depth <= self.viewpoint.far:
            return None
        position = self._middle + offset.conjugate() / self.pixel(depth)
        return position.real, position.imag

    def frustum(self, margin: float, is_clear: bool) -> Array:
        """The near and then the far corners of what is seen, as steps right, up and back from the camera.

        Its sides are `margin` pixels in from the view's, or at most a third of the way. With `is_clear`, a perspective
        camera's planes are moved in too, so that what reaches into it shows more than a speck.
        """
        lens = self.viewpoint
        near, far = (1.5 * lens.near, 0.9 * lens.far) if is_clear and lens.perspective else (lens.near, lens.far)
        left, top, right, bottom = self._seen
        across, down = min(margin, (right - left) / 3), min(margin, (bottom - top) / 3)
        corners = [complex(x, -y) for x in (left + across, right - across) for y in (top + down, bottom - down)]
        points = [(corner * self.pixel(depth), depth) for depth in (near, far) for corner in corners]
        return np.array([(offset.real, offset.imag, -depth) for offset, depth in points])

    @cached_property
    def _seen(self) -> list[float]:
        """The sides of the part of the view that is in the window, in logical pixels from the view's middle."""
        lens = self.viewpoint
        middles = (lens.width / 2, lens.height / 2) * 2
        return [(side - at) / lens.pixel_ratio for side, at in zip(self.view.visible_box(), middles, strict=True)]

    def _combine(self, start: Vec3, offset: complex, depth: float) -> Vec3:
        parts = zip(start, *self.viewpoint.axes, strict=True)
        x, y, z = (at + right * offset.real + up * offset.imag - back * depth for at, right, up, back in parts)
        return x, y, z


class PanPlane(NamedTuple):
    """The screen's plane, or the ground of a tilted map, as its unit normal in view space, pointing down and away."""

    across: complex
    forwards: float

    def drop(self, offset: complex, depth: float) -> float:
        """How far a point is below the camera."""
        return (offset * self.across.conjugate()).real + depth * self.forwards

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
