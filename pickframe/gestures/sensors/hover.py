"""Which pointing sensors each of an app's pointers is over. The arena decides which of them a press works."""

from dataclasses import dataclass, field

from pickframe.events.paths import is_alive
from pickframe.events.pointer import Pointer
from pickframe.scene.behavior import is_working
from pickframe.scene.core.ancestry import is_hidden
from pickframe.scene.nodes.event_target import behaviors_of
from pickframe_common.types import Vec2
from pickframe_input import Device

from .pointing import PointingSensor, is_owner


@dataclass(slots=True)
class _Hover:
    """The sensors that one pointer is over, and those that it worked when it last moved."""

    position: Vec2 | None = None
    over: list[PointingSensor] = field(default_factory=list)
    worked: list[PointingSensor] = field(default_factory=list)

    def active(self, pointer: Pointer) -> list[PointingSensor]:
        return [sensor for sensor in dict.fromkeys(self.worked + self.over) if is_owner(pointer, sensor)]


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
    """The enabled sensors of the innermost node that has any."""
    if pointer.hit is not None and pointer.hover and pointer.hover[0].node is pointer.hit.node:
        for node, _ in pointer.hover:
            if sensors := [each for each in behaviors_of(node) if isinstance(each, PointingSensor) and each.enabled]:
                is_gone = not is_alive(pointer.hover) or (pointer.presses and is_hidden(pointer.hit.node))
                return [] if is_gone else sensors
    return []
