"""The fingers that a source has down. Every built-in source makes its touch input here, and nowhere else."""

import itertools
from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import TypeVar

from .values import Device, Modifier, Phase, PointerInput, clamped

_Key = TypeVar("_Key", bound=Hashable)


class Fingers(dict[_Key, PointerInput]):
    """Turns a platform's reports of touches into input, in which each down gets exactly one up or cancel.

    It maps the platform's own key for each finger that is down to that finger's latest input. `new_number` gives each
    new finger its pointer number; by default that is the lowest which is free.
    """

    def __init__(self, push: Callable[[PointerInput], None], new_number: Callable[[], int] | None = None) -> None:
        self._push = push
        self._new_number = new_number or self._lowest_free_number

    def report(
        self,
        key: _Key,
        phase: Phase,
        position: tuple[float, float],
        pressure: float | None = None,
        modifiers: frozenset[Modifier] = frozenset(),
        size: tuple[float, float] | None = None,
    ) -> None:
        """Push what a finger did. The rest of a press that was cancelled, or that began elsewhere, is ignored."""
        if phase is Phase.DOWN:
            self.cancel(key)  # if the key is still down, the end of its last press was lost
            number = self._new_number()
        elif key in self:
            number = self[key].pointer
        else:
            return
        x, y = map(clamped, position)
        finger = PointerInput(phase, x, y, number, Device.TOUCH, modifiers=modifiers, pressure=pressure, size=size)
        if phase in (Phase.DOWN, Phase.MOVE):
            self[key] = finger
        else:
            del self[key]
        self._push(finger)

    def lift(self, key: _Key) -> None:
        """Lift a finger where it last was, if it is down."""
        if last := self.pop(key, None):
            self._push(replace(last, phase=Phase.UP))

    def cancel(self, key: _Key, palm: bool = False) -> None:
        """Cancel a finger where it last was, if it is down."""
        if last := self.pop(key, None):
            self._push(PointerInput(Phase.CANCEL, last.x, last.y, last.pointer, Device.TOUCH, palm=palm))

    def cancel_all(self) -> None:
        for key in list(self):
            self.cancel(key)

    def _lowest_free_number(self) -> int:
        taken = {finger.pointer for finger in self.values()}
        return next(number for number in itertools.count() if number not in taken)
