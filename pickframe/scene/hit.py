"""The answer to a pick."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from pickframe_common.types import Vec2, Vec3
from pickframe_renderer.drawables.drawable import OnTriangle, Surface
from pickframe_renderer.vectors import interpolate

if TYPE_CHECKING:
    from .nodes.node import Node


@dataclass(frozen=True, slots=True)
class Hit:
    """A place on a node, as things stood when it was picked."""

    node: Node
    point: Vec3
    """In the world."""
    normal: Vec3
    """In the world, of unit length, on the side that was seen."""
    local_point: Vec3
    """In the node's frame."""
    uv: Vec2 | None
    """Origin top left, as in glTF. None for geometry without texture coordinates."""
    distance: float
    """From the ray's origin, in world units."""
    primitive: int
    """The triangle, point or segment, in the order they were given."""
    instance: int | None
    """The index within an `Instances`, `Points` or `Lines` node. None for a plain mesh."""
    joint: Node | None = None
    """On a skinned mesh, the joint with the most weight at the hit."""
    feature: Literal["vertex", "edge"] | None = field(default=None, kw_only=True)
    """What `App.snap` moved the hit to. None on a plain surface, and in the answer of any other query."""
    _on_triangle: OnTriangle | None = field(default=None, kw_only=True, repr=False, compare=False)

    @property
    def barycentric(self) -> Vec3 | None:
        """The weights of the triangle's three corners, in the order of the geometry's `indices`.

        None for points and lines, and for what a host or pygfx draws. Under a `Shader` that displaces, they are good to
        three decimal places.
        """
        if not self._on_triangle:
            return None
        a, b, c = self._on_triangle.weights
        return (a, c, b) if self._on_triangle.is_reflected else (a, b, c)

    @property
    def vertex(self) -> int | None:
        """The index in the geometry's `positions` of the triangle's nearest corner, or None as for `barycentric`.

        Nearness is measured in the world, in the mesh's pose, but before a `Shader` displaces it.
        """
        if not self._on_triangle:
            return None
        (_, u, v), vertices, corners, _ = self._on_triangle
        point = interpolate(list(corners), u, v)
        return vertices[min(range(3), key=lambda corner: math.dist(corners[corner], point))]


def hit_on(node: Node, surface: Surface) -> Hit:
    """The hit on a surface that the node's drawable gave, in its present pose."""
    return Hit(node, *surface[:-1], node._joint_at(surface), _on_triangle=surface.on_triangle)  # noqa: SLF001
