"""Positions on the screen as points of a plane that is fixed to a node."""

import math

import numpy as np

from pickframe.scene import Hit, Node
from pickframe.scene.view import View
from pickframe_common.types import Vec2

_EDGE_ON = 1e-6  # the sine of the angle below which a ray runs along the plane


class Sheet:
    """The plane z = `height` of a node's frame, as a view shows it now."""

    def __init__(self, node: Node, view: View, height: float) -> None:
        self._view, self._height, self._to_world = view, height, node.world_matrix
        self._to_local = np.linalg.inv(self._to_world) if np.linalg.det(self._to_world) else None

    @staticmethod
    def is_flat(node: Node) -> bool:
        """Whether it is scaled to nothing, so that no point can be mapped into its frame."""
        return not np.linalg.det(node.world_matrix)

    @staticmethod
    def height_of(hit: Hit | None, node: Node) -> float:
        """The z of a hit in a node's frame, or 0 if it has none."""
        return 0.0 if hit is None or Sheet.is_flat(node) else float(node.world_to_local(hit.point)[2])

    def point_under(self, position: Vec2) -> Vec2 | None:
        """The x and y that are seen at a position, or None beyond the horizon."""
        if self._to_local is None:
            return None
        (origin, direction), upward = self._view.ray(*position), self._to_local[2, :3]
        x, y, z, _ = (self._to_local @ (*origin, 1)).tolist()
        dx, dy, dz = (self._to_local[:3, :3] @ direction).tolist()
        if abs(dz) < _EDGE_ON * math.hypot(*upward) or (distance := (self._height - z) / dz) < 0:
            return None
        return x + distance * dx, y + distance * dy

    def pixels_per_unit(self, position: Vec2) -> Vec2:
        """How long the x and y axes look at a position; 0 where the plane is not seen."""
        x, y = position
        here, right, below = map(self.point_under, (position, (x + 1, y), (x, y + 1)))
        if here is None or right is None or below is None:
            return 0.0, 0.0
        (a, c), (b, d) = np.subtract((right, below), here).tolist()
        area = abs(a * d - b * c)
        return (math.hypot(c, d) / area, math.hypot(a, b) / area) if area else (0.0, 0.0)

    def main_axis(self, start: Vec2, end: Vec2) -> int | None:
        """The axis that accounts for more pixels of a move: 0 for x and 1 for y. None if neither does."""
        first, last = self.point_under(start), self.point_under(end)
        if first is None or last is None:
            return None
        across, down = np.abs(np.subtract(last, first)) * self.pixels_per_unit(start)
        return None if across == down else int(down > across)
