"""Moving, turning and scaling a node by hand."""

import cmath
import math
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from itertools import takewhile
from numbers import Real
from typing import Any, cast
from weakref import WeakSet

from reactivex import Observable
from reactivex.disposable import SerialDisposable

from pickframe.constants import WHEEL_TURN, WHEEL_ZOOM
from pickframe.events.cascade import deliver_last
from pickframe.gestures.drag import DragOptions, DragRecognizer
from pickframe.gestures.gesture import DragHandler, Gesture
from pickframe.gestures.recognizer import Contact
from pickframe.scene import Node, Scene, carrier_of
from pickframe.scene.app_scheduler import AppScheduler
from pickframe.scene.core.ancestry import lineage
from pickframe.scene.core.frames import depends_on_view
from pickframe.scene.events import PointerEvent
from pickframe.scene.viewports import Viewport
from pickframe_common import checks
from pickframe_common.fields import Field, instance_of, optional
from pickframe_common.types import Vec3
from pickframe_input import Button, Modifier

from .changes import ChangeTracker, GizmoChange
from .drag_plane import DragPlane, Motion
from .manipulator_drag import ManipulatorDrag
from .manipulator_limits import LeastSize
from .node_mover import NodeMover
from .surface_drag import SurfaceDrag
from .wheel import notches_of

_SWIPE_PAUSE = 0.3  # seconds with no wheel event, after which a swipe on a trackpad is over


def _corners(field: str, value: Any) -> tuple[Vec3, Vec3]:
    corners = checks.table(field, value, 3)
    if len(corners) != 2 or (corners[0] > corners[1]).any():
        raise ValueError(f"{field} must be a low and a high corner, not {value!r}")
    return checks.vec3(field, corners[0]), checks.vec3(field, corners[1])


def _steps(field: str, value: Any) -> Vec3:
    if isinstance(value, bool):
        raise TypeError(f"{field} must be the grid's step, one step for each axis, or None, not {value!r}")
    steps = (checks.positive(field, value),) * 3 if isinstance(value, Real) else checks.vec3(field, value)
    if min(steps) < 0 or not any(steps):
        raise ValueError(f"{field} must have a step above 0, and none below, not {value!r}")
    return steps


def _surfaces(field: str, value: Any) -> bool | tuple[Node, ...]:
    if isinstance(value, bool) or value is None:
        return bool(value)
    if isinstance(value, str) or not isinstance(value, Node | Iterable):
        raise TypeError(f"{field} must be True, False, a node or some nodes, not {value!r}")
    nodes = (value,) if isinstance(value, Node) else tuple(instance_of(Node)(f"each of {field}", x) for x in value)
    if not nodes:
        raise ValueError(f"{field} must name at least one node, or be True for any")
    return nodes


def _is_first_in_line(contact: Contact) -> bool:
    """Whether no sensor, and no drag farther in, competes for the press."""
    below = list(takewhile(lambda node: node is not contact.node, lineage(contact.target)))
    rivals = ((rival.recognizer, rival.node) for rival in contact.rivals)
    return not any(rival.is_sensor or (rival.drags_node and node in below) for rival, node in rivals)


