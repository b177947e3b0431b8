"""The points in a lasso that other points cover, and that the picture therefore lacks."""

from collections.abc import Mapping

import numpy as np
import pygfx as gfx

from pickframe.picking.backend import DEPTH, OBJECT, Query, Tile
from pickframe.scene import Node
from pickframe_common.types import Array

from .elements import in_3d
from .last_frame import Part
from .nodes import ObjectNode


def covered_points(
    part: Part | None, nodes: Mapping[gfx.WorldObject, ObjectNode], query: Query, inside: Array, seen: Tile
) -> Tile:
    """The points inside the lasso whose centre lies at a pixel that shows any point.

    A surface could lie between the two, unseen. So a point counts only if no surface seen in the box is nearer.
    """
    shows_points = np.array([isinstance(getattr(node, "world_object", None), gfx.Points) for node in seen.nodes])
    objects, viewpoint, (left, top, right, bottom) = seen.pixels[..., OBJECT], query.view.viewpoint, query.boxes[0]
    on_point = shows_points.take(objects)
    nearest_surface = seen.pixels[(objects > 0) & ~on_point, DEPTH].max(initial=0)
    found: list[Node | None] = [None]
    parts = [np.zeros((0, 2), np.uint32)]
    for points in part.mirror.shown_points() if part and on_point.any() else ():
        if points not in nodes or (placed := _placed(points)) is None:
            continue
        indices, positions = placed
        x, y, depth = viewpoint.project(positions)
        kept = (
            (x >= left) & (x < right) & (y >= top) & (y < bottom) & (depth >= viewpoint.near) & (depth <= viewpoint.far)
        )
        at = y[kept].astype(np.intp) - top, x[kept].astype(np.intp) - left
        indices = indices[kept][inside[at] & on_point[at] & (viewpoint.depth_bits(depth[kept]) >= nearest_surface)]
        parts.append(np.column_stack((np.full(len(indices), len(found)), indices)))
        found.append(nodes[points])
    numbers, elements = np.concatenate(parts).T
    return Tile.of(found, numbers, 0, elements)


def _placed(points: gfx.Points) -> tuple[Array, Array] | None:
    """The indices and world positions of the points that are drawn, or None if only the GPU can tell."""
    material, geometry = points.material, points.geometry
    if material is None or geometry is None or not (material.pick_write and material.opacity):
        return None
    if geometry.positions.data is None or points.nonlinear_transform:
        return None
    start, count = geometry.positions.draw_range
    indices, world = np.arange(start, start + count), points.world.matrix
    positions = in_3d(geometry.positions.data[start : start + count]) @ world[:3, :3].T + world[:3, 3]
    drawn = np.ones(count, bool)
    if material.size_mode == "vertex":
        drawn &= geometry.sizes.data.ravel().take(indices, mode="clip") > 0
    if material.color_mode == "vertex" and geometry.colors.data.shape[-1] == 4:
        drawn &= geometry.colors.data[:, 3].take(indices, mode="clip") > 0
    if len(planes := np.array(material.clipping_planes).reshape(-1, 4)):
        is_cut = positions @ planes[:, :3].T < planes[:, 3]
        drawn &= ~(is_cut.any(axis=1) if material.clipping_mode.upper() == "ANY" else is_cut.all(axis=1))
    return indices[drawn], positions[drawn]
