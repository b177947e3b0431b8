"""Dragging a manipulator's node over the surfaces that are drawn beneath it."""

import cmath
import math
from collections.abc import Callable

import numpy as np

from pickframe.constants import EDGE_MARGIN
from pickframe.gestures.contest import GestureContext
from pickframe.gestures.gesture import Gesture
from pickframe.gestures.recognizer import contest_of
from pickframe.picking.pick_point import PickPoint
from pickframe.scene import Hit, Lines, Node, Points
from pickframe.scene.core.ancestry import descent_test, lineage
from pickframe.scene.systems.pins import translation_frame
from pickframe.scene.systems.placement import is_pinned
from pickframe_common.types import Array, Vec2

from .changes import ChangeTracker
from .drag_plane import Motion
from .grid import grid_points, within
from .manipulator_drag import ManipulatorDrag
from .manipulator_limits import clamped, visible_corners
from .node_box import box_of
from .node_mover import NodeMover
from .view_space import ViewSpace

_RESTING = 0.5  # of a node's radius: a surface this near to it is one that it rests on
_LIFT = 0.01  # of its radius: the height of a flat node, which would otherwise flicker through the surface
_SETTLING = 80.0  # logical pixels of dragging, over which a node that was off its surface comes down onto it
_EDGE_SAMPLES = 16  # along a move that has left the surfaces, in search of their edge
_SEATINGS = 4  # picks in search of the surface's height at a grid point
_STEEP = 0.2  # the least part of a surface's normal along an axis that can serve as its height


class SurfaceDrag(ManipulatorDrag):
    """The gesture's centre slides the node, and two fingers turn and scale it where it stands.

    Over nothing it moves in the manipulator's plane. A mouse with keys turns and scales it as in any other drag.
    """

    def __init__(self, gesture: Gesture, mover: NodeMover, changes: ChangeTracker) -> None:
        super().__init__(gesture, mover, changes)
        self._footing = _Footing(mover, contest_of(gesture.latest).context)
        self._position: Vec2 = (0.0, 0.0)
        self._scale, self._rotation = 1.0, 0.0
        self._left_at: object = None  # the node's pose after the last move; if it differs, take hold again

    def anchor(self) -> None:
        gesture = self.gesture
        self._scale, self._rotation = gesture.scale, gesture.rotation
        # A finger that joins or leaves does not move the gesture's centre, so the old grip holds.
        if self._mover.plane() and self._left_at != self._pose():
            self._position = self._limited(gesture.center)
            self._footing.grab(self._position)
            self._left_at = self._pose()
        super().anchor()

    def _move_node(self) -> None:
        mover, gesture = self._mover, self.gesture
        if self._keys() or not mover.manipulator.translate:
            super()._move_node()
            self._left_at = None
            return
        if (plane := mover.plane()) is None:
            return
        size = mover.allowed(gesture.scale / self._scale) if mover.manipulator.scale else 1.0
        turn = mover.whole_steps(gesture.rotation - self._rotation)
        angle = turn * plane.clockwise(gesture.center) if mover.may_turn else 0.0
        self._scale, self._rotation = gesture.scale, self._rotation + turn
        if (factor := cmath.rect(size, angle)) != 1:
            mover.move(plane, Motion(plane.of_node(mover.node.center), 0j, factor), may_shift=False)
        self._move_to(self._limited(gesture.center))

    def _glide(self, velocity: Vec2) -> Callable[[float], bool]:
        mover = self._mover

        def step(seconds: float) -> bool:
            if not (mover.view.tree.contains(mover.node) and mover.plane()):
                return False
            x, y = self._position
            self._move_to(self._limited((x + velocity[0] * seconds, y + velocity[1] * seconds)))
            return True

        return step

    def _move_to(self, position: Vec2) -> None:
        mover, (before, self._position) = self._mover, (self._position, position)
        if not self._footing.slide(position):
            with mover.snapping():
                if plane := mover.plane():
                    centre = plane.of_node(mover.node.center)
                    start, end = (plane.under(each, centre[1]) for each in (before, position))
                    if start is not None and end is not None:
                        mover.move(plane, Motion(centre, end - start), may_shift=True)
        self._left_at = self._pose()

    def _limited(self, position: Vec2) -> Vec2:
        """The touched point stays where it can be grabbed again."""
        return clamped(position, *visible_corners(self._mover.view, EDGE_MARGIN))

    def _pose(self) -> object:
        node = self._mover.node
        return node.parent, node.translation, node.rotation, node.scale