class Manipulator(DragRecognizer):
    """Moves, turns and scales its node so that the touched points stay under the fingers.

    With a mouse: drag moves, shift-drag or shift-wheel turns, and control-drag or the wheel scales.

    - `plane` is the world normal of the plane to work in, through the touched point. None faces the camera.
      Two points of which one stands almost straight above the other follow only as far as a turn in it can take them.
    - `translate`, `rotate` and `scale` each allow one power. Without `translate`, one finger turns the node.
    - `min_scale` and `max_scale` limit the largest part of the node's `scale`.
    - `bounds` is a low and a high corner for the node's `translation`. A node outside a limit can only come closer.
    - Where one of those three is None, the node stays in its view, at a size and a distance at which it can be grabbed.
    - `inertia` lets a thrown node slide on. `raise_to_front` makes a pressed node its parent's last child.
    - `snap` is the step of a grid for `translation`: one number, or one for each axis, where 0 leaves that axis free.
    - `snap_angle` makes a drag turn the node by whole steps of so many radians, and a notch of the wheel by one.
    - `surfaces` slides the node over what is drawn beneath it: True for anything, or the nodes that it is to stay on.
      With a `plane`, surfaces that stand nearly upright on it do not count.

    One change is a drag with its throw, a wheel event of whole notches, or finer scrolling until it pauses for 0.3 s.
    What subscribers to `changed` and to the drag and drop events do to the node's transform or parent is a part of it.
    Escape puts a dragged node back, as does a touch that proves to be a palm. Any other cancel leaves it where it is.
    On a skinned mesh, all of this applies to `carrier_of(mesh)`. If there is none, a drag raises its error.
    """

    plane = Field[Vec3 | None](None, optional(checks.direction))
    translate = Field(True, checks.flag)
    rotate = Field(True, checks.flag)
    scale = Field(True, checks.flag)
    min_scale = Field[float | None](None, optional(checks.positive))
    max_scale = Field[float | None](None, optional(checks.positive))
    bounds = Field[tuple[Vec3, Vec3] | None](None, optional(_corners))
    snap = Field[Vec3 | None](None, optional(_steps))
    snap_angle = Field[float | None](None, optional(checks.positive))
    surfaces = Field[bool | tuple[Node, ...]](False, _surfaces)
    inertia = Field(False, checks.flag)
    raise_to_front = Field(False, checks.flag)

    _ranges = (("min_scale", "max_scale"),)
    _spare_notches = 0.0  # of the wheel, too few to make a step of `snap_angle`
    holds_camera = True

    @property
    def started(self) -> Observable[GizmoChange]:
        """A drag or the wheel is about to change the node. A press that changes nothing tells nothing."""
        return self._changes.started

    @property
    def changed(self) -> Observable[GizmoChange]:
        """It has set the node's fields, also when it puts them back."""
        return self._changes.changed

    @property
    def finished(self) -> Observable[GizmoChange]:
        """A change that started has ended, or was `cancelled`. A throw ends when the node rests or is caught."""
        return self._changes.finished

    @property
    def may_scale(self) -> bool:  # type: ignore[override]
        return self.scale

    @property
    def may_turn(self) -> bool:  # type: ignore[override]
        return self.rotate and not (self.node and depends_on_view(self.node))

    def wants(self, contact: Contact) -> bool:
        return contact.button is Button.LEFT

    def dragged_node(self, contact: Contact) -> Node | None:
        with suppress(ValueError):  # a drag will raise it, and a click must not
            return carrier_of(contact.node)
        return None

    def pointer_down(self, contact: Contact) -> None:
        if contact.is_open:
            self.stop_flings()
            if self.raise_to_front and _is_first_in_line(contact):
                self._raised_by.add(contact)
                self._raise(contact.node)
        super().pointer_down(contact)

    def pointer_up(self, contact: Contact) -> None:
        if contact.has_won and self._changes.handle:  # what a drop's subscribers do is a part of the change
            self._changes.open(carrier_of(contact.node), "drag")
        super().pointer_up(contact)

    def drag_options(self, contact: Contact) -> DragOptions:
        return DragOptions(droppable=True)

    def begin_drag(self, gesture: Gesture) -> DragHandler:
        self._end_swipe()
        if self.raise_to_front and self._raised_by.isdisjoint(gesture.fingers):
            self._raise(gesture.node)
        kind = SurfaceDrag if self.surfaces else ManipulatorDrag
        mover = NodeMover(self, carrier_of(gesture.node), cast("Viewport", gesture.view), self._least_size)
        return kind(gesture, mover, self._changes)

    def stop_flings(self) -> None:
        super().stop_flings()
        self._end_swipe()

    def _end_swipe(self) -> None:
        if self._changes.handle == "wheel":
            self._changes.finish()

    def _raise(self, node: Node) -> None:
        if node.parent:
            node.parent.add(node)

    def wheel(self, event: PointerEvent) -> bool:
        view = cast("Viewport", event.view)
        assert self._node is not None
        turns = Modifier.SHIFT in event.modifiers
        if not (self.may_turn if turns else self.scale):
            return False
        mover = NodeMover(self, carrier_of(self._node), view, self._least_size)
        super().stop_flings()
        if plane := mover.plane():
            if self._changes.handle or any(notches % 1 for notches in notches_of(event)):
                self._pause.disposable = AppScheduler(self).schedule_relative(
                    _SWIPE_PAUSE, lambda *_: self._end_swipe()
                )
            else:
                deliver_last(self._end_swipe)
            self._changes.open(mover.node, "wheel")
            with self._changes.editing(mover.node, "wheel"):
                mover.move(plane, self._wheel_motion(event, mover, plane, turns), may_shift=False)
        return True

    def _wheel_motion(self, event: PointerEvent, mover: NodeMover, plane: DragPlane, turns: bool) -> Motion:
        pivot, touched = plane.of_node(mover.node.center), mover.touch(plane, event.hit)
        if self.translate and touched and not (self.snap or self.surfaces):  # those keep it in its place
            place, height = plane.of_node(touched)
            under = plane.under(event.position, height)
            pivot = place if under is None else under, height
        across, down = notches_of(event)
        if not turns:
            return Motion(pivot, 0j, mover.allowed(WHEEL_ZOOM**-down))
        notches = down or across  # macOS turns a wheel under shift into a sideways one
        if self.snap_angle:
            self._spare_notches, notches = math.modf(round(self._spare_notches + notches, 9))
        angle = notches * (self.snap_angle or WHEEL_TURN) * plane.clockwise(event.position)
        return Motion(pivot, 0j, cmath.rect(1, angle))

    def _check_node(self, node: Node) -> None:
        if isinstance(node, Scene):
            raise ValueError(
                "a Manipulator on a Scene would move its camera too: put it on a group, or use OrbitControls"
            )

    @cached_property
    def _changes(self) -> ChangeTracker:
        return ChangeTracker(self)

    @cached_property
    def _pause(self) -> SerialDisposable:
        """Holds the timer that ends a swipe."""
        return SerialDisposable()

    @cached_property
    def _least_size(self) -> LeastSize:
        return LeastSize()

    @cached_property
    def _raised_by(self) -> WeakSet[Contact]:
        """The presses that have raised the node already."""
        return WeakSet()
