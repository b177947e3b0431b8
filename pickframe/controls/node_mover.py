"""Moving a manipulator's node within its limits."""

from __future__ import annotations

import cmath
import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from pickframe.constants import EDGE_MARGIN
from pickframe.scene import Hit, Node
from pickframe.scene.core.ancestry import lineage
from pickframe.scene.core.frames import depends_on_view
from pickframe.scene.systems.billboards import facing_of
from pickframe.scene.systems.pins import placing_chain
from pickframe.scene.viewports import Viewport
from pickframe_common.types import Vec3

from .drag_plane import DragPlane, Motion
from .grid import grid_points, within
from .manipulator_limits import DefaultLimits, Guards, LeastSize

if TYPE_CHECKING:
    from .manipulator import Manipulator

_LEAST_SCALE, _MOST_SCALE = 1e-9, 1e9  # for a node whose size is not known
_ROUNDING = 1e-9  # radians
_ACROSS = 1e-6  # an axis with less than this part along the drag plane is the plane's normal


class NodeMover:
    """Moves one node as it is seen in one view, for one drag and its fling, or for one turn of the wheel."""

    def __init__(self, manipulator: Manipulator, node: Node, view: Viewport, least: LeastSize) -> None:
        self.manipulator, self.node, self.view, self._least = manipulator, node, view, least
        self.normal: Vec3 | None = None
        """The normal of the surface that the node stands on. It gives the plane, unless the manipulator has one."""
        self._snapped: tuple[Vec3, Vec3] | None = None  # the translation on the grid, and where the drag had it
        self._plane: DragPlane | None = None
        self._setting: object = None
        self._limits: DefaultLimits | None = None

    @property
    def may_turn(self) -> bool:
        """A billboard or a pin keeps its own axes, and so does a node in a plot."""
        is_in_plot = self._plane is not None and self._plane.has_unequal_axes
        return self.manipulator.rotate and not (depends_on_view(self.node) or is_in_plot)

    def plane(self) -> DragPlane | None:
        """The drag plane now. None if the node has no size or carries the camera, and so cannot follow a finger."""
        node, view, normal = self.node, self.view, self.manipulator.plane or self.normal
        nodes = placing_chain(node)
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
        self._limits = self._limits or DefaultLimits(self.node, self.view, self._least)
        if hit is None:
            return None
        point = plane.in_node(plane.of_world(hit.point))
        if self.node in lineage(hit.node):
            self._limits.touched = [*self._limits.touched[-9:], point]
        return point

    def allowed(self, size: float) -> float:
        """As much of a change in size as `min_scale` and `max_scale` allow. A node outside them does not jump."""
        manipulator, now = self.manipulator, max(map(abs, self.node.scale))
        least, most = manipulator.min_scale or _LEAST_SCALE, manipulator.max_scale or _MOST_SCALE
        return min(max(size, min(least / now, 1)), max(most / now, 1))

    def whole_steps(self, angle: float) -> float:
        """The nearest turn that `snap_angle` allows."""
        step = self.manipulator.snap_angle
        return angle if step is None else angle - math.remainder(angle, step)

    def move(self, plane: DragPlane, motion: Motion, may_shift: bool) -> None:
        """Make as much of a motion as the limits allow. Without `may_shift`, its pivot stays put."""
        manipulator, node, bounds = self.manipulator, self.node, self.manipulator.bounds
        if node.scale != self._least.scale:
            self._least.pixels = None
        if self._limits:
            guards = Guards(manipulator.min_scale is None, manipulator.max_scale is None, bounds is None)
            rules, wanted = (guards, may_shift, not (manipulator.plane or self.normal)), motion
            motion = self._limits.limit(plane, wanted, *rules)
            if manipulator.snap_angle and abs(cmath.phase(motion.factor / wanted.factor)) > _ROUNDING:
                motion = self._limits.limit(plane, wanted._replace(factor=abs(wanted.factor)), *rules)  # no part steps
        translation = within(bounds, plane.apply(motion), node.translation)
        node.translation, self._least.scale = translation, node.scale

    @contextmanager
    def snapping(self) -> Iterator[None]:
        """Within this the node is where the drag alone would have it, so that no rounding adds up to a drift.

        Afterwards it is on the grid, unless it has not been moved at all.
        """
        node, steps = self.node, self.manipulator.snap
        if steps is None:
            yield
            return
        shown = node.translation
        start = node.translation = self._snapped[1] if self._snapped and self._snapped[0] == shown else shown
        try:
            yield
        finally:
            free = node.translation
            has_moved = math.dist(free, start) > 1e-9 * max(steps)
            node.translation = self._on_grid(steps) if has_moved else shown
            self._snapped = node.translation, free

    def _on_grid(self, steps: Vec3) -> Vec3:
        """The nearest grid point at which the node can be grabbed again. It keeps its place across the plane."""
        node, bounds = self.node, self.manipulator.bounds
        free: Vec3 = node.translation
        if (plane := self.plane()) is None:
            return free
        axes = (1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0)
        across = [number for number, axis in enumerate(axes) if abs(plane.along(axis)) < _ACROSS]
        points = grid_points(free, steps, bounds, across)
        if self._limits and bounds is None:
            allowed = max(self._limits.excess(plane), 0) + EDGE_MARGIN / 2
            for point in points:
                node.translation = point
                plane.refresh()
                if self._limits.excess(plane) <= allowed:
                    return point
        return points[0]
