"""A node's bounding box, and how it looks from a camera after a motion."""

import math
from typing import NamedTuple

import numpy as np

from pickframe.scene import Mesh, Node
from pickframe.scene.systems.placement import pinned_rows
from pickframe.scene.systems.upright import shown_drawable
from pickframe.scene.viewports import Viewport
from pickframe_common.types import Vec3
from pickframe_renderer.spatial import aabb
from pickframe_renderer.vectors import cross, dot, subtract

from .drag_plane import DragPlane, Motion


class NodeBox(NamedTuple):
    """A box in a node's frame round all that can be hit there and below."""

    centre: Vec3
    half: Vec3
    """Half of each side."""
    has_one_face: bool
    """Whether the node is a single flat mesh, which cannot be seen or hit from behind."""
    is_stroked: bool
    """Whether it has points or lines, which keep their width in pixels however thin the box is."""


def box_of(node: Node, view: Viewport) -> NodeBox | None:
    """A node's box, or None if it has no known size. This visits every node below, so a gesture asks once."""
    drawable = shown_drawable(node)
    if node.children:
        view.prepare()
        table = view.tree.table
        rows = np.array([view.tree.row_of(each) for each in node.walk()])
        rows = rows[table.picked_scope.take(rows) != 0]
        if len(pinned := pinned_rows(view.tree)) and len(solid := rows[~np.isin(rows, pinned)]):
            rows = solid  # a tag or a gizmo is no part of its size
        metadata = table.drawables.metadata.take(table.drawable.take(rows))
        to_node, worlds = np.linalg.pinv(table.world[view.tree.row_of(node), :, :3]), table.world.take(rows, 0)
        offsets = (worlds[:, :, 3] - view.world_matrix(node)[:3, 3]) @ to_node.T
        bounds = aabb.enclosing(aabb.transformed(to_node @ worlds[:, :, :3], offsets, metadata["bounds"]))
        is_single, is_stroked = len(rows) == 1, bool(metadata["screen_size"].any())
    elif drawable and drawable.bounds is not None:
        bounds, is_single, is_stroked = drawable.bounds, True, drawable.screen_size > 0
    else:
        return None
    left, bottom, back, right, top, front = bounds.tolist()
    half = (right - left) / 2, (top - bottom) / 2, (front - back) / 2
    if not 0 < math.hypot(*half) < math.inf:
        return None
    is_flat = min(half) <= 1e-9 * max(half)
    has_one_face = is_flat and is_single and isinstance(node, Mesh) and not node.material.double_sided
    return NodeBox((left + half[0], bottom + half[1], back + half[2]), half, has_one_face, is_stroked)


class SeenBox:
    """A node's box after a motion, as right, up and depth from the camera. Lengths are those of view space."""

    def __init__(self, box: NodeBox, plane: DragPlane, motion: Motion) -> None:
        self._box, self._viewpoint = box, plane.space.viewpoint
        (x, y, z), unit = box.centre, max(box.half)
        points = (x, y, z), (x + unit, y, z), (x, y + unit, z), (x, y, z + unit)
        self.centre, *ends = (plane.in_view(motion.of(plane.of_node(point))) for point in points)
        # The axes are all as long as the longest in the node's frame, so that a flat box has a third one too.
        self._axes = a, b, c = [subtract(end, self.centre) for end in ends]
        self._normals = cross(b, c), cross(c, a), cross(a, b)
        self._shares = [half / unit for half in box.half]
        self.diameter = 2 * math.hypot(
            *(math.hypot(*axis) * s for axis, s in zip(self._axes, self._shares, strict=True))
        )

    def facing(self, towards: Vec3) -> float:
        """For a flat box, a number whose sign says which side is seen along a unit direction."""
        return dot(self._normals[self._shares.index(min(self._shares))], towards)

    def width(self, towards: Vec3) -> float:
        """The area of its silhouette along a unit direction, over its diameter."""
        u, v, w = self._shares
        areas = (abs(dot(n, towards)) * share for n, share in zip(self._normals, (v * w, w * u, u * v), strict=True))
        return 4 * sum(areas) / self.diameter if self.diameter else 0.0

    def holds(self, point: Vec3) -> bool:
        """Whether a point is within its bounding sphere."""
        return math.dist(point, self.centre) <= self.diameter / 2

    def clearance(self) -> float:
        """How far it is from being cut open by the camera. Negative once it is."""
        near, pairs = self._viewpoint.near, zip(self._normals, self._shares, strict=True)
        if not self._viewpoint.perspective:
            reach = sum(abs(axis[2]) * share for axis, share in zip(self._axes, self._shares, strict=True))
            if min(self._shares) > 1e-9:
                return self.centre[2] - reach - near - 1e-3 * self.diameter
            # A flat thing has no inside to show, so a large one may be cut while half a view's depth of it is left.
            return max(self.centre[2] - reach, self.centre[2] + reach - self._viewpoint.half_height) - near
        volume = abs(dot(self._axes[0], self._normals[0]))
        return max((abs(dot(n, self.centre)) - volume * s) / (math.hypot(*n) or math.inf) for n, s in pairs) - 2 * near
