"""From fingers to steps of a camera."""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, NamedTuple

from reactivex import Observable

from pickframe.constants import BACKDROP, LEAST_SPREAD, VELOCITY_TIME
from pickframe.events.paths import path_of
from pickframe.gestures.gesture import DragState, Finger, Gesture, spread_of
from pickframe.gestures.recognizer import contest_of
from pickframe.scene import Node
from pickframe.scene.events import EventType, PointerEvent
from pickframe.scene.viewports import Viewport
from pickframe_common.types import Vec2

from .camera_move import CameraMove
from .inertia import Flings
from .surfaces import Anchor, anchor_under, cast_at
from .view_space import ViewSpace

if TYPE_CHECKING:
    from .camera_controls import CameraControls

_INSTANT = 1e-6  # seconds over which a glide's velocity on the ground is measured

Turn = Callable[[CameraMove, complex], None]
"""Orbits by a shift in logical pixels."""


class CameraHooks(NamedTuple):
    """What a drag needs of its controls."""

    moving: Callable[[Viewport], AbstractContextManager[CameraMove]]
    turn_for: Callable[[Gesture], Turn | None]
    """How the gesture orbits as it stands, or None if it pans."""
    flings: Flings


class CameraDrag(DragState):
    """Each finger holds the depth of the surface under it. Every step starts from the camera as it is."""

    def __init__(self, controls: CameraControls, hooks: CameraHooks, gesture: Gesture) -> None:
        self._controls, self._hooks, self._gesture = controls, hooks, gesture
        self._positions: dict[Finger, Vec2] = {}
        self._anchors: dict[Finger, Anchor | None] = {}
        self._has_moved = False  # the camera, since the fingers' hits were picked
        self._solid: set[Node] = set()  # what a pan must not go into
        self._last_pinched = -math.inf  # when a finger last left two or more

    def reanchor(self) -> None:
        fingers = self._gesture.fingers
        if len(fingers) == 1 < len(self._positions):
            self._last_pinched = max(finger.contact.time for finger in self._positions)
        kept = [finger for finger in fingers if finger.position == self._positions.get(finger)]
        self._anchors = {finger: self._anchors[finger] for finger in kept if finger in self._anchors}
        self._positions = {finger: finger.position for finger in fingers}

    def follow(self) -> None:
        gesture, before = self._gesture, self._positions
        self._positions = {finger: finger.position for finger in gesture.fingers}
        with self._hooks.moving(gesture.view) as move:
            if turn := self._hooks.turn_for(gesture):
                turn(move, sum(complex(*f.position) - complex(*at) for f, at in before.items()) / len(before))
                self._anchors, self._has_moved = {}, True
            else:
                for finger, position in before.items():
                    if finger not in self._anchors:
                        self._anchors[finger] = self._find_anchor(move.space, finger, position)
                (self._pinch_ground if move.is_over_ground else self._pinch)(move, before)

    def fling(self, velocity: Vec2, frames: Observable[float]) -> None:
        controls, hooks, gesture, view = self._controls, self._hooks, self._gesture, self._gesture.view
        if not controls.inertia:
            return
        # The fingers of a pan seldom lift together, and the last of them must not turn it into an orbit.
        was_pinch = gesture.latest().time - self._last_pinched <= VELOCITY_TIME and (controls.pan or controls.zoom)
        turn = None if was_pinch else hooks.turn_for(gesture)
        emitter, way = contest_of(gesture.latest()).context.emitter, complex(*velocity)
        node, anchors, solid = gesture.node, [each for each in self._anchors.values() if each], self._solid
        left, released = _pose_of(view), _centre_of(self._positions)

        def advance(seconds: float) -> bool:
            nonlocal left
            is_allowed = controls.inertia and (turn or controls.pan)
            if not (is_allowed and left == _pose_of(view) and emitter.is_shown(path_of(node))):
                return False
            with hooks.moving(view) as move:
                if turn:
                    turn(move, way * seconds)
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

        if turn or controls.pan:
            stops = EventType.POINTER_DOWN, EventType.WHEEL
            hooks.flings.start(abs(way), advance, frames).stop_at(
                emitter.events.filter(lambda e: isinstance(e, PointerEvent) and e.type in stops and e.view is view)
            )

    def _find_anchor(self, space: ViewSpace, finger: Finger, position: Vec2) -> Anchor | None:
        is_stale = self._has_moved or position != finger.contact.start
        anchor = (
            cast_at(space, position) if finger.hit is None and is_stale else anchor_under(space, position, finger.hit)
        )
        if anchor:
            self._solid.add(anchor.node)
        return anchor

    def _depths(self, move: CameraMove) -> list[float | None]:
        """Of each finger's surface, or None for one that has none within reach."""
        space, anchors = move.space, [self._anchors[finger] for finger in self._positions]
        depths = [anchor and space.of_world(anchor.point)[1] for anchor in anchors]
        if not space.viewpoint.perspective:
            return depths
        nearest = min((depth for depth in depths if depth and depth > 0), default=0.0)
        return [depth if depth and 0 < depth <= BACKDROP * nearest else None for depth in depths]

    def _pinch(self, move: CameraMove, before: dict[Finger, Vec2]) -> None:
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

    def _pinch_ground(self, move: CameraMove, before: dict[Finger, Vec2]) -> None:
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


def _centre_of(positions: dict[Finger, Vec2]) -> complex:
    return sum(complex(*position) for position in positions.values()) / max(len(positions), 1)


def _magnification(old: list[complex], new: list[complex], depths: list[float], pixel: float) -> float:
    """The zoom at a depth of 1 after which the points that were seen at `old` are as far apart as `new`."""
    least = LEAST_SPREAD * pixel
    if min(spread_of(old), spread_of(new)) < least:
        return max(spread_of(new), least) / max(spread_of(old), least)
    mean = sum(depths) / len(depths)
    level = [a * depth - b * (depth - mean) for a, b, depth in zip(old, new, depths, strict=True)]
    return 1 / max(1 - mean + spread_of(level) / spread_of(new), 1e-6)


def _pose_of(view: Viewport) -> object:
    """It differs if the program has moved or replaced the camera."""
    return view.camera, view.camera.translation, view.camera.rotation
