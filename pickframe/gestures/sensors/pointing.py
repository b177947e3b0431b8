"""The base of the sensors that a pointer works, the TouchSensor, and which of them each pointer is over."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from reactivex import Observable

from pickframe.events.paths import is_alive
from pickframe.events.pointer import Pointer
from pickframe.gestures.recognizer import Contact, Recognizer, contest_of
from pickframe.scene.behavior import is_working
from pickframe.scene.core.ancestry import is_hidden, lineage
from pickframe_common import checks
from pickframe_common.types import Vec2, Vec3
from pickframe_input import Button, Device

from .sensor import Output, Sensor, Switch


class PointingSensor(Sensor, Recognizer):
    """One pointer owns it at a time, from a press of the left button or a touch to its release."""

    _needs_hover = is_sensor = holds_camera = stops_when_hidden = True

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

    def _set_over(self, pointer: Pointer, over: bool) -> bool:
        """Note whether a pointer is over it, and return whether it has just come over it."""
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
            if cancelled:
                self._revert()
            self._is_active.set(False)
            self._finish(owner, cancelled)
            self._report_over()

    def _moved_over(self, pointer: Pointer) -> None:
        """A pointer has moved over the geometry."""

    def _revert(self) -> None:
        """The press is cancelled, and the sensor is about to go inactive."""

    def _finish(self, contact: Contact, cancelled: bool) -> None:
        """The owner has let go."""


def _is_owner(pointer: Pointer, sensor: PointingSensor) -> bool:
    return (owner := sensor._owner) is not None and contest_of(owner).pointer is pointer  # noqa: SLF001


def _accept_with_tap(contact: Contact) -> None:
    """All the sensors of a node answer together, and a tap on them also clicks."""
    contact.accept(sharing=[rival for rival in contact.rivals if rival.recognizer.is_sensor or rival.recognizer.is_tap])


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
            if rival.recognizer.moves_camera or (rival.recognizer.drags_node and rival.node not in ancestors):
                rival.reject()

    def _moved_over(self, pointer: Pointer) -> None:
        if pointer not in self._over or (self._owner and not _is_owner(pointer, self)):
            return
        assert pointer.hit is not None
        assert self.node is not None
        hit, frame = pointer.hit, pointer.view.world_matrix(self.node)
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


@dataclass(slots=True)
class _Hover:
    """The sensors that one pointer is over, and those that it worked when it last moved."""

    position: Vec2 | None = None
    over: list[PointingSensor] = field(default_factory=list)
    worked: list[PointingSensor] = field(default_factory=list)

    def active(self, pointer: Pointer) -> list[PointingSensor]:
        return [sensor for sensor in dict.fromkeys(self.worked + self.over) if _is_owner(pointer, sensor)]


class SensorHover:
    """Sends `is_over` and the hit outputs, in X3D's order."""

    def __init__(self) -> None:
        self._hovers: dict[Pointer, _Hover] = {}

    def hint(self) -> tuple[bool, str]:
        """Whether a mouse or pen is on a sensor, and that sensor's description."""
        sensors = [
            sensor
            for pointer, hover in self._hovers.items()
            for sensor in hover.active(pointer) + hover.over
            if pointer.device is not Device.TOUCH and is_working(sensor)
        ]
        return bool(sensors), next((sensor.description for sensor in sensors if sensor.description), "")

    def move(self, pointer: Pointer, resting: bool = False) -> None:
        answering = _answering(pointer)
        if not answering and pointer not in self._hovers:
            return
        hover = self._hovers.setdefault(pointer, _Hover())
        moved, hover.position = not resting and hover.position != pointer.position, pointer.position
        hover.worked = hover.active(pointer)
        if hover.worked:  # a pointer that works a sensor wakes no other
            answering = [sensor for sensor in answering if sensor in hover.worked]
        left, hover.over = [sensor for sensor in hover.over if sensor not in answering], answering
        entered = [sensor for sensor in (*left, *answering) if sensor._set_over(pointer, sensor in answering)]  # noqa: SLF001
        for sensor in answering:
            if moved or sensor in entered:
                sensor._moved_over(pointer)  # noqa: SLF001
        if not (hover.over or hover.worked):
            del self._hovers[pointer]

    def follow(self, pointer: Pointer) -> None:
        """The tree has changed, or the pointer has left."""
        if pointer in self._hovers:
            self.move(pointer, resting=True)

    def after_release(self, pointer: Pointer) -> None:
        """A mouse or pen may now be over sensors that it could not wake while it worked another."""
        if pointer.device is not Device.TOUCH:
            self.follow(pointer)


def _answering(pointer: Pointer) -> list[PointingSensor]:
    """The enabled sensors that take a pointer's device, of the innermost node under it that has any."""
    if pointer.hit is not None and pointer.hover and pointer.hover[0].node is pointer.hit.node:
        for node, _ in pointer.hover:
            if sensors := [
                each for each in node.attached(PointingSensor) if each.enabled and pointer.device in each.devices
            ]:
                is_gone = not is_alive(pointer.hover) or (pointer.presses and is_hidden(pointer.hit.node))
                return [] if is_gone else sensors
    return []
