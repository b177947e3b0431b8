"""Which sensors answer each of an app's pointers, and in what order their outputs come."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from pickframe.events.paths import is_alive
from pickframe.events.pointer import Pointer
from pickframe.scene.behavior import is_working
from pickframe.scene.event_target import behaviors_of
from pickframe.scene.views import Viewport
from pickframe_common.types import Vec2
from pickframe_input import Button, Device

from .pointing import PointingSensor


@dataclass(slots=True)
class _Contact:
    """One pointer's dealings with sensors."""

    position: Vec2 | None = None
    over: list[PointingSensor] = field(default_factory=list)
    active: list[PointingSensor] = field(default_factory=list)
    claimed: bool = False


class Sensing:
    """Tells pointing sensors of the pointers that are over them or hold them."""

    def __init__(self) -> None:
        self._contacts: dict[Pointer, _Contact] = {}

    def hint(self) -> tuple[bool, str]:
        """Whether a mouse or pen is on a sensor, and that sensor's description."""
        sensors = [
            sensor
            for pointer, contact in self._contacts.items()
            for sensor in contact.active + contact.over
            if pointer.device is not Device.TOUCH and is_working(sensor)
        ]
        return bool(sensors), next((sensor.description for sensor in sensors if sensor.description), "")

    def has(self, pointer: Pointer) -> bool:
        return pointer in self._contacts and self._contacts[pointer].claimed

    def holds(self, view: Viewport) -> bool:
        return any(contact.active and pointer.view is view for pointer, contact in self._contacts.items())

    def move(self, pointer: Pointer, resting: bool = False, passed: Sequence[Vec2] = ()) -> None:
        """`passed` holds the positions of the moves that were merged into this one, oldest first."""
        answering = _answering(pointer)
        if not answering and pointer not in self._contacts:
            return
        contact = self._contacts.setdefault(pointer, _Contact())
        moved, contact.position = not resting and contact.position != pointer.position, pointer.position
        if contact.active:
            answering = [sensor for sensor in answering if sensor in contact.active]
        left, contact.over = [sensor for sensor in contact.over if sensor not in answering], answering
        entered = [sensor for sensor in answering if pointer not in sensor._over]  # noqa: SLF001
        for sensor in left:
            sensor._over.discard(pointer)  # noqa: SLF001
            sensor._report_over()  # noqa: SLF001
        for sensor in entered:
            if is_working(sensor):
                sensor._over.add(pointer)  # noqa: SLF001
                sensor._report_over()  # noqa: SLF001
        for sensor in answering if moved else entered:
            if pointer in sensor._over and sensor._owner in (None, pointer):  # noqa: SLF001
                sensor._touched(pointer)  # noqa: SLF001
        for sensor in contact.active if moved or passed else ():
            if sensor._owner is pointer:  # noqa: SLF001
                sensor._dragged(pointer, passed)  # noqa: SLF001
        if not (contact.over or contact.claimed):
            del self._contacts[pointer]

    def follow(self, pointer: Pointer) -> None:
        """The tree has changed, or the pointer has left."""
        if contact := self._contacts.get(pointer):
            for sensor in contact.active:
                if sensor._owner is pointer and sensor.node and not pointer.view.tree.contains(sensor.node):  # noqa: SLF001
                    sensor._deactivate(cancelled=True)  # noqa: SLF001
            self.move(pointer, resting=True)

    def press(self, pointer: Pointer, button: Button) -> bool:
        """Says whether sensors have the pointer. One that is busy takes it all the same, and ignores it."""
        self.move(pointer)
        contact = self._contacts.get(pointer)
        if contact is None:
            return False
        if button is Button.LEFT and contact.over and is_alive(pointer.hover):
            contact.claimed = True
            for sensor in contact.over:
                if sensor._owner is None and is_working(sensor):  # noqa: SLF001
                    contact.active.append(sensor)
                    sensor._activate(pointer)  # noqa: SLF001
        return contact.claimed

    def release(self, pointer: Pointer, button: Button) -> None:
        self.move(pointer)
        if button is Button.LEFT:
            self._let_go(pointer, cancelled=False)

    def cancel(self, pointer: Pointer) -> None:
        self._let_go(pointer, cancelled=True)

    def _let_go(self, pointer: Pointer, cancelled: bool) -> None:
        contact = self._contacts.get(pointer)
        if contact is None or not contact.claimed:
            return
        active, contact.active, contact.claimed = contact.active, [], False
        for sensor in active:
            if sensor._owner is pointer:  # noqa: SLF001
                sensor._deactivate(cancelled)  # noqa: SLF001
        if not cancelled and pointer.device is not Device.TOUCH:
            self.move(pointer, resting=True)  # it may be over sensors that it could not wake until now


def _answering(pointer: Pointer) -> list[PointingSensor]:
    """The enabled sensors of the innermost node that has any."""
    if pointer.hit is not None and is_alive(pointer.hover) and pointer.hover[0].node is pointer.hit.node:
        for node, _ in pointer.hover:
            if sensors := [each for each in behaviors_of(node) if isinstance(each, PointingSensor) and each.enabled]:
                return sensors
    return []
