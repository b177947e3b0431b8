"""The base of the sensors that a pointer works, and the TouchSensor."""

from typing import Any

import numpy as np
from reactivex import Observable

from pickframe.events.pointer import Pointer
from pickframe.gestures.drag import DragRecognizer, moves_camera
from pickframe.gestures.recognizer import Contact, Recognizer, contest_of
from pickframe.gestures.tap import Tap
from pickframe.scene.behavior import is_working
from pickframe.scene.core.ancestry import lineage
from pickframe.scene.view import View
from pickframe_common import checks
from pickframe_common.types import Array, Vec2, Vec3
from pickframe_input import Button, Device

from .sensor import Output, Sensor, Switch


class PointingSensor(Sensor, Recognizer):
    """One pointer owns it at a time, from a press of the left button or a touch to its release."""

    _needs_hover = holds_camera = stops_when_hidden = True

    def __init__(self, **fields: Any) -> None:
        self._is_over = Switch(self._outbox)
        self._over: set[Pointer] = set()
        self._owner: Contact | None = None
        super().__init__(**fields)

    @property
    def is_over(self) -> Observable[bool]:
        """Whether its owner is over its geometry, or while it has none, whether any pointer is."""
        return self._is_over

    def wants(self, contact: Contact) -> bool:
        return contact.button is Button.LEFT and contact.hit is not None and contest_of(contact).pointer in self._over

    def pointer_down(self, contact: Contact) -> None:
        """A sensor that is busy claims the press all the same, and ignores it."""
        if contact.is_open and is_working(self):
            self._claim(contact)
        if contact.is_open and is_working(self) and self._owner is None:
            self._activate(contact)

    def pointer_up(self, contact: Contact) -> None:
        if contact is self._owner:
            _accept_with_tap(contact)
            self._deactivate(cancelled=False)

    def lost(self, contact: Contact) -> None:
        if contact is self._owner:
            self._deactivate(cancelled=True)

    def _claim(self, contact: Contact) -> None:
        _accept_with_tap(contact)

    def _stop(self) -> None:
        super()._stop()
        self._over.clear()
        self._deactivate(cancelled=True)
        self._report_over()

    def _frame(self, view: View) -> Array:
        """The matrix from the sensor's frame to the world, in a view."""
        assert self._node is not None
        return view.world_matrix(self._node)

    def _set_over(self, pointer: Pointer, over: bool) -> bool:
        """Says whether the pointer has just come over it."""
        entered = over and pointer not in self._over and is_working(self)
        if entered or not over:
            (self._over.add if over else self._over.discard)(pointer)
            self._report_over()
        return entered

    def _report_over(self) -> None:
        self._is_over.set(contest_of(self._owner).pointer in self._over if self._owner else bool(self._over))

    def _activate(self, contact: Contact) -> None:
        self._owner = contact
        self._is_active.set(True)

    def _deactivate(self, cancelled: bool) -> None:
        owner, self._owner = self._owner, None
        if owner is not None:
            self._is_active.set(False)
            self._finish(owner, cancelled)
            self._report_over()

    def _moved_over(self, pointer: Pointer) -> None:
        """A pointer has moved over the geometry."""

    def _finish(self, contact: Contact, cancelled: bool) -> None:
        """The owner has let go."""


def is_owner(pointer: Pointer, sensor: PointingSensor) -> bool:
    return (owner := sensor._owner) is not None and contest_of(owner).pointer is pointer  # noqa: SLF001


def _accept_with_tap(contact: Contact) -> None:
    """All the sensors of a node answer together, and a tap on them also clicks."""
    contact.accept(sharing=[rival for rival in contact.rivals if isinstance(rival.recognizer, PointingSensor | Tap)])


class TouchSensor(PointingSensor):
    """A button. `touch_time` needs a press and a release over its geometry, and the pointer may stray between.

    Under a finger or a pen it yields to an ancestor's drag, the camera's apart: it goes inactive and does not fire.

    `hit_point_changed` and `hit_normal_changed` are in the sensor's frame; `hit_tex_coord_changed` is the hit's `uv`.
    """

    def __init__(self, **fields: Any) -> None:
        self.hit_point_changed = Output[Vec3](self._outbox)
        self.hit_normal_changed = Output[Vec3](self._outbox)
        self.hit_tex_coord_changed = Output[Vec2](self._outbox)
        self.touch_time = Output[float](self._outbox)
        super().__init__(**fields)

    def _claim(self, contact: Contact) -> None:
        if contact.device is Device.MOUSE:
            super()._claim(contact)
            return
        ancestors = lineage(contact.node)[1:]
        for rival in contact.rivals:
            if isinstance(rival.recognizer, DragRecognizer) and (
                rival.node not in ancestors or moves_camera(rival.recognizer)
            ):
                rival.reject()

    def _moved_over(self, pointer: Pointer) -> None:
        if pointer not in self._over or (self._owner and not is_owner(pointer, self)):
            return
        hit, frame = pointer.hit, self._frame(pointer.view)
        assert hit is not None
        normal = frame[:3, :3].T @ hit.normal
        if not normal.any():
            return
        self.hit_point_changed.send(checks.vec3("point", np.linalg.pinv(frame[:3, :3]) @ (hit.point - frame[:3, 3])))
        # A subscriber may disable the sensor at any step.
        if self._over:
            self.hit_normal_changed.send(checks.direction("normal", normal))
        if self._over and hit.uv is not None:
            self.hit_tex_coord_changed.send(hit.uv)

    def _finish(self, contact: Contact, cancelled: bool) -> None:
        if not cancelled and contest_of(contact).pointer in self._over:
            self.touch_time.send(contact.time)
