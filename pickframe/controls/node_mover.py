"""Moving a manipulator's node within its limits."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pickframe.scene import Hit, Node
from pickframe.scene.facing import facing_of
from pickframe.scene.transform import lineage
from pickframe.scene.views import Viewport
from pickframe_common.types import Vec3

from .drag_plane import DragPlane, Motion
from .reach import Guards, LeastSize, Reach

if TYPE_CHECKING:
    from .manipulator import Manipulator

_LEAST_SCALE, _MOST_SCALE = 1e-9, 1e9  # for a node whose size is not known


class NodeMover:
    """Moves one node as it is seen in one view, for one drag and its fling, or for one turn of the wheel."""

    def __init__(self, manipulator: Manipulator, node: Node, view: Viewport, least: LeastSize) -> None:
        self.manipulator, self.node, self._view, self._least = manipulator, node, view, least
        self._plane: DragPlane | None = None
        self._setting: object = None
        self._reach: Reach | None = None

    @property
    def may_turn(self) -> bool:
        return self.manipulator.rotate and not facing_of(self.node)  # a billboard would turn itself back

    def plane(self) -> DragPlane | None:
        """As things stand. None if the node has no size, or carries the camera, and so could never follow a finger."""
        node, view, normal = self.node, self._view, self.manipulator.plane
        nodes = lineage(node)
        if any(0 in each.scale for each in nodes) or node in lineage(view.camera):
            return None
        poses = [
            (n, facing_of(n), n.translation, n.rotation, n.scale, n.center, n.scale_orientation) for n in nodes[1:]
        ]
        setting = view.current_viewpoint(), view.box, normal, poses
        if self._plane is None or setting != self._setting:
            self._plane, self._setting = DragPlane(node, view, normal), setting
        else:
            self._plane.refresh()
        return self._plane

    def touch(self, plane: DragPlane, hit: Hit | None) -> Vec3 | None:
        """Note a point that has been seen on the node, and give it in the node's frame."""
        self._reach = self._reach or Reach(self.node, self._view, self._least)
        if hit is None:
            return None
        point = plane.in_node(plane.of_world(hit.point))
        if self.node in lineage(hit.node):
            self._reach.touched = [*self._reach.touched[-9:], point]
        return point

    def allowed(self, size: float) -> float:
        """As much of a change in size as `min_scale` and `max_scale` allow. A node outside them does not jump."""
        manipulator, now = self.manipulator, max(map(abs, self.node.scale))
        least, most = manipulator.min_scale or _LEAST_SCALE, manipulator.max_scale or _MOST_SCALE
        return min(max(size, min(least / now, 1)), max(most / now, 1))

    def move(self, plane: DragPlane, motion: Motion, may_shift: bool) -> None:
        """Make as much of a motion as the limits allow. Without `may_shift`, its pivot stays put."""
        manipulator, node, bounds = self.manipulator, self.node, self.manipulator.bounds
        if node.scale != self._least.scale:
            self._least.pixels = None
        if self._reach:
            guards = Guards(manipulator.min_scale is None, manipulator.max_scale is None, bounds is None)
            motion = self._reach.limit(plane, motion, guards, may_shift, manipulator.plane is None)
        translation = plane.apply(motion)
        if bounds is not None:
            parts = zip(translation, node.translation, *bounds, strict=True)
            x, y, z = (min(max(new, min(low, now)), max(high, now)) for new, now, low, high in parts)
            translation = x, y, z
        node.translation, self._least.scale = translation, node.scale
