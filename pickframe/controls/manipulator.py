"""Moving, turning and scaling a node by hand."""

import cmath
import math
from itertools import takewhile
from typing import Any

import numpy as np
from reactivex import Observable, abc

from pickframe.constants import FRICTION, LEAST_SPEED, LEAST_SPREAD, WHEEL_TURN, WHEEL_ZOOM
from pickframe.events.pointer import Pointer
from pickframe.gestures.drag import DragRecognizer
from pickframe.gestures.drag_claim import Conditions
from pickframe.gestures.gesture import DragState, Finger, Gesture
from pickframe.gestures.recognizer import Contact
from pickframe.gestures.sensors.pointing import PointingSensor
from pickframe.scene import Node, Scene
from pickframe.scene.facing import facing_of
from pickframe.scene.transform import lineage
from pickframe.scene.views import Viewport
from pickframe_common import checks
from pickframe_common.fields import Field, optional
from pickframe_common.types import Array, Vec2, Vec3
from pickframe_input import Button, Device, Modifier

from .drag_plane import DragPlane, PlanePoint


def _corners(field: str, value: Any) -> tuple[Vec3, Vec3]:
    corners = checks.table(field, value, 3)
    if len(corners) != 2 or (corners[0] > corners[1]).any():
        raise ValueError(f"{field} must be a low and a high corner, not {value!r}")
    return checks.vec3(field, corners[0]), checks.vec3(field, corners[1])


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


def _is_first_in_line(contact: Contact) -> bool:
    """Whether no sensor, and no drag farther in, competes for the press."""
    below = list(takewhile(lambda node: node is not contact.node, lineage(contact.target)))
    return not any(
        isinstance(rival.recognizer, PointingSensor)
        or (isinstance(rival.recognizer, DragRecognizer) and rival.node in below)
        for rival in contact.rivals
    )


class Manipulator(DragRecognizer):
    """Moves, turns and scales its node so that the touched points stay under the fingers.

    With a mouse: drag moves, shift-drag or shift-wheel turns, and control-drag or the wheel scales.

    - `plane` is the world normal of the plane to work in, through the touched point. None faces the camera.
      Two points of which one stands almost straight above the other follow only as far as a turn in it can take them.
    - `translate`, `rotate` and `scale` each allow one power. Without `translate`, one finger turns the node.
    - `min_scale` and `max_scale` limit the largest part of the node's `scale`.
    - `bounds` is a low and a high corner for the node's `translation`. A node outside a limit can only come closer.
    - `inertia` lets a thrown node slide on. `raise_to_front` makes a pressed node its parent's last child.
    """

    plane = Field[Vec3 | None](None, optional(checks.direction))
    translate = Field(True, checks.flag)
    rotate = Field(True, checks.flag)
    scale = Field(True, checks.flag)
    min_scale = Field(1e-9, checks.positive)
    max_scale = Field(1e9, checks.positive)
    bounds = Field[tuple[Vec3, Vec3] | None](None, optional(_corners))
    inertia = Field(False, checks.flag)
    raise_to_front = Field(False, checks.flag)

    _ranges = (("min_scale", "max_scale"),)
    holds_camera = True
    _raised_by: tuple[Contact, ...] = ()
    _sliding: abc.DisposableBase | None = None

    def wants(self, contact: Contact) -> bool:
        return contact.button is Button.LEFT

    def pointer_down(self, contact: Contact) -> None:
        if contact.is_open:
            self._stop_sliding()
            if _is_first_in_line(contact):
                self._raise(contact.node)
        super().pointer_down(contact)

    def _conditions(self, contact: Contact) -> Conditions:
        return Conditions(scales=self.scale)

    def _begin_drag(self, gesture: Gesture) -> DragState:
        if not any(finger.contact in self._raised_by for finger in gesture.fingers):
            self._raise(gesture.node)
        return _ManipulatorDrag(self, gesture.node, gesture)

    def _raise(self, node: Node) -> None:
        self._raised_by = self.contacts
        if self.raise_to_front and node.parent:
            node.parent.add(node)

    def _wheel(self, pointer: Pointer, notches: Vec2) -> bool:
        turns = Modifier.SHIFT in pointer.modifiers
        if not (self._turns() if turns else self.scale):
            return False
        assert self._node is not None
        self._stop_sliding()
        if plane := self._drag_plane(self._node, pointer.view):
            pivot = plane.of_node(self._node.center)
            if self.translate and pointer.hit:
                place, height = plane.of_world(pointer.hit.point)
                under = plane.ray(pointer.position).at(height)
                pivot = place if under is None else under, height
            # macOS turns a wheel under shift into a sideways one.
            amount = notches[1] or notches[0] * turns
            angle = amount * WHEEL_TURN * plane.clockwise(pointer.position)
            factor = cmath.rect(1, angle) if turns else self._allowed(self._node, WHEEL_ZOOM**-amount)
            self._place(self._node, plane.transform_about(pivot, pivot[0], factor))
        return True

    def _check_node(self, node: Node) -> None:
        if isinstance(node, Scene):
            raise ValueError(
                "a Manipulator on a Scene would move its camera too: put it on a group, or use OrbitControls"
            )

    def _turns(self) -> bool:
        return self.rotate and not (self._node and facing_of(self._node))  # a billboard would turn itself back

    def _stop(self) -> None:
        super()._stop()
        self._stop_sliding()

    def _stop_sliding(self) -> None:
        if self._sliding:
            self._sliding.dispose()
            self._sliding = None

    def _drag_plane(self, node: Node, view: Viewport) -> DragPlane | None:
        """None if the node has no size, or carries the camera, and so could never follow a finger."""
        stuck = any(0 in each.scale for each in lineage(node)) or node in lineage(view.camera)
        return None if stuck else DragPlane(node, view, self.plane)

    def _allowed(self, node: Node, size: float) -> float:
        """As much of a change in size as the limits allow. A node that starts outside them does not jump."""
        now = max(map(abs, node.scale))
        return min(max(size, min(self.min_scale / now, 1)), max(self.max_scale / now, 1))

    def _place(self, node: Node, translation: Array) -> None:
        if self.bounds is not None:
            low, high = np.minimum(self.bounds[0], node.translation), np.maximum(self.bounds[1], node.translation)
            translation = np.clip(translation, low, high)
        node.translation = translation

    def _slide(self, node: Node, velocity: Array, speed: float, frames: Observable[float]) -> None:
        """`velocity` is in the parent's frame, and `speed` the same in logical pixels a second."""
        share, parent = 1.0, node.parent

        def slow(dt: float) -> None:
            nonlocal share
            before, share = share, share * math.exp(-FRICTION * dt)
            if node.parent is parent:
                self._place(node, node.translation + velocity * (before - share) / FRICTION)
            if node.parent is not parent or speed * share < LEAST_SPEED:
                self._stop_sliding()

        self._stop_sliding()
        self._sliding = frames.subscribe(slow)


