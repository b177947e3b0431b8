"""The Linux multi-touch protocols: from kernel events to fingers going down, moving and lifting."""

import itertools
import math
from collections.abc import Mapping
from dataclasses import replace

from ..values import Device, Phase, PointerInput
from .lines import ABS, SYN, SYN_DROPPED, SYN_MT_REPORT, SYN_REPORT, Axis, KernelEvent

SLOT, X, Y, TOOL_TYPE, TRACKING_ID, PRESSURE, DISTANCE = 0x2F, 0x35, 0x36, 0x37, 0x39, 0x3A, 0x3B
_PALM = 2  # MT_TOOL_PALM
_SINGLE_TOUCH = {0x00: X, 0x01: Y}

MAX_CONTACTS = 256
"""Slots, or contacts in one report: more than any screen has, and few enough to match by distance."""

_Values = dict[int, int]
_ContactId = tuple[int, int] | None
"""What the device calls a contact: its slot and tracking id. Protocol A often gives none."""


class Contacts:
    """Follows one device. Each contact becomes a touch pointer with a number of its own.

    A contact that hovers is not down. A palm is followed as a contact that is cancelled already, and sends nothing.
    """

    def __init__(self, axes: Mapping[int, Axis], size: tuple[float, float]) -> None:
        self._axes, self._size = axes, size
        self._numbers = itertools.count()
        self._down: dict[int, tuple[_ContactId, PointerInput]] = {}
        self._slots: dict[int, _Values] = {0: {}}
        self._slot = 0
        self._listed: list[_Values] | None = None  # Protocol A's contacts in this report.
        self._dropping = False
        # The kernel sends only changes, so a slot's first position may have been sent before the recording
        # began. The device's single-touch position is the nearest thing known.
        self._unsent = {code: axes[code].middle for code in (X, Y)}

    def feed(self, event: KernelEvent) -> list[PointerInput] | None:
        """What the fingers did, if the event ends a report. Raises `ValueError`."""
        if event.type == ABS:
            self._set(event.code, event.value)
        elif (event.type, event.code) == (SYN, SYN_DROPPED):
            self._dropping = True
        elif (event.type, event.code) == (SYN, SYN_MT_REPORT):
            values, self._slots[self._slot] = self._slots[self._slot], {}
            self._listed = self._listed or []
            if X in values and Y in values:
                self._listed.append(values)
            if len(self._listed) > MAX_CONTACTS:
                raise ValueError(f"a report has more than {MAX_CONTACTS} contacts")
        elif (event.type, event.code) == (SYN, SYN_REPORT):
            inputs = self.cancel() if self._dropping else self._report()
            self._dropping = False
            self._listed = None if self._listed is None else []
            return inputs
        return None

    def cancel(self) -> list[PointerInput]:
        """End every contact, since what became of them is unknown."""
        down, self._down = self._down, {}
        for values in self._slots.values():
            values.pop(TRACKING_ID, None)
        return [replace(last, phase=Phase.CANCEL) for _, last in down.values() if not _is_palm(last)]

    def _set(self, code: int, value: int) -> None:
        if code == SLOT:
            if not 0 <= value < MAX_CONTACTS:
                raise ValueError(f"a slot must be from 0 to {MAX_CONTACTS - 1}, not {value}")
            self._slot = value
            self._slots.setdefault(value, {})
        elif code in (X, Y, TOOL_TYPE, TRACKING_ID, PRESSURE, DISTANCE):
            self._slots[self._slot][code] = value
        elif code in _SINGLE_TOUCH:
            self._unsent[_SINGLE_TOUCH[code]] = value

    def _report(self) -> list[PointerInput]:
        if self._listed is None:
            held = [(slot, values) for slot, values in self._slots.items() if values.get(TRACKING_ID, -1) >= 0]
        else:
            held = [(0, values) for values in self._listed]
        held = [(slot, values) for slot, values in held if values.get(DISTANCE, 0) <= 0]
        now = [((slot, each[TRACKING_ID]) if TRACKING_ID in each else None, self._touch(each)) for slot, each in held]
        before, self._down = self._down, {}
        # The nearest pairs first, among contacts that the device does not tell apart.
        pairs = sorted(
            (math.dist((last.x, last.y), (touch.x, touch.y)), number, index)
            for number, (old_name, last) in before.items()
            for index, (name, touch) in enumerate(now)
            if name == old_name
        )
        moves, new = [], dict(enumerate(now))
        for _, number, index in pairs:
            if number in before and index in new:
                name, touch = new.pop(index)
                last = before.pop(number)[1]
                touch = replace(touch, pointer=number, phase=last.phase if _is_palm(last) else touch.phase)
                self._down[number] = name, touch
                if touch != last and not _is_palm(last):
                    moves.append(touch)
        downs = []
        for name, touch in new.values():
            number = next(self._numbers)
            self._down[number] = name, replace(touch, pointer=number)
            if not _is_palm(touch):
                downs.append(replace(touch, phase=Phase.DOWN, pointer=number))
        ups = [replace(last, phase=Phase.UP) for _, last in before.values() if not _is_palm(last)]
        return [*moves, *ups, *downs]

    def _touch(self, values: _Values) -> PointerInput:
        x, y = (
            self._axes[code].pixel(values.setdefault(code, round(self._unsent[code])), side)
            for code, side in zip((X, Y), self._size, strict=True)
        )
        force, pressure = self._axes.get(PRESSURE), None
        if force and force.high > force.low and PRESSURE in values:
            pressure = force.normalize(values[PRESSURE])
        phase = Phase.CANCEL if values.get(TOOL_TYPE) == _PALM else Phase.MOVE
        return PointerInput(phase, x, y, device=Device.TOUCH, pressure=pressure)


def _is_palm(touch: PointerInput) -> bool:
    return touch.phase is Phase.CANCEL
