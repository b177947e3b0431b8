"""The recognizer that works a gizmo's handles."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from types import MappingProxyType
from typing import TYPE_CHECKING

import numpy as np
from reactivex.disposable import SerialDisposable

from pickframe import App, Contact, Event, KeyEvent, Node, PointerEvent, Recognizer, Stream

from .gizmo_change import GizmoChange, State, set_state, state_of
from .gizmo_grab import Grab, ancestors_of
from .gizmo_handles import Handles

if TYPE_CHECKING:
    from .gizmo import Gizmo


class GizmoDrag(Recognizer):
    """Holds all of a gizmo that a clone must not share: its outputs, its subscriptions and the drag under way."""

    stops_when_hidden = True

    def __init__(self, gizmo: Gizmo) -> None:
        super().__init__()
        self.started, self.changed, self.finished = (Stream[GizmoChange]() for _ in range(3))
        self._gizmo = gizmo
        self._grab: Grab | None = None
        self._ancestors: list[Node] = []  # the target's, at the press
        self._state: State = {}  # the fields that this drag has set, as it last set them
        self._change: GizmoChange | None = None  # once the drag has started
        self._untold: deque[tuple[Stream[GizmoChange], GizmoChange]] = deque()
        self._keys = SerialDisposable()
        self._hovered: dict[tuple[str, int], Node] = {}
        gizmo.on("pointer_over", "pointer_out").subscribe(self._hover)

    def cancel(self) -> None:
        if self._grab:
            self._grab.contact.reject()

    def wants(self, contact: Contact) -> bool:
        return contact.button == "left" and self._handle_of(contact.target) is not None

    def pointer_down(self, contact: Contact) -> None:
        contact.accept()  # a second finger too, which then does nothing, and nor does the camera

    def won(self, contact: Contact) -> None:
        gizmo, handles, handle = self._gizmo, self._handles(), self._handle_of(contact.target)
        if self._grab or not (handles and handle and gizmo.target and gizmo.target.parent):
            return
        with suppress(np.linalg.LinAlgError):  # nothing can be moved in a flat frame
            self._grab = Grab(contact, gizmo.target, gizmo.mode, handle, handles.directions)
            self._ancestors, self._state = ancestors_of(gizmo.target), {}
            self._keys.disposable = App.of(contact.view).events.subscribe(self._hear)
            self._highlight()

    def pointer_move(self, contact: Contact) -> None:
        grab = self._held_by(contact)
        if grab is None or (contact.position == contact.start and not self._change):
            return
        snap = self._gizmo.snap
        try:
            fields = grab.follow(snap.get(self._gizmo.mode) if isinstance(snap, Mapping) else snap)
        except np.linalg.LinAlgError:  # the camera has passed the grabbed point
            return
        # Fields that this drag has never set are left to whatever else sets them, such as an animation.
        state, last = {**{field: grab.before[field] for field in self._state}, **fields}, {**grab.before, **self._state}
        if _is_same(state, last):
            return
        if self._change is None:
            self._change = GizmoChange(grab.target, grab.handle, grab.before, grab.before)
            self._tell((self.started, self._change))
        if self._grab is grab:  # a subscriber may have ended it
            set_state(grab.target, state)
            self._state = state
            self._tell((self.changed, self._so_far(self._change)))

    def pointer_up(self, contact: Contact) -> None:
        if self._held_by(contact) and (change := self._end()):
            if _is_same(change.after, change.before):  # there is nothing to undo
                change.undo()
                change = replace(change, after=change.before, cancelled=True)
            self._tell((self.finished, change))

    def lost(self, contact: Contact) -> None:
        if self._grab and self._grab.contact is contact and (change := self._end()):
            change.undo()
            undone = replace(change, after=change.before, cancelled=True)
            self._tell((self.changed, undone), (self.finished, undone))

    def _tell(self, *news: tuple[Stream[GizmoChange], GizmoChange]) -> None:
        """If a subscriber cancels the drag, the others first hear what it heard, so `finished` is last for all."""
        is_telling = bool(self._untold)
        self._untold.extend(news)
        if not is_telling:
            try:
                while self._untold:
                    output, change = self._untold[0]
                    output.emit(change)
                    self._untold.popleft()
            finally:
                self._untold.clear()

    def _so_far(self, change: GizmoChange) -> GizmoChange:
        """The fields are read back, since a subscriber may have limited them."""
        now = state_of(change.target)
        after = {**change.before, **{field: now[field] for field in self._state}}
        return replace(change, after=MappingProxyType(after))

    def _held_by(self, contact: Contact) -> Grab | None:
        """The drag, if it is this press's."""
        self._check_target()
        return self._grab if self._grab and self._grab.contact is contact else None

    def _check_target(self) -> None:
        """Give up if the target has left the scene, or has been put elsewhere in it."""
        if self._grab and ancestors_of(self._grab.target) != self._ancestors:
            self.cancel()

    def _end(self) -> GizmoChange | None:
        change = self._change and self._so_far(self._change)
        self._change, self._grab, self._ancestors = None, None, []
        self._keys.disposable = None
        self._highlight()
        return change

    def _hear(self, event: Event) -> None:
        if isinstance(event, KeyEvent) and event.type == "key_down" and event.key == "Escape":
            self.cancel()
        self._check_target()

    def _hover(self, event: PointerEvent) -> None:
        self._hovered.pop((event.device, event.pointer), None)
        if event.type == "pointer_over":
            self._hovered[event.device, event.pointer] = event.target
        self._highlight()

    def _highlight(self) -> None:
        if handles := self._handles():
            handles.highlight({self._grab.handle} if self._grab else set(map(self._handle_of, self._hovered.values())))

    def _handles(self) -> Handles | None:
        return next((child for child in self._gizmo.children if isinstance(child, Handles)), None)

    def _handle_of(self, node: Node) -> str | None:
        return handles.handle_of(node) if (handles := self._handles()) else None


def _is_same(state: State, other: State) -> bool:
    """Whether the fields that `state` has differ only by rounding."""
    return all(math.dist(state[field], other[field]) <= 1e-14 * math.hypot(*other[field]) for field in state)
