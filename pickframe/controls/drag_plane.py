"""The plane that a manipulator works in, seen from its node's parent."""

import cmath
import math

import numpy as np

from pickframe.constants import PARALLEL
from pickframe.scene import Node
from pickframe.scene.transform import local_matrices
from pickframe.scene.view import View
from pickframe_common.types import Array, Vec2, Vec3
from pickframe_renderer import quaternions

Spot = tuple[complex, float]
"""A place along the plane, and a height above it."""


class Slate:
    """Working in the parent's frame keeps every change a plain move, turn and scale of the node's own fields,
    however the ancestors are stretched or mirrored.
    """

    def __init__(self, node: Node, view: View, normal: Vec3 | None) -> None:
        """Raises LinAlgError if an ancestor is scaled to zero."""
        self._node = node
        self._view = view
        self._viewpoint = view._look()
        parent = node._parent._world(view.camera._eye()) if node._parent else np.eye(4)
        self._axes = quaternions.frame(parent[:3, :3].T @ (normal or self._viewpoint.axes[2]), (0, 1, 0))
        self._from_world = self._axes.T @ np.linalg.inv(parent)[:3]
        self._from_node = self._axes.T @ local_matrices([node])[0]
        if node._mode:
            self._from_node = self._from_world @ node._world(view.camera._eye())

    def of_world(self, point: Vec3) -> Spot:
        return _spot(self._from_world, point)

    def of_node(self, point: Vec3 | Array) -> Spot:
        return _spot(self._from_node, point)

    def in_node(self, spot: Spot) -> Array:
        offset = (spot[0].real, spot[0].imag, spot[1]) - self._from_node[:, 3]
        return np.linalg.solve(self._from_node[:, :3], offset)

    def sight(self, position: Vec2) -> "Sight":
        origin, along = self._viewpoint.ray(*self._view._to_pixels(*position))
        x, y, z = (self._from_world[:, :3] @ along).tolist()
        place, height = self.of_world(origin)
        behind = min(self._viewpoint.near, 0)  # an orthographic camera may see what is behind it
        return Sight((place + behind * complex(x, y), height + behind * z), complex(x, y), z)

    def clockwise(self, position: Vec2) -> int:
        """The sign of an angle that looks clockwise from a position on the screen."""
        mirrored = bool(np.linalg.det(self._from_world[:, :3]) < 0)
        return 1 if mirrored == (self.sight(position).rise < 0) else -1

    def pixel(self, position: Vec2, height: float) -> float:
        """How long a logical pixel is along the plane, at that height; zero where the plane is out of sight."""
        here, beside = self.sight(position).at(height), self.sight((position[0] + 1, position[1])).at(height)
        return 0.0 if here is None or beside is None else abs(beside - here)

    def in_parent(self, shift: complex) -> Array:
        vector: Array = self._axes[:, :2] @ (shift.real, shift.imag)
        return vector

    def carry(self, pivot: Spot, to: complex, factor: complex) -> Array:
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


class Sight:
    """A pointer's ray over a slate."""

    __slots__ = ("_across", "_origin", "rise")

    def __init__(self, origin: Spot, across: complex, rise: float) -> None:
        self._origin, self._across, self.rise = origin, across, rise

    @property
    def lean(self) -> complex:
        """How far it goes along the plane for each unit of height. Only for a ray that `at` has found to cross."""
        return self._across / self.rise

    def at(self, height: float) -> complex | None:
        """Where the ray is at that height, or None if it never gets there."""
        if abs(self.rise) <= PARALLEL * math.hypot(abs(self._across), self.rise):
            return None
        distance = (height - self._origin[1]) / self.rise
        return self._origin[0] + distance * self._across if distance >= 0 else None


def _spot(transform: Array, point: Vec3 | Array) -> Spot:
    x, y, z = (transform @ (*point, 1)).tolist()
    return complex(x, y), z
