"""How the fingers of one drag, and the glide after it, become steps of a camera."""

import math
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, cast

from pickframe.constants import BACKDROP, LEAST_SPREAD, VELOCITY_TIME
from pickframe.events.paths import path_of
from pickframe.gestures.gesture import DragHandler, Gesture, spread_of
from pickframe.gestures.recognizer import Contact, contest_of
from pickframe.scene import Node
from pickframe.scene.events import EventType, PointerEvent
from pickframe.scene.viewports import Viewport
from pickframe_common.types import Vec2, Vec3

from .camera_move import CameraMove
from .ray_casts import Anchor, anchor_under, cast_at
from .view_space import ViewSpace

if TYPE_CHECKING:
    from .camera_controls import CameraControls

_INSTANT = 1e-6  # seconds over which a glide's velocity on the ground is measured

_Setting = tuple[object, str, object]  # an object, the name of a field, and its value

Turn = Callable[[CameraMove, complex, Vec3 | None], None]
"""Orbits by a shift in logical pixels, about a world point or else the target."""


class CameraDrag(DragHandler):
    """Each finger holds the depth of the surface under it. Every step starts from the camera as it is."""

    def __init__(
        self,
        gesture: Gesture,
        controls: "CameraControls",
        moving: Callable[[Viewport], AbstractContextManager[CameraMove]],
        turn_for: Callable[[Gesture], Turn | None],
    ) -> None:
        super().__init__(gesture)
        self._controls, self._moving, self._turn_for = controls, moving, turn_for
        self._view = cast("Viewport", gesture.view)
        self._positions: Mapping[Contact, Vec2] = {}
        self._anchors: dict[Contact, Anchor | None] = {}
        self._has_moved = False  # whether the camera has moved since the fingers' hits were picked
        self._solid: set[Node] = set()  # what a pan must not go into
        self._last_pinched = -math.inf  # when a finger last left two or more
        self._pivot: Vec3 | None = None  # found as an orbit begins, and kept to its end
        self._is_turning = False
        self._start: list[_Setting] = []  # what Escape or a palm puts back
        self._left: list[_Setting] = []  # the same fields, as the last step left them

    def anchor(self) -> None:
        before, self._positions = self._positions, self.gesture.fingers
        if len(self._positions) == 1 < len(before):
            self._last_pinched = max(finger.time for finger in before)
        self._anchors = {f: anchor for f, anchor in self._anchors.items() if self._positions.get(f) == before[f]}
        self._is_turning &= self._positions.keys() == before.keys()

    def move(self) -> None:
        before, self._positions = self._positions, self.gesture.fingers
        if (settings := self._settings()) != self._left:  # Escape must not undo what the program has done meanwhile
            self._start = settings
        with self._moving(self._view) as move:
            if turn := self._turn_for(self.gesture):
                if not self._is_turning and getattr(self._controls, "pivot", None) == "pointer":
                    anchor = self._find_anchor(move.space, *next(iter(before.items())))
                    self._pivot = anchor and anchor.point
                shift = sum(complex(*self._positions[f]) - complex(*at) for f, at in before.items()) / len(before)
                turn(move, shift, self._pivot)
                self._anchors, self._has_moved = {}, True
            else:
                for finger, position in before.items():
                    if finger not in self._anchors:
                        self._anchors[finger] = self._find_anchor(move.space, finger, position)
                move.held = [anchor.point for anchor in self._anchors.values() if anchor]
                (self._pinch_ground if move.is_over_ground else self._pinch)(move, before)
        self._is_turning, self._left = turn is not None, self._settings()

    def end(self, velocity: Vec2, cancelled: bool) -> None:
        controls, gesture, view, way = self._controls, self.gesture, self._view, complex(*velocity)
        if gesture.escaped and self._settings() == self._left:
            for owner, name, value in self._start:
                setattr(owner, name, value)
        # The fingers of a pan seldom lift together, and the last of them must not turn it into an orbit.
        was_pinch = gesture.latest.time - self._last_pinched <= VELOCITY_TIME and (controls.pan or controls.zoom)
        turn = None if was_pinch else self._turn_for(gesture)
        if not (way and controls.inertia and (turn or controls.pan)):
            return
        emitter, solid = contest_of(gesture.latest).context.emitter, self._solid
        anchors = [anchor for anchor in self._anchors.values() if anchor]
        left, released = _pose_of(view), complex(*gesture.pivot)

        def advance(seconds: float) -> bool:
            nonlocal left
            is_allowed = controls.inertia and (turn or controls.pan)
            if not (is_allowed and left == _pose_of(view) and emitter.is_shown(path_of(gesture.node))):
                return False
            with self._moving(view) as move:
                move.held = [anchor.point for anchor in anchors]
                if turn:
                    turn(move, way * seconds, self._pivot)
                elif move.is_over_ground:
                    old, new = (
                        move.space.offset_at((at.real, at.imag)) for at in (released, released + way * _INSTANT)
                    )
                    _slide(move, old, new, _drop_to(move, anchors) * seconds / _INSTANT, solid)
                else:
                    depth = min((move.space.of_world(each.point)[1] for each in anchors), default=move.target_depth)
                    move.pan(-way.conjugate() * seconds * move.space.pixel(depth), solid)
            left = _pose_of(view)
            return True

        stops = EventType.POINTER_DOWN, EventType.WHEEL
        gesture.latest.fling(advance, abs(way)).stop_at(
            emitter.events.filter(lambda e: isinstance(e, PointerEvent) and e.type in stops and e.view is view)
        )

    def _settings(self) -> list[_Setting]:
        """The present value of each field that a drag may change."""
        fields = [(self._view.camera, name) for name in ("translation", "rotation", "height", "near", "far")]
        everything = *fields, (self._controls, "target")
        return [(owner, name, getattr(owner, name)) for owner, name in everything if hasattr(owner, name)]

    def _find_anchor(self, space: ViewSpace, finger: Contact, position: Vec2) -> Anchor | None:
        is_stale = self._has_moved or position != finger.start
        anchor = (
            cast_at(space, position) if finger.hit is None and is_stale else anchor_under(space, position, finger.hit)
        )
        if anchor:
            self._solid.add(anchor.node)
        return anchor

    def _depths(self, move: CameraMove) -> list[float | None]:
        """The depth of each finger's surface, or None if it has none or only a backdrop."""
        space, anchors = move.space, [self._anchors[finger] for finger in self._positions]
        depths = [anchor and space.of_world(anchor.point)[1] for anchor in anchors]
        if not space.viewpoint.perspective:
            return depths
        nearest = min((depth for depth in depths if depth and depth > 0), default=0.0)
        return [depth if depth and 0 < depth <= BACKDROP * nearest else None for depth in depths]

    def _pinch(self, move: CameraMove, before: Mapping[Contact, Vec2]) -> None:
        """Zoom and pan so that the held points come as near to the fingers as they can without a turn."""
        controls, space, perspective = self._controls, move.space, move.space.viewpoint.perspective
        found = self._depths(move)
        nearest = min((depth for depth in found if depth is not None), default=None)
        unit = move.target_depth if nearest is None else nearest
        # Depths count in units of the nearest. Parallel rays make every depth the same.
        depths = [1.0 if depth is None or not perspective else depth / unit for depth in found]
        old, new = (
            [space.offset_at(at[finger], unit) for finger in self._positions] for at in (before, self._positions)
        )
        centre, factor = sum(old) / len(old), 1.0
        if controls.zoom and len(old) > 1:
            wanted = _magnification(old, new, depths if controls.pan else [1.0] * len(old), space.pixel(unit))
            factor = move.zoom(centre / unit if perspective else centre, wanted, nearest)
            if move.blocker:
                self._solid.add(move.blocker)
        if controls.pan:
            advance = 1 - 1 / factor
            shifts = [a * depth - b * (depth - advance) for a, b, depth in zip(old, new, depths, strict=True)]
            weights = [(depth - advance) ** -2 for depth in depths]  # for the least squares in pixels
            shift = sum(each * weight for each, weight in zip(shifts, weights, strict=True)) / sum(weights)
            move.pan(shift - centre * advance, self._solid)

    def _pinch_ground(self, move: CameraMove, before: Mapping[Contact, Vec2]) -> None:
        """Hold the ground between the fingers. To hold it under each, a pan would have to change the height."""
        controls, space = self._controls, move.space
        old, new = ([space.offset_at(at[finger]) for finger in self._positions] for at in (before, self._positions))
        start, end = sum(old) / len(old), sum(new) / len(new)
        drop = _drop_to(move, [anchor for anchor in self._anchors.values() if anchor])
        if controls.zoom and len(old) > 1:
            wanted = _magnification(old, new, [1.0] * len(old), space.pixel(1))
            drop /= move.zoom(start, wanted, move.plane.under(start, drop)[1])
            if move.blocker:
                self._solid.add(move.blocker)
        if controls.pan:
            _slide(move, start, end, drop, self._solid)