class _Footing:
    """Stands a node on what a pick finds at its *foot*, a point that keeps a fixed offset from the pointer.

    The node's `center` stays at one height above the foot, along the surface's normal. Points are the world's.
    """

    def __init__(self, mover: NodeMover, context: GestureContext) -> None:
        self._mover, self._context, self._node, self._view = mover, context, mover.node, mover.view
        self._box = box_of(self._node, self._view)
        if is_pinned(self._node):  # it has no size in the world, so it stands on its centre
            self._box = None
        self._start = self._offset = 0j
        self._foot: complex | None = None  # where on the screen it last stood
        self._stands = False  # whether it has been on a surface within its bounds
        self._height: float | None = None  # for each unit of the node's size
        # How far the node was off its surface at the grab, along the line of sight and across it, and the share left.
        self._gap_along, self._gap_across, self._unsettled = 0.0, np.zeros(3), 0.0

    def grab(self, position: Vec2) -> None:
        """Find what the node stands on, so that a `slide` to this same position would leave it where it is."""
        centre = self._centre()
        # Seen at a slant, the surface behind a node's middle may be far from the one under it. So try its sides too.
        points = [centre, *self._sides()]
        hits = self._pick([self._seen(point) for point in points])
        found = [(math.dist(point, hit.point), hit) for point, hit in zip(points, hits, strict=True) if hit]
        foot, self._foot, self._unsettled = centre, None, 0.0
        if found:
            distance, hit = min(found, key=lambda pair: pair[0])
            normal = np.array(hit.normal)
            rests = self._box is None or distance <= _RESTING * self._radius()
            height = float((centre - hit.point) @ normal) if rests else self._standing_height(normal)
            foot, self._height, self._stands = centre - height * normal, height / self._size(), rests
        self._start = complex(*position)
        self._offset = (self._start if (seen := self._seen(foot)) is None else seen) - self._start
        aim = self._aim(position)
        if found and (under := self._pick([aim])[0]):
            gap, sight = centre - self._above(under), self._sight(under)
            self._gap_along = float(gap @ sight)
            self._gap_across = gap - self._gap_along * sight
            self._foot, self._unsettled, self._mover.normal = aim, 1.0, under.normal
        elif found and self._stands:
            self._foot = aim

    def slide(self, position: Vec2) -> bool:
        """Follow a pointer. Returns False, having moved nothing, if the node is over nothing and free to leave."""
        aim, is_bound = self._aim(position), self._is_bound()
        self._unsettled = min(self._unsettled, max(1 - abs(complex(*position) - self._start) / _SETTLING, 0))
        hit = self._pick([aim])[0]
        if hit is None and not is_bound:
            self._mover.normal, self._unsettled = None, 0.0
            return False
        if hit is None and self._foot is not None:  # go as far as the edge, however quick the move was
            way = [aim + (self._foot - aim) * (n + 1) / _EDGE_SAMPLES for n in range(_EDGE_SAMPLES - 1)]
            aim, hit = next(((at, each) for at, each in zip(way, self._pick([*way]), strict=True) if each), (aim, None))
        if hit and (translation := self._translation_on(hit)) is not None:
            self._foot, self._mover.normal = aim, hit.normal
            self._node.translation = translation
        return True

    def _is_bound(self) -> bool:
        """Whether it must stay on its surfaces: they are named nodes, and it has stood on one."""
        return self._foot is not None and self._mover.manipulator.surfaces is not True

    def _translation_on(self, hit: Hit) -> Array | None:
        """Where the node stands at a hit, given the grid and the bounds. None if that is off its surfaces."""
        manipulator, parent = self._mover.manipulator, self._parent()
        steps = manipulator.snap or (0.0, 0.0, 0.0)
        centre = self._above(hit)
        if self._unsettled and not manipulator.snap:
            centre = centre + (self._gap_across + self._gap_along * self._sight(hit)) * self._unsettled
        wanted = self._in_parent(centre)
        # The surface decides the height. That is the axis nearest to its normal, or else one that has no grid.
        tilts = np.abs(hit.normal @ parent[:3, :3]) / np.linalg.norm(parent[:3, :3], axis=0)
        up = max(range(3), key=lambda axis: (tilts[axis] > _STEEP and not steps[axis], tilts[axis]))
        limited = within(manipulator.bounds, tuple(wanted.tolist()), self._node.translation)
        for point in grid_points(limited, steps, manipulator.bounds, [up]):
            seated = wanted if np.array_equal(wanted, point) else self._seated(np.array(point), up, hit)
            if seated is None:
                continue
            bounded = np.array(within(manipulator.bounds, tuple(seated.tolist()), self._node.translation))
            is_on_surface = np.allclose(bounded, seated, rtol=1e-6, atol=1e-6)
            if is_on_surface or not self._stands:  # bounds that leave it no surface must not hold it still
                self._stands = is_on_surface
                return bounded
        return None

    def _seated(self, translation: Array, up: int, hit: Hit) -> Array | None:
        """Move along an axis to the surface, by Newton's method: each pick gives the next tangent plane."""
        parent = self._parent()
        first: Array | None = None
        way = parent[:3, up]
        for _ in range(_SEATINGS):
            normal = np.array(hit.normal)
            if first is not None and abs(way @ normal) < _STEEP * np.linalg.norm(way):
                break
            centre, above = parent[:3] @ (*(translation + self._node.center), 1), self._above(hit)
            rise = float((above - centre) @ normal / (way @ normal))
            translation = translation.copy()
            translation[up] += rise
            foot = centre + rise * way - (above - hit.point)
            space = ViewSpace(self._view)
            pixel = space.pixel(space.of_world(hit.point)[1])
            if first is not None and math.dist(foot, hit.point) <= 2 * pixel / max(abs(normal @ self._sight(hit)), 0.1):
                return translation
            first = translation if first is None else first
            if (seen := self._seen(foot)) is None or self._kept_in_view(seen, margin=0) != seen:
                return None
            # A grid point on the very edge of a surface counts, so look at the pixels round it too.
            near = self._pick([seen + step for step in (0, 1 + 1j, 1 - 1j, -1 + 1j, -1 - 1j)])
            if (found := next(filter(None, near), None)) is None:
                return first if self._mover.manipulator.surfaces is True else None
            hit = found
        return first  # something hides the grid point, so the first plane is the best guess

    def _sight(self, hit: Hit) -> Array:
        """The unit direction in which a hit is seen."""
        return np.array(self._view.ray(*(self._view.project(hit.point) or (0, 0)))[1])

    def _pick(self, places: list[complex | None]) -> list[Hit | None]:
        """The surfaces at some places on the screen, in one pass. Those that are walls to `plane` do not count."""
        node, surfaces = self._node, self._mover.manipulator.surfaces
        # Two nodes that stood on each other would climb towards the camera.
        moving = {carry.moved.node for carry in self._context.drops.carries.values() if carry.moved.instance is None}
        is_named = descent_test(surfaces if isinstance(surfaces, tuple) else ())
        others = [each for each in moving.difference(lineage(node)) if not is_named(each)]
        is_left_out = descent_test([node, *others, *(() if is_named(self._view.camera) else [self._view.camera])])

        def accept(each: Node, _: int | None) -> bool:
            if is_left_out(each):
                return False
            if surfaces is True:  # what has a size only in pixels, such as a gizmo, is nothing to stand on
                return not (isinstance(each, Points | Lines) or is_pinned(each))
            return is_named(each)

        points = [None if at is None else PickPoint(at.real, at.imag, 0.0, accept, self._view) for at in places]
        answers = iter(self._context.pick([point for point in points if point]))
        hits, plane = [next(answers)[0] if point else None for point in points], self._mover.manipulator.plane
        return [hit if hit and (plane is None or abs(np.dot(hit.normal, plane)) > _STEEP) else None for hit in hits]

    def _aim(self, position: Vec2) -> complex:
        """Where the foot is on the screen, for a pointer's position. It stays in the view, where it can be picked."""
        return self._kept_in_view(complex(*position) + self._offset, margin=1)

    def _kept_in_view(self, place: complex, margin: float) -> complex:
        return complex(*clamped((place.real, place.imag), *visible_corners(self._view, margin)))

    def _seen(self, point: Array) -> complex | None:
        position = self._view.project(point)
        return None if position is None else complex(*position)

    def _above(self, hit: Hit) -> Array:
        """Where the node's centre is when it stands at a hit."""
        normal = np.array(hit.normal)
        if self._height is None:
            self._height = self._standing_height(normal) / self._size()
        point: Array = hit.point + normal * self._height * self._size()
        return point

    def _standing_height(self, normal: Array) -> float:
        """The height at which the node just touches a surface, taking it for the ellipsoid within its box."""
        if self._box is None:
            return 0.0
        world = self._world()
        thickness = float(np.linalg.norm(normal @ world[:3, :3] * self._box.half))
        middle = world[:3] @ (*self._box.centre, 1)
        return float((self._centre() - middle) @ normal) + max(thickness, _LIFT * self._radius())

    def _sides(self) -> list[Array]:
        """The middle of each face of the node's box."""
        if self._box is None:
            return []
        world, arms = self._world(), np.diag(self._box.half)
        return [world[:3] @ (*point, 1) for point in self._box.centre + np.vstack((arms, -arms))]

    def _radius(self) -> float:
        return float(np.linalg.norm(self._world()[:3, :3] * self._box.half)) if self._box else 0.0

    def _size(self) -> float:
        """Its largest scale in the world, which a move to another parent with `keep_world` does not change."""
        world = self._parent() @ self._node.matrix
        return float(np.linalg.norm(world[:3, :3], ord=2))

    def _centre(self) -> Array:
        centre: Array = self._parent()[:3] @ (*np.add(self._node.translation, self._node.center), 1)
        return centre

    def _in_parent(self, centre: Array) -> Array:
        """The translation that puts the node's centre at a point."""
        parent = self._parent()
        translation: Array = np.linalg.solve(parent[:3, :3], centre - parent[:3, 3]) - self._node.center
        return translation

    def _world(self) -> Array:
        return self._view.world_matrix(self._node)

    def _parent(self) -> Array:
        return translation_frame(self._node, self._view.eye())
