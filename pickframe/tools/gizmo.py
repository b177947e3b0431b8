"""Handles that move, turn and scale a node."""

from collections.abc import Mapping
from contextlib import suppress
from enum import StrEnum
from types import MappingProxyType
from typing import Any, TypeAlias

import numpy as np
from reactivex import Observable

from pickframe.app import App
from pickframe.controls.changes import ChangeTracker, GizmoChange
from pickframe.gestures.drag import DragOptions, DragRecognizer
from pickframe.gestures.gesture import DragHandler, Gesture
from pickframe.gestures.recognizer import Contact, Recognizer
from pickframe.scene import Node, Scene, carrier_of
from pickframe.scene.core.ancestry import lineage
from pickframe.scene.events import PointerEvent
from pickframe_common import checks
from pickframe_common.fields import instance_of, one_of, optional
from pickframe_common.types import Vec2

from .gizmo_grab import Grab, State
from .gizmo_handles import Handles, Mode

Snap: TypeAlias = float | Mapping[str, float | None] | None

_FIELD_OF = {Mode.TRANSLATE: "translation", Mode.ROTATE: "rotation", Mode.SCALE: "scale"}


class Space(StrEnum):
    """Whose axes a gizmo has."""

    WORLD = "world"
    LOCAL = "local"


class Gizmo(Node):
    """Handles that "translate", "rotate" or "scale" a `target` about its `center`. Add it to the target's scene.

    They keep their size on the screen, and show through everything. They are named "x", "y" and "z"; "xy", "xz" and
    "yz" for the planes; "view", which moves or turns in the plane of the screen; and "xyz", which scales evenly.
    `space` is "world" or "local", but scaling is always along the target's own axes.

    With `snap`, a drag changes the target by whole steps: world units, radians, or shares of its size at the press.
    It is one number, or a dict with a number for each mode that snaps. Escape cancels a drag, and so does a change
    of `target`, `mode` or `space`. A `target` of None shows nothing. If your program sets a dragged field, other than
    in answer to `started` or `changed`, the drag goes on from that value, and a cancel or an undo comes back to it.
    `devices` are those that work the handles. On a skinned mesh, they change `carrier_of(target)`.
    """

    devices = DragRecognizer.devices

    def __init__(
        self,
        target: Node | None = None,
        mode: str = "translate",
        snap: Snap = None,
        *,
        space: str = "world",
        **fields: Any,
    ) -> None:
        super().__init__(**fields)
        self._target: Node | None = None
        self._handles: Handles | None = None
        self._mode_name, self._space = one_of(Mode)("mode", mode), one_of(Space)("space", space)
        self._recognizer = self.attach(_GizmoRecognizer(self))
        self.snap, self.target = snap, target

    @property
    def target(self) -> Node | None:
        return self._target

    @target.setter
    def target(self, target: Node | None) -> None:
        target = optional(instance_of(Node))("target", target)
        if isinstance(target, Scene):
            raise ValueError("target cannot be a scene, which would take its camera along: give None for no target")
        if target and target in self.walk():
            raise ValueError(f"target cannot be {target!r}, which is a part of this gizmo")
        self._show(target, self._mode_name, self._space)

    @property
    def mode(self) -> Mode:
        return self._mode_name

    @mode.setter
    def mode(self, mode: str) -> None:
        self._show(self._target, one_of(Mode)("mode", mode), self._space)

    @property
    def space(self) -> Space:
        return self._space

    @space.setter
    def space(self, space: str) -> None:
        self._show(self._target, self._mode_name, one_of(Space)("space", space))

    @property
    def snap(self) -> Snap:
        return self._snap

    @snap.setter
    def snap(self, snap: Snap) -> None:
        step, mode = optional(checks.positive), one_of(Mode)
        self._snap: Snap = (
            MappingProxyType({mode("a key of snap", key).value: step(f"snap[{key!r}]", snap[key]) for key in snap})
            if isinstance(snap, Mapping)
            else step("snap", snap)
        )

    @property
    def started(self) -> Observable[GizmoChange]:
        """A drag is about to change the target. A press that changes nothing tells nothing."""
        return self._recognizer.changes.started

    @property
    def changed(self) -> Observable[GizmoChange]:
        """The gizmo has set the target's fields, also when it puts them back."""
        return self._recognizer.changes.changed

    @property
    def finished(self) -> Observable[GizmoChange]:
        """A drag that started has ended, or was `cancelled`."""
        return self._recognizer.changes.finished

    def _show(self, target: Node | None, mode: Mode, space: Space) -> None:
        if (target, mode, space) == (self._target, self._mode_name, self._space):
            return
        old, axes = self._handles, "target" if space is Space.LOCAL or mode is Mode.SCALE else "world"
        moved = old.target if old and target is self._target else target and carrier_of(target)
        # The tree is edited first, since that is what refuses another thread.
        handles = self.add(Handles(mode, moved, axes)) if moved else None
        if old:
            self.remove(old)
        self._handles, self._target, self._mode_name, self._space = handles, target, mode, space
        if self._recognizer.drag:
            self._recognizer.drag.gesture.cancel()


