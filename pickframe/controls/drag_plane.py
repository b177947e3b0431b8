"""The plane that a manipulator works in, seen from its node's parent."""

import cmath
import math

import numpy as np

from pickframe.constants import PARALLEL
from pickframe.scene import Node
from pickframe.scene.cameras import eye_of
from pickframe.scene.facing import facing_of
from pickframe.scene.transform import local_matrices, world_matrix
from pickframe.scene.views import Viewport
from pickframe_common.types import Array, Vec2, Vec3
from pickframe_renderer import quaternions

PlanePoint = tuple[complex, float]
"""A place along the plane, and a height above it."""


class DragPlane:
    """The plane that a node is dragged along, with places on it as complex numbers.

    Working in the parent's frame keeps every change a plain move, turn and scale of the node's own fields,
    however the ancestors are stretched or mirrored.
    """

    def __init__(self, node: Node, view: Viewport, normal: Vec3 | None) -> None:
        """Raises LinAlgError if an ancestor is scaled to zero."""
        self._node = node
        self._view = view
        self._viewpoint = view.current_viewpoint()
        parent = world_matrix(node.parent, eye_of(view.camera)) if node.parent else np.eye(4)
        self._axes = quaternions.look_basis(parent[:3, :3].T @ (normal or self._viewpoint.axes[2]), (0, 1, 0))
        self._from_world = self._axes.T @ np.linalg.inv(parent)[:3]
        self._from_node = self._axes.T @ local_matrices([node])[0]
        if facing_of(node):
            self._from_node = self._from_world @ world_matrix(node, eye_of(view.camera))

    def of_world(self, point: Vec3) -> PlanePoint:
        return _plane_point(self._from_world, point)

    def of_node(self, point: Vec3 | Array) -> PlanePoint:
        return _plane_point(self._from_node, point)

    def in_node(self, spot: PlanePoint) -> Array:
        offset = (spot[0].real, spot[0].imag, spot[1]) - self._from_node[:, 3]
        return np.linalg.solve(self._from_node[:, :3], offset)

    def ray(self, position: Vec2) -> "PlaneRay":
        origin, along = self._viewpoint.ray(*self._view.to_pixels(*position))
        x, y, z = (self._from_world[:, :3] @ along).tolist()
        place, height = self.of_world(origin)
        behind = min(self._viewpoint.near, 0)  # an orthographic camera may see what is behind it
        return PlaneRay((place + behind * complex(x, y), height + behind * z), complex(x, y), z)

    def clockwise(self, position: Vec2) -> int:
        """The sign of an angle that looks clockwise from a position on the screen."""
        mirrored = bool(np.linalg.det(self._from_world[:, :3]) < 0)
        return 1 if mirrored == (self.ray(position).rise < 0) else -1

    def pixel(self, position: Vec2, height: float) -> float:
        """How long a logical pixel is along the plane, at that height; zero where the plane is out of sight."""
        here, beside = self.ray(position).at(height), self.ray((position[0] + 1, position[1])).at(height)
        return 0.0 if here is None or beside is None else abs(beside - here)

    def in_parent(self, shift: complex) -> Array:
        vector: Array = self._axes[:, :2] @ (shift.real, shift.imag)
        return vector

    def transform_about(self, pivot: PlanePoint, to: complex, factor: complex) -> Array:
        """Turn and scale the node by `factor`, and return the translation that then takes `pivot` to `to`."""
        node, size = self._node, abs(factor)
        place, height = self.of_node(node.center)
        moved, lifted = to + factor * (place - pivot[0]), pivot[1] + size * (height - pivot[1])
        if factor != 1:
            node.rotation = quaternions.product(
                quaternions.axis_angle(self._axes[:, 2], cmath.phase(factor)), node.rotation
            )
            node.scale = [part * size for part in node.scale]
        translation: Array = self._axes @ (moved.real, moved.imag, lifted) - node.center
        return translation


class PlaneRay:
    """A pointer's ray, in a drag plane's coordinates."""

    __slots__ = ("_across", "_origin", "rise")

    def __init__(self, origin: PlanePoint, across: complex, rise: float) -> None:
        self._origin, self._across, self.rise = origin, across, rise

    @property
    def slope(self) -> complex:
        """How far it goes along the plane for each unit of height. Only for a ray that `at` has found to cross."""
        return self._across / self.rise

    def at(self, height: float) -> complex | None:
        """Where the ray is at that height, or None if it never gets there."""
        if abs(self.rise) <= PARALLEL * math.hypot(abs(self._across), self.rise):
            return None
        distance = (height - self._origin[1]) / self.rise
        return self._origin[0] + distance * self._across if distance >= 0 else None


def _plane_point(transform: Array, point: Vec3 | Array) -> PlanePoint:
    x, y, z = (transform @ (*point, 1)).tolist()
    return complex(x, y), z
