"""The plane that a manipulator works in, seen from its node's parent."""

import cmath
import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from pickframe.gestures.pointer_plane import PointerPlane
from pickframe.scene import Node
from pickframe.scene.core.frames import ORIGIN, depends_on_view, local_matrices
from pickframe.scene.systems.pins import translation_frame
from pickframe.scene.viewports import Viewport
from pickframe_common.types import Vec2, Vec3
from pickframe_renderer import quaternions
from pickframe_renderer.vectors import Matrix, cross, dot, subtract, transform_point

from .view_space import ViewSpace

PlanePoint = tuple[complex, float]
"""A place along the plane, and a height above it."""

_UNEQUAL = 4  # times as long one way as the other


class Motion(NamedTuple):
    """Turns and scales by `factor` about `pivot`, and then takes that along the plane by `shift`."""

    pivot: PlanePoint
    shift: complex = 0j
    factor: complex = 1

    def of(self, spot: PlanePoint) -> PlanePoint:
        (place, height), shift, factor = self
        return place + shift + factor * (spot[0] - place), height + abs(factor) * (spot[1] - height)


class DragPlane:
    """The plane that a node is dragged along, with places on it as complex numbers.

    Working in the parent's frame keeps every change a plain move, turn and scale of the node's own fields,
    however the ancestors are stretched or mirrored. It holds for as long as the camera and the ancestors stay put,
    given a `refresh` after the node has moved. Its arithmetic is in plain floats, since it runs for every finger.
    """

    def __init__(self, node: Node, view: Viewport, normal: Vec3 | None) -> None:
        """No ancestor may be scaled to zero."""
        self.space = ViewSpace(view)
        self._node, self._view, self._viewpoint = node, view, self.space.viewpoint
        self._parent = parent = translation_frame(node, view.eye())
        axes = np.eye(4)
        axes[:3, :3] = quaternions.look_basis(parent[:3, :3].T @ (normal or self._viewpoint.rows[2]), (0, 1, 0))
        to_world = parent @ axes
        self._to_parent, self._from_parent = axes[:3].tolist(), axes.T[:3].tolist()
        self.pointer = PointerPlane(view, to_world)
        """The same plane, for finding what is under a pointer. Its z is the height."""
        self._is_mirrored = bool(np.linalg.det(to_world) < 0) != self._viewpoint.is_mirrored
        to_world[:3, 3] -= self._viewpoint.eye
        self._to_view = (np.multiply(self._viewpoint.rows, [[1], [1], [-1]]) @ to_world[:3]).tolist()
        self.stretch = math.hypot(*(part for row in self._to_view for part in row[:3]))
        """An upper bound on how much the ancestors and the view lengthen anything."""
        longest, shortest = np.linalg.svd(np.array(self._to_view)[:, :2], compute_uv=False)
        self.has_unequal_axes = bool(longest > _UNEQUAL * shortest)
        """Whether the plane is stretched one way, as in a plot, so that a turn would look like a shear."""
        self.refresh()

    def refresh(self) -> None:
        """Read the node's own transform again."""
        node = self._node
        if depends_on_view(node):
            self._local: Matrix = np.linalg.solve(self._parent, self._view.world_matrix(node))[:3].tolist()
        elif node.center == ORIGIN and node.scale_orientation == quaternions.IDENTITY:
            self._local = quaternions.trs_matrix(node.translation, node.rotation, node.scale)
        else:
            self._local = local_matrices([node])[0].tolist()

    def of_world(self, point: Vec3) -> PlanePoint:
        return _plane_point(self.pointer.to_frame(point))

    def of_node(self, point: Vec3) -> PlanePoint:
        return _plane_point(transform_point(self._from_parent, transform_point(self._local, point)))

    def in_node(self, spot: PlanePoint) -> Vec3:
        a, b, c, origin = zip(*self._local, strict=True)
        offset = subtract(transform_point(self._to_parent, (spot[0].real, spot[0].imag, spot[1])), origin)
        volume = dot(a, cross(b, c))  # Cramer's rule
        return dot(offset, cross(b, c)) / volume, dot(offset, cross(c, a)) / volume, dot(offset, cross(a, b)) / volume

    def in_view(self, spot: PlanePoint) -> Vec3:
        """Right, up and depth from the camera, in view space."""
        return transform_point(self._to_view, (spot[0].real, spot[0].imag, spot[1]))

    def seen_length(self, shifts: Iterable[complex]) -> float:
        """The sum of the lengths in view space of some shifts along the plane."""
        return sum(math.dist(self.in_view((shift, 0.0)), self.in_view((0j, 0.0))) for shift in shifts)

    def under(self, position: Vec2, height: float) -> complex | None:
        """The place that is seen at a position, at a height above the plane. None beyond the horizon."""
        point = self.pointer.point_under(position, height)
        return None if point is None else complex(point[0], point[1])

    def slope(self, position: Vec2) -> complex:
        """How far a position's ray goes along the plane for each unit of height. It must cross the plane."""
        across, rise = _plane_point(self.pointer.ray(position)[1])
        return across / rise

    def clockwise(self, position: Vec2) -> int:
        """The sign of an angle that looks clockwise from a position on the screen."""
        return 1 if self._is_mirrored == (self.pointer.ray(position)[1][2] < 0) else -1

    def in_parent(self, shift: complex) -> Vec3:
        return transform_point(self._to_parent, (shift.real, shift.imag, 0.0))

    def along(self, vector: Vec3) -> complex:
        """The part of a vector of the parent's frame that lies along the plane."""
        return _plane_point(transform_point(self._from_parent, vector))[0]

    def apply(self, motion: Motion) -> Vec3:
        """Turn and scale the node, and return the translation that completes the motion."""
        node, factor = self._node, motion.factor
        if factor == 1:
            (x, y, z), (a, b, c) = node.translation, self.in_parent(motion.shift)
            return x + a, y + b, z + c
        place, height = motion.of(self.of_node(node.center))
        normal = [row[2] for row in self._to_parent]
        node.rotation = quaternions.product(quaternions.axis_angle(normal, cmath.phase(factor)), node.rotation)
        node.scale = [part * abs(factor) for part in node.scale]
        return subtract(transform_point(self._to_parent, (place.real, place.imag, height)), node.center)


def _plane_point(point: Vec3) -> PlanePoint:
    return complex(point[0], point[1]), point[2]
