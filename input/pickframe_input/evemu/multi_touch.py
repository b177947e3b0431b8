"""The Linux multi-touch protocols: from kernel events to fingers going down, moving and lifting."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from ..fingers import Fingers
from ..values import Phase, PointerInput, clamped
from .lines import ABS, SYN, SYN_DROPPED, SYN_MT_REPORT, SYN_REPORT, Axis, KernelEvent

SLOT, X, Y, TOOL_TYPE, TRACKING_ID, PRESSURE, DISTANCE = 0x2F, 0x35, 0x36, 0x37, 0x39, 0x3A, 0x3B
MAJOR, MINOR = 0x30, 0x31  # ABS_MT_TOUCH_MAJOR and ABS_MT_TOUCH_MINOR
_PIXELS_PER_MM = 96 / 25.4
_PALM = 2  # MT_TOOL_PALM
_SINGLE_TOUCH = {0x00: X, 0x01: Y}

MAX_CONTACTS = 256
"""Slots, or contacts in one report: more than any screen has, and few enough to match by distance."""

_Values = dict[int, int]


class _Contact(NamedTuple):
    """One contact, as one report has it."""

    name: tuple[int, int] | None  # its slot and tracking id; protocol A often gives none
    position: tuple[float, float]
    pressure: float | None
    size: tuple[float, float] | None
    is_palm: bool


class Contacts:
    """Follows one device. Each contact becomes a touch pointer with a number of its own.

    A contact that hovers is not down. One that the device calls a palm is cancelled, or never goes down.
    """

    def __init__(self, axes: Mapping[int, Axis], size: tuple[float, float]) -> None:
        self._axes, self._size = axes, size
        self._inputs: list[PointerInput] = []  # of the report being read
        self._newest = -1  # the number of the latest contact, which is its key and its pointer number
        self._fingers = Fingers[int](self._inputs.append, lambda: self._newest)
        self._contacts: dict[int, _Contact] = {}  # those of the last report, palms included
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
        self._contacts = {}
        for values in self._slots.values():
            values.pop(TRACKING_ID, None)
        self._fingers.cancel_all()
        return self._take_inputs()

    def _set(self, code: int, value: int) -> None:
        if code == SLOT:
            if not 0 <= value < MAX_CONTACTS:
                raise ValueError(f"a slot must be from 0 to {MAX_CONTACTS - 1}, not {value}")
            self._slot = value
            self._slots.setdefault(value, {})
        elif code in (X, Y, TOOL_TYPE, TRACKING_ID, PRESSURE, DISTANCE, MAJOR, MINOR):
            self._slots[self._slot][code] = value
        elif code in _SINGLE_TOUCH:
            self._unsent[_SINGLE_TOUCH[code]] = value

    def _report(self) -> list[PointerInput]:
        if self._listed is None:
            held = [(slot, values) for slot, values in self._slots.items() if values.get(TRACKING_ID, -1) >= 0]
        else:
            held = [(0, values) for values in self._listed]
        now = [self._contact(slot, values) for slot, values in held if values.get(DISTANCE, 0) <= 0]
        before, new, self._contacts = self._contacts, dict(enumerate(now)), {}
        # The nearest pairs first, among contacts that the device does not tell apart.
        pairs = sorted(
            (math.dist(last.position, contact.position), key, index)
            for key, last in before.items()
            for index, contact in new.items()
            if contact.name == last.name
        )
        for _, key, index in pairs:
            if key in before and index in new:
                contact = self._contacts[key] = new.pop(index)
                if contact.is_palm:
                    self._fingers.cancel(key, palm=True)
                if contact != before.pop(key):
                    self._fingers.report(key, Phase.MOVE, contact.position, contact.pressure, size=contact.size)
        for key in before:
            self._fingers.lift(key)
        for contact in new.values():
            self._newest += 1
            self._contacts[self._newest] = contact
            if not contact.is_palm:
                self._fingers.report(self._newest, Phase.DOWN, contact.position, contact.pressure, size=contact.size)
        return self._take_inputs()

    def _take_inputs(self) -> list[PointerInput]:
        inputs = self._inputs.copy()
        self._inputs.clear()
        return inputs

    def _contact(self, slot: int, values: _Values) -> _Contact:
        x, y = (
            self._axes[code].pixel(values.setdefault(code, round(self._unsent[code])), side)
            for code, side in zip((X, Y), self._size, strict=True)
        )
        force, pressure = self._axes.get(PRESSURE), None
        if force and force.high > force.low and PRESSURE in values:
            pressure = force.normalize(values[PRESSURE])
        name = (slot, values[TRACKING_ID]) if TRACKING_ID in values else None
        major = self._length(MAJOR, values)
        size = (major, self._length(MINOR, values) or major) if major else None
        return _Contact(name, (x, y), pressure, size, values.get(TOOL_TYPE) == _PALM)

    def _length(self, code: int, values: _Values) -> float:
        """An axis of a contact in logical pixels, or 0. Without a resolution it has no unit, and is not used."""
        resolution = self._axes[code].resolution if code in self._axes else 0
        return clamped(max(values.get(code, 0), 0) / resolution * _PIXELS_PER_MM) if resolution > 0 else 0.0
