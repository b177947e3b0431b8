"""From fingers to motions of a manipulator's node."""

import cmath
import math
from collections.abc import Callable

from pickframe.constants import LEAST_SPREAD
from pickframe.events.cascade import deliver_last
from pickframe.gestures.gesture import DragHandler, Gesture
from pickframe.gestures.recognizer import Contact
from pickframe_common.types import Vec2, Vec3
from pickframe_input import Device, Modifier

from .changes import ChangeTracker
from .drag_plane import DragPlane, Motion, PlanePoint
from .node_mover import NodeMover


class ManipulatorDrag(DragHandler):
    """Each finger holds a point of the node. Every step starts from the node as it is, so nothing drifts."""

    def __init__(self, gesture: Gesture, mover: NodeMover, changes: ChangeTracker) -> None:
        super().__init__(gesture)
        self._mover, self._changes = mover, changes
        changes.open(mover.node, "drag")
        self._held: dict[Contact, Vec3] = {}  # in the node's frame
        self._apart = False  # whether the fingers took hold far enough apart to give an angle and a scale

    def anchor(self) -> None:
        with self._mover.snapping():
            self._hold()

    def move(self) -> None:
        self._changes.open(self._mover.node, "drag")
        with self._changes.editing(self._mover.node, "drag"):
            self._move_node()

    def end(self, velocity: Vec2, cancelled: bool) -> None:
        mover, gesture, changes = self._mover, self.gesture, self._changes
        manipulator, is_keyed = mover.manipulator, gesture.device is not Device.TOUCH and gesture.modifiers
        may_glide = manipulator.inertia and manipulator.translate and self._held and not is_keyed
        if gesture.escaped:
            changes.finish(cancelled=True)
        elif any(velocity) and may_glide and (glide := self._glide(velocity)):
            self._throw(glide, math.hypot(*velocity))
        else:
            deliver_last(changes.finish)  # after `drag_end`, whose subscribers may put the node in its place

    def _throw(self, glide: Callable[[float], bool], speed: float) -> None:
        node, parent = self._mover.node, self._mover.node.parent

        def step(seconds: float) -> bool:
            with self._changes.editing(node, "drag"):
                return node.parent is parent and glide(seconds)

        self._mover.manipulator.stop_flings()
        fling = self.gesture.latest.fling(step, speed)
        deliver_last(lambda: fling.when_over(self._changes.finish))

    def _move_node(self) -> None:
        with self._mover.snapping():
            self._follow()

    def _keys(self) -> frozenset[Modifier]:
        """The modifiers that make a mouse or a pen turn or scale."""
        gesture = self.gesture
        return frozenset() if gesture.device is Device.TOUCH else gesture.modifiers & {Modifier.SHIFT, Modifier.CONTROL}

    def _hold(self) -> None:
        mover, held = self._mover, self._held
        self._held, self._apart = {}, self.gesture.spread >= LEAST_SPREAD
        if (plane := mover.plane()) is None:
            return
        for finger, position in self.gesture.fingers.items():
            place, height = plane.of_node(held.get(finger) or mover.touch(plane, finger.hit) or mover.node.center)
            under = plane.under(position, height)
            self._held[finger] = plane.in_node((place if under is None else under, height))

    def _follow(self) -> None:
        mover, keys = self._mover, self._keys()
        if not self._held or (plane := mover.plane()) is None:
            return
        if len(self._held) > 1 or keys or not mover.manipulator.translate:
            self._fit(plane, keys)
            return
        [(finger, point)] = self._held.items()
        anchor = plane.of_node(point)
        if (to := plane.under(self.gesture.fingers[finger], anchor[1])) is not None:
            mover.move(plane, Motion(anchor, to - anchor[0]), may_shift=True)

    def _glide(self, velocity: Vec2) -> Callable[[float], bool] | None:
        """The step of a fling at this velocity on the screen, or None if the plane is out of sight."""
        mover = self._mover
        if (plane := mover.plane()) is None:
            return None
        height = plane.of_node(next(iter(self._held.values())))[1]
        if (along := plane.pointer.vector_at(self.gesture.pivot, velocity, height)) is None:
            return None
        way = plane.in_parent(complex(*along[:2]))

        def step(seconds: float) -> bool:
            with mover.snapping():
                if now := mover.plane():
                    mover.move(now, Motion((0j, 0.0), now.along(way) * seconds), may_shift=True)
            return now is not None

        return step

    def _fit(self, plane: DragPlane, keys: frozenset[Modifier]) -> None:
        """Find the move, turn and scale that bring the held points nearest to the fingers, by least squares."""
        mover, gesture = self._mover, self.gesture
        manipulator, node = mover.manipulator, mover.node
        pinned = bool(keys) or not manipulator.translate
        free = pinned or (self._apart and gesture.spread >= LEAST_SPREAD)
        turns = free and mover.may_turn and keys != {Modifier.CONTROL}
        sizing = Modifier.CONTROL in keys if keys else self._apart  # by the key if one is held, or else by a pinch
        grows = free and manipulator.scale and sizing

        anchors = [plane.of_node(point) for point in self._held.values()]
        seen = [(gesture.fingers[finger], height) for finger, (_, height) in zip(self._held, anchors, strict=True)]
        pivot: PlanePoint = (
            sum(place for place, _ in anchors) / len(anchors),
            sum(height for _, height in anchors) / len(anchors),
        )
        if pinned:
            pivot = plane.of_node(node.center)
        arms = [place - pivot[0] for place, _ in anchors]
        reach = sum(abs(arm) ** 2 for arm in arms)

        found = [plane.under(position, height) for position, height in seen]
        targets = [target for target in found if target is not None]
        if len(targets) < len(found):
            return
        to = pivot[0] if pinned else sum(targets) / len(targets)
        if pinned:  # too near the centre, there is no arm to turn or scale by
            pixel = math.hypot(*plane.pointer.vector_at(gesture.pivot, (1, 0), anchors[0][1]) or ())
            least = len(arms) * (LEAST_SPREAD * pixel) ** 2
            if sum(abs(target - to) ** 2 for target in targets) < least:
                return
            if reach < least:
                self._hold()
                return

        # Scaling a solid node also changes each anchor's height above the pivot. A finger's ray is slanted, so it
        # meets the new height at another place along the plane. `shifts` is that offset for each unit of scale.
        shifts = [plane.slope(position) * (height - pivot[1]) for position, height in seen]
        shift = 0 if pinned else sum(shifts) / len(shifts)
        fit = sum(arm.conjugate() * (target - to) for arm, target in zip(arms, targets, strict=True))
        gain = sum(arm.conjugate() * (each - shift) for arm, each in zip(arms, shifts, strict=True))
        if grows and reach and plane.has_unequal_axes:  # the plane's own lengths would heed only one of its axes
            size = mover.allowed(plane.seen_length(target - to for target in targets) / plane.seen_length(arms))
        else:
            size = mover.allowed(_size((fit - gain) / reach, gain / reach)) if grows and reach else 1.0
        to, fit = to + (size - 1) * shift, fit + (size - 1) * gain
        angle = mover.whole_steps(cmath.phase(fit)) if turns else 0
        mover.move(plane, Motion(pivot, to - pivot[0], cmath.rect(size, angle)), not pinned)
        if len(self._held) > 1 and not self._apart:
            self._hold()


def _size(fixed: complex, growing: complex) -> float:
    """The positive s nearest to 1 for which s = |fixed + s · growing|, or else the s that comes closest."""
    a, b, c = 1 - abs(growing) ** 2, (fixed.conjugate() * growing).real, abs(fixed) ** 2
    square = b * b + a * c
    if c == 0:
        return 1.0
    if square < 0:  # one point stands so nearly above the other that no turn in the plane lines them up
        closest = (abs((fixed.conjugate() * growing).imag) / math.sqrt(-a) - b) / (1 - a)
        return closest if closest > 0 else 1.0
    roots = [c / below for below in (math.sqrt(square) - b, -math.sqrt(square) - b) if below > 0]
    return min(roots, key=lambda root: abs(root - 1), default=1.0)
