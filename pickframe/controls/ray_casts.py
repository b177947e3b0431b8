"""Ray casts for the surfaces that a control holds on to, and for those that are in a camera's way."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from pickframe.constants import NEAR_MISS
from pickframe.scene import Hit, Node
from pickframe.scene.core.ancestry import lineage
from pickframe.scene.core.frames import world_matrix
from pickframe.scene.core.tree_node import drawable_of
from pickframe.scene.hit import hit_on
from pickframe.scene.rays import cast_ray
from pickframe.scene.systems.placement import is_pinned
from pickframe.scene.viewports import Viewport
from pickframe_common.types import Vec2, Vec3

from .view_space import ViewSpace

_MOST_SKIPPED = 4  # surfaces that a ray may pass through in search of one that counts


class Anchor(NamedTuple):
    """A world point on a node, which is to stay under a pointer."""

    point: Vec3
    node: Node
    is_clear: bool = False
    """Whether the ID pass saw it exactly under the pointer, so that nothing lies between the two."""


def anchor_under(space: ViewSpace, position: Vec2, hit: Hit | None) -> Anchor | None:
    """The surface under a position, given a hit that may be a near miss, or from before the camera moved."""
    view, beside = space.view, None
    if hit is None:
        return None
    if view.tree.contains(hit.node) and not _moves_with_camera(view, hit.node):
        seen = space.position_of(*space.of_world(hit.point))
        miss = math.dist(seen, position) if seen else math.inf
        if miss <= 1:
            return Anchor(hit.point, hit.node, is_clear=view.tree.row_of(hit.node) not in view.tree.table.on_top)
        drawable = drawable_of(hit.node)
        radius = drawable.screen_size / 2 if drawable else 0.0
        if miss <= NEAR_MISS + radius:
            beside = Anchor(hit.point, hit.node)
            if radius:  # a ray cannot hit points or lines, and would find what is behind them
                return beside
    return cast_at(space, position) or beside


def cast_at(space: ViewSpace, position: Vec2) -> Anchor | None:
    """The surface that is seen at a position, by a ray cast."""
    near, far = space.viewpoint.near, space.viewpoint.far
    start, end = (space.in_world(space.offset_at(position, depth), depth) for depth in (near, far))
    hit = first_surface(space.view, start, tuple(np.subtract(end, start)))
    return Anchor(hit.point, hit.node) if hit and space.of_world(hit.point)[1] <= far else None


def first_surface(view: Viewport, start: Vec3, way: Vec3, counts: Callable[[Node], bool] | None = None) -> Hit | None:
    """The first drawn surface along a world ray, leaving out what the camera carries. Its `distance` means nothing."""
    world = world_matrix(view.scene)
    if not np.linalg.det(world) or not any(way):
        return None
    to_scene, heading = np.linalg.inv(world)[:3], np.divide(way, math.hypot(*way))
    origin = np.array(start)
    for _ in range(_MOST_SKIPPED + 1):
        ray = tuple(to_scene @ (*origin, 1)), tuple(to_scene[:, :3] @ heading)
        if (found := cast_ray(view.scene, *ray, view.camera.scope % 2**32, ignores_unseen=True)) is None:
            break
        hit = hit_on(*found)
        is_drawn = view.tree.table.drawn_scope[view.tree.row_of(hit.node)]
        if is_drawn and not _moves_with_camera(view, hit.node) and (counts is None or counts(hit.node)):
            return hit
        origin = hit.point + heading * 1e-7 * (hit.distance + np.abs(hit.point).max())
    return None


def _moves_with_camera(view: Viewport, node: Node) -> bool:
    return view.camera in lineage(node) or is_pinned(node)
