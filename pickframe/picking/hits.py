"""From one pixel of a tile to a Hit."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pickframe.scene import Hit, Node
from pickframe.scene.core.system import is_member
from pickframe.scene.hit import hit_on
from pickframe.scene.systems.markers import HitAreas
from pickframe.scene.systems.upright import shown_drawable
from pickframe.scene.viewports import Viewport
from pickframe_common import checks
from pickframe_common.types import Array, Vec2, Vec3
from pickframe_renderer.drawables.drawable import Surface
from pickframe_renderer.spatial.viewpoint import Viewpoint
from pickframe_renderer.vectors import Ray, transform_normal, transform_point

from .backend import NO_ELEMENT


def hit_at(
    view: Viewport,
    node: Node,
    pixel: Sequence[int],
    position: Vec2,
    column: int,
    line: int,
    earlier: tuple[Viewpoint, Array] | None = None,
) -> Hit:
    """The hit of a pointer at `position`, given the channels of the pixel that it found. The view is prepared.

    For a pixel of an `earlier` frame, give the camera and the node's world matrix as they were.
    """
    _, element, depth, triangle, *drawn = pixel
    instance, centre = None if element == NO_ELEMENT else element, (column + 0.5, line + 0.5)
    table, row = view.tree.table, view.tree.row_of(node)
    viewpoint, world = earlier or (view.viewpoint, table.world[row])
    ray, pixel_ray = viewpoint.ray(*position), viewpoint.ray(*centre)
    if triangle and (drawable := shown_drawable(node)):
        if any(drawn):
            rest = drawable.surface(world.tolist(), instance or 0, triangle - 1, pixel_ray, pixel_ray, False)
            point = viewpoint.point_at(*centre, _as_float(drawn[2]))
            return hit_on(
                node, _displaced(Surface.facing(pixel_ray, world, point, triangle - 1, instance), rest, drawn)
            )
        same_pixel = not earlier and (int(position[0]), int(position[1])) == (column, line)
        if surface := drawable.surface(world.tolist(), instance or 0, triangle - 1, ray, pixel_ray, same_pixel):
            if not earlier and table.clip_planes and table.are_clipped(np.array([row]), np.array([surface.point]))[0]:
                # The pointer's own ray is clipped away, though the pixel that it hit is not.
                point = _kept(viewpoint.unproject(*centre, _as_float(depth)), table.clip_planes[table.clipper[row]])
                seen = drawable.surface(world.tolist(), instance or 0, triangle - 1, pixel_ray, pixel_ray, False)
                surface = moved_to(point, seen or surface, ray, world)
            return hit_on(node, surface)
    point = viewpoint.unproject(*centre, _as_float(depth))
    hit = hit_on(node, Surface.facing(pixel_ray, world, point, max(triangle - 1, 0), instance))
    return node._complete_hit(hit, drawn)  # noqa: SLF001


def carried(hit: Hit, then: Array, now: Array) -> Hit | None:
    """A hit, moved with its node from one (3, 4) world matrix to another. None if it is now a gap, or has no size."""
    if not (all(map(math.isfinite, hit.point)) and any(hit.normal)):
        return None
    normal = transform_normal(now.tolist(), tuple((hit.normal @ then[:, :3]).tolist()))
    length = math.hypot(*normal) * (-1 if np.linalg.det(now[:, :3]) < 0 else 1)
    normal = (normal[0] / length, normal[1] / length, normal[2] / length) if length else hit.normal
    return replace(hit, point=transform_point(now.tolist(), hit.local_point), normal=normal)


def is_hit_area(node: Node) -> bool:
    """Whether a hit on this node gives way to a hit on any of its descendants."""
    return is_member(node, HitAreas)


def moved_to(point: Vec3, surface: Surface, ray: Ray, world: Array) -> Surface:
    """The surface, with its place set to a world point."""
    placed = Surface.facing(ray, world, point, 0, None)
    return surface._replace(point=point, local_point=placed.local_point, distance=placed.distance)


def _displaced(placed: Surface, rest: Surface | None, drawn: list[int]) -> Surface:
    """Complete a surface from the second target of id_pass.wgsl, and from the same triangle as it lies undisplaced."""
    uv = _as_float(drawn[0] & ~255), _as_float(drawn[1] & ~255)
    u, v = _unpacked_pair(drawn[0] & 255 | (drawn[1] & 255) << 8 | (drawn[3] & 255) << 16)
    return placed._replace(
        normal=_unpacked_normal(drawn[3] >> 8),
        uv=None if rest and rest.uv is None and not any(uv) else uv,
        on_triangle=rest and rest.on_triangle and rest.on_triangle._replace(weights=(1 - u - v, u, v)),
    )


def _as_float(bits: int) -> float:
    return float(np.uint32(bits).view(np.float32))


def _kept(point: Vec3, planes: Array) -> Vec3:
    """The point, projected onto each clipping plane that would cut it off."""
    for plane in planes:
        point = tuple((point - plane[:3] * min(plane @ (*point, 1), 0)).tolist())
    return point


def _unpacked_pair(bits: int) -> Vec2:
    """The inverse of `pack_pair` in id_pass.wgsl."""
    return (bits & 0xFFF) / 4094, (bits >> 12) / 4094


def _unpacked_normal(bits: int) -> Vec3:
    """A unit vector from its octahedral form."""
    x, y = (2 * each - 1 for each in _unpacked_pair(bits))
    if (z := 1 - abs(x) - abs(y)) < 0:
        x, y = math.copysign(1 - abs(y), x), math.copysign(1 - abs(x), y)
    return checks.direction("normal", (x, y, z))