def _drop_to(move: CameraMove, anchors: list[Anchor]) -> float:
    """How far the held surface is below the camera, or else the target."""
    drops = (move.plane.drop(*move.space.of_world(anchor.point)) for anchor in anchors)
    return min((drop for drop in drops if drop > 0), default=move.plane.drop(0j, move.target_depth))


def _slide(move: CameraMove, old: complex, new: complex, drop: float, solid: set[Node]) -> None:
    """Pan along the ground, so that what is `drop` below the camera goes from one ray to another."""
    start, end = move.plane.under(old, drop), move.plane.under(new, drop)
    move.pan(start[0] - end[0], solid, start[1] - end[1])


def _magnification(old: list[complex], new: list[complex], depths: list[float], pixel: float) -> float:
    """The zoom at a depth of 1 after which the points that were seen at `old` are as far apart as `new`."""
    least = LEAST_SPREAD * pixel
    if min(spread_of(old), spread_of(new)) < least:
        return max(spread_of(new), least) / max(spread_of(old), least)
    mean = sum(depths) / len(depths)
    level = [a * depth - b * (depth - mean) for a, b, depth in zip(old, new, depths, strict=True)]
    return 1 / max(1 - mean + spread_of(level) / spread_of(new), 1e-6)


def _pose_of(view: Viewport) -> object:
    """A value that differs once the program has moved or replaced the camera."""
    return view.camera, view.camera.translation, view.camera.rotation