class _ManipulatorDrag(DragState):
    """Each finger holds a point of the node. Every step starts from the node as it is, so nothing drifts."""

    def __init__(self, manipulator: Manipulator, node: Node, gesture: Gesture) -> None:
        self._manipulator = manipulator
        self._node = node
        self._gesture = gesture
        self._held: dict[Finger, Array] = {}  # in the node's frame
        self._apart = False

    def reanchor(self) -> None:
        plane, held = self._manipulator._drag_plane(self._node, self._gesture.view), self._held  # noqa: SLF001
        self._held, self._apart = {}, self._gesture.spread() >= LEAST_SPREAD
        if plane is None:
            return
        for finger in self._gesture.fingers:
            if finger in held:
                place, height = plane.of_node(held[finger])
            else:
                place, height = plane.of_world(finger.hit.point) if finger.hit else plane.of_node(self._node.center)
            under = plane.ray(finger.position).at(height)
            self._held[finger] = plane.in_node((place if under is None else under, height))

    def follow(self) -> None:
        manipulator, node, gesture = self._manipulator, self._node, self._gesture
        plane = manipulator._drag_plane(node, gesture.view)  # noqa: SLF001
        if plane is None or not self._held:
            return
        keys = set() if gesture.device is Device.TOUCH else gesture.modifiers & {Modifier.SHIFT, Modifier.CONTROL}
        pinned = bool(keys) or not manipulator.translate
        free = pinned or (self._apart and gesture.spread() >= LEAST_SPREAD)
        turns = free and manipulator._turns() and keys != {Modifier.CONTROL}  # noqa: SLF001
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
                self.reanchor()
                return

        # Scaling a solid node also changes each anchor's height above the pivot. A finger's ray is slanted, so it
        # meets the new height at another place along the plane. `shifts` is that offset for each unit of scale.
        shifts = [ray.slope * (height - pivot[1]) for ray, (_, height) in zip(rays, anchors, strict=True)]
        shift = 0 if pinned else sum(shifts) / len(shifts)
        fit = sum(arm.conjugate() * (target - to) for arm, target in zip(arms, targets, strict=True))
        gain = sum(arm.conjugate() * (each - shift) for arm, each in zip(arms, shifts, strict=True))
        size = manipulator._allowed(node, _size((fit - gain) / reach, gain / reach)) if grows and reach else 1.0  # noqa: SLF001
        to, fit = to + (size - 1) * shift, fit + (size - 1) * gain
        manipulator._place(node, plane.transform_about(pivot, to, cmath.rect(size, cmath.phase(fit) if turns else 0)))  # noqa: SLF001
        if len(self._held) > 1 and not self._apart:
            self.reanchor()

    def fling(self, velocity: Vec2, frames: Observable[float]) -> None:
        manipulator, center, moment = self._manipulator, self._gesture.pivot, 1e-3
        plane = manipulator._drag_plane(self._node, self._gesture.view)  # noqa: SLF001
        keyed = self._gesture.device is not Device.TOUCH and self._gesture.modifiers
        if not (manipulator.inertia and manipulator.translate and plane and self._held) or keyed:
            return
        height = plane.of_node(next(iter(self._held.values())))[1]
        here = plane.ray(center).at(height)
        there = plane.ray((center[0] + velocity[0] * moment, center[1] + velocity[1] * moment)).at(height)
        if here is not None and there is not None:
            manipulator._slide(self._node, plane.in_parent((there - here) / moment), math.hypot(*velocity), frames)  # noqa: SLF001