class _GizmoRecognizer(DragRecognizer):
    """Holds all of a gizmo that a clone must not share: its outputs, its subscriptions and the drag under way."""

    stops_when_hidden, drags_node = True, False

    def __init__(self, gizmo: Gizmo) -> None:
        super().__init__()
        self.gizmo, self.changes = gizmo, ChangeTracker(self)
        self.drag: _GizmoDrag | None = None
        self._hovered: dict[tuple[str, int], Node] = {}
        gizmo.on("pointer_over", "pointer_out").subscribe(self._hover)

    @property
    def devices(self) -> Any:  # type: ignore[override]
        return self.gizmo.devices

    def wants(self, contact: Contact) -> bool:
        return contact.button == "left" and self._handle_of(contact.target) is not None

    def dragged_node(self, contact: Contact) -> Node | None:
        return handles.target if (handles := self._handles()) else None

    def pointer_down(self, contact: Contact) -> None:
        if self.drag:
            contact.accept()  # a second finger does nothing, and nor does the camera
        else:
            super().pointer_down(contact)

    def drag_options(self, contact: Contact) -> DragOptions:
        return DragOptions(at_press=True)

    def begin_drag(self, gesture: Gesture) -> DragHandler:
        gizmo, handles, handle = self.gizmo, self._handles(), self._handle_of(gesture.latest.target)
        moved = handles.target if handles else None
        for node in filter(None, (gizmo.target, moved)):
            for recognizer in node.attached(Recognizer):
                recognizer.stop_flings()  # a thrown target is caught
        if handles and handle and moved and moved.parent:
            with suppress(np.linalg.LinAlgError):  # nothing can be moved in a flat frame
                grab = Grab(gesture.latest, moved, gizmo.mode, handle, handles.directions(gesture.view))
                self.drag = _GizmoDrag(gesture, self, grab)
                self.highlight()
        return self.drag or DragHandler(gesture)

    def _hover(self, event: PointerEvent) -> None:
        self._hovered.pop((event.device, event.pointer), None)
        if event.type == "pointer_over" and event.device in self.devices:
            self._hovered[event.device, event.pointer] = event.target
        self.highlight()

    def highlight(self) -> None:
        if handles := self._handles():
            handles.highlight(
                {self.drag.grab.handle} if self.drag else set(map(self._handle_of, self._hovered.values()))
            )

    def _handles(self) -> Handles | None:
        return next((child for child in self.gizmo.children if isinstance(child, Handles)), None)

    def _handle_of(self, node: Node) -> str | None:
        return handles.handle_of(node) if (handles := self._handles()) else None


class _GizmoDrag(DragHandler):
    """One drag of a handle. It sets the target's fields."""

    def __init__(self, gesture: Gesture, recognizer: _GizmoRecognizer, grab: Grab) -> None:
        super().__init__(gesture)
        self.grab, self._recognizer = grab, recognizer
        self._lineage = lineage(grab.target)
        self._state: State = {}  # the fields that this drag has set, as it last set them
        self._before = grab.before
        self._watch = App.of(gesture.view).events.subscribe(lambda _: self._check_target())

    def move(self) -> None:
        grab, recognizer, snap = self.grab, self._recognizer, self._recognizer.gizmo.snap
        self._check_target()
        if recognizer.drag is not self:
            return
        before = recognizer.changes.open(grab.target, grab.handle).before
        if any(before[name] != self._before[name] for name in (_FIELD_OF[recognizer.gizmo.mode], *self._state)):
            grab.restart()  # the program has set a dragged field, as an undo does
            self._before, self._state = before, {}
        try:
            fields = grab.follow(snap.get(recognizer.gizmo.mode) if isinstance(snap, Mapping) else snap)
        except np.linalg.LinAlgError:  # the camera has passed the grabbed point
            return
        # Fields that this drag has never set are left to whatever else sets them, such as an animation.
        state = {name: fields.get(name, old) for name, old in grab.before.items() if name in {*fields, *self._state}}
        if state != self._state:
            with recognizer.changes.editing(grab.target, grab.handle):
                for name, value in state.items():
                    setattr(grab.target, name, value)
            self._state = state

    def end(self, velocity: Vec2, cancelled: bool) -> None:
        recognizer = self._recognizer
        self._watch.dispose()
        recognizer.drag = None
        recognizer.highlight()
        recognizer.changes.finish(cancelled or lineage(self.grab.target) != self._lineage)

    def _check_target(self) -> None:
        """Give up the drag if the target has left its place in the tree."""
        if lineage(self.grab.target) != self._lineage:
            self.gesture.cancel()
