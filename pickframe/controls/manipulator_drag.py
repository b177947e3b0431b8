"""From fingers to motions of a manipulator's node."""

import cmath
import math

from reactivex import Observable

from pickframe.constants import LEAST_SPREAD
from pickframe.gestures.gesture import DragState, Finger, Gesture
from pickframe_common.types import Vec2, Vec3
from pickframe_input import Device, Modifier

from .drag_plane import DragPlane, Motion, PlanePoint
from .inertia import Flings
from .node_mover import NodeMover


class ManipulatorDrag(DragState):
    """Each finger holds a point of the node. Every step starts from the node as it is, so nothing drifts."""

    def __init__(self, mover: NodeMover, flings: Flings, gesture: Gesture) -> None:
        self._mover, self._flings, self._gesture = mover, flings, gesture
        self._held: dict[Finger, Vec3] = {}  # in the node's frame
        self._apart = False

    def reanchor(self) -> None:
        with self._mover.snapping():
            self._hold()

    def follow(self) -> None:
        with self._mover.snapping():
            self._follow()

    def _keys(self) -> frozenset[Modifier]:
        """The modifiers that make a mouse or a pen turn or scale."""
        gesture = self._gesture
        return frozenset() if gesture.device is Device.TOUCH else gesture.modifiers & {Modifier.SHIFT, Modifier.CONTROL}

    def _may_glide(self) -> bool:
        manipulator, keyed = (
            self._mover.manipulator,
            self._gesture.device is not Device.TOUCH and self._gesture.modifiers,
        )
        return manipulator.inertia and manipulator.translate and bool(self._held) and not keyed

    def _hold(self) -> None:
        mover, held = self._mover, self._held
        self._held, self._apart = {}, self._gesture.spread() >= LEAST_SPREAD
        if (plane := mover.plane()) is None:
            return
        for finger in self._gesture.fingers:
            place, height = plane.of_node(held.get(finger) or mover.touch(plane, finger.hit) or mover.node.center)
            under = plane.ray(finger.position).at(height)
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
        if (to := plane.ray(finger.position).at(anchor[1])) is not None:
            mover.move(plane, Motion(anchor, to - anchor[0]), may_shift=True)

    def fling(self, velocity: Vec2, frames: Observable[float]) -> None:
        mover, center, moment = self._mover, self._gesture.pivot, 1e-3
        parent = mover.node.parent
        if not (self._may_glide() and (plane := mover.plane())):
            return
        height = plane.of_node(next(iter(self._held.values())))[1]
        here = plane.ray(center).at(height)
        there = plane.ray((center[0] + velocity[0] * moment, center[1] + velocity[1] * moment)).at(height)
        if here is None or there is None:
            return
        way = plane.in_parent((there - here) / moment)

        def advance(seconds: float) -> bool:
            if mover.node.parent is not parent:
                return False
            with mover.snapping():
                if now := mover.plane():
                    mover.move(now, Motion((0j, 0.0), now.along(way) * seconds), may_shift=True)
            return now is not None

        self._flings.stop()
        self._flings.start(math.hypot(*velocity), advance, frames)

    def _fit(self, plane: DragPlane, keys: frozenset[Modifier]) -> None:
        """Find the move, turn and scale that bring the held points nearest to the fingers, by least squares."""
        mover, gesture = self._mover, self._gesture
        manipulator, node = mover.manipulator, mover.node
        pinned = bool(keys) or not manipulator.translate
        free = pinned or (self._apart and gesture.spread() >= LEAST_SPREAD)
        turns = free and mover.may_turn and keys != {Modifier.CONTROL}
        sizing = Modifier.CONTROL in keys if keys else self._apart  # by the key if one is held, or else by a pinch
        grows = free and manipulator.scale and sizing

        anchors = [plane.of_node(point) for point in self._held.values()]
        rays = [plane.ray(finger.position) for finger in self._held]
        pivot: PlanePoint = (
            sum(place for place, _ in anchors) / len(anchors),
            sum(height for _, height in anchors) / len(anchors),
        )
        if pinned:
            pivot = plane.of_node(node.center)
        arms = [place - pivot[0] for place, _ in anchors]
        reach = sum(abs(arm) ** 2 for arm in arms)

        found = [ray.at(height) for ray, (_, height) in zip(rays, anchors, strict=True)]
        targets = [target for target in found if target is not None]
        if len(targets) < len(found):
            return
        to = pivot[0] if pinned else sum(targets) / len(targets)
        if pinned:  # too near the centre, there is no arm to turn or scale by
            least = len(arms) * (LEAST_SPREAD * plane.pixel(gesture.pivot, anchors[0][1])) ** 2
            if sum(abs(target - to) ** 2 for target in targets) < least:
                return
            if reach < least:
                self._hold()
                return

        # Scaling a solid node also changes each anchor's height above the pivot. A finger's ray is slanted, so it
        # meets the new height at another place along the plane. `shifts` is that offset for each unit of scale.
        shifts = [ray.slope * (height - pivot[1]) for ray, (_, height) in zip(rays, anchors, strict=True)]
        shift = 0 if pinned else sum(shifts) / len(shifts)
        fit = sum(arm.conjugate() * (target - to) for arm, target in zip(arms, targets, strict=True))
        gain = sum(arm.conjugate() * (each - shift) for arm, each in zip(arms, shifts, strict=True))
        size = mover.allowed(_size((fit - gain) / reach, gain / reach)) if grows and reach else 1.0
        to, fit = to + (size - 1) * shift, fit + (size - 1) * gain
        mover.move(plane, Motion(pivot, to - pivot[0], cmath.rect(size, cmath.phase(fit) if turns else 0)), not pinned)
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
