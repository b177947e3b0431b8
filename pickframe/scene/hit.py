"""The answer to a pick."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from pickframe_common.types import Vec2, Vec3
from pickframe_renderer.drawables.drawable import Surface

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


def hit_on(node: Node, surface: Surface) -> Hit:
    """The hit on a surface that the node's drawable gave, in its present pose."""
    return Hit(node, *surface, node._joint_at(surface))  # noqa: SLF001
