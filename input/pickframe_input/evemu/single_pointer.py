"""Linux devices with one position: from kernel events to a pen, or to the one finger of a single-touch screen."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace

from ..values import Button, Device, Phase, PointerInput, clamped, tilt_from_degrees
from .lines import ABS, KEY, SYN, SYN_DROPPED, SYN_REPORT, Axis, KernelEvent

X, Y, PRESSURE, TILT_X, TILT_Y = 0x00, 0x01, 0x18, 0x1A, 0x1B
_RUBBER = 0x141
_MOST_TILT = 64  # degrees at the ends of an axis that has no resolution, as on Wacom's tablets
_MULTI_TOUCH = range(0x2F, 0x3E)
_PEN_TOOLS = range(0x140, 0x145)  # BTN_TOOL_PEN, RUBBER, BRUSH, PENCIL and AIRBRUSH
_BUTTONS = {
    0x14A: Button.LEFT,  # BTN_TOUCH
    0x110: Button.LEFT,  # BTN_LEFT, which some touchscreens send instead
    0x14B: Button.RIGHT,  # BTN_STYLUS
    0x14C: Button.MIDDLE,  # BTN_STYLUS2
}


def tools_at_start(events: Iterable[KernelEvent]) -> frozenset[int] | None:
    """The pen tools that were in range before the first event, or None if these are no pen's or finger's events."""
    first: dict[int, int] = {}
    for event in events:
        if event.type == ABS and event.code in _MULTI_TOUCH:
            return None
        if event.type == KEY and (event.code in _PEN_TOOLS or event.code in _BUTTONS):
            first.setdefault(event.code, event.value)
    # The kernel sends only changes, so a tool that begins by leaving was there.
    return frozenset(code for code in _PEN_TOOLS if first.get(code) == 0) if first else None


class SinglePointer:
    """Follows one device. It is a pen while a pen's tool is in range, and otherwise each touch is a new finger."""

    def __init__(self, axes: Mapping[int, Axis], size: tuple[float, float], tools: frozenset[int]) -> None:
        self._axes, self._size = axes, size
        self._values: dict[int, int] = {}
        self._keys = set(tools)
        self._last: PointerInput | None = None  # The pen in range, or the finger that is down.
        self._held: set[Button] = set()
        self._fingers = 0
        self._dropping = False

    def feed(self, event: KernelEvent) -> list[PointerInput] | None:
        """What the pen or finger did, if the event ends a report."""
        if event.type == ABS and event.code in (X, Y, PRESSURE, TILT_X, TILT_Y):
            self._values[event.code] = event.value
        elif event.type == KEY:
            (self._keys.add if event.value else self._keys.discard)(event.code)
        elif (event.type, event.code) == (SYN, SYN_DROPPED):
            self._dropping = True
        elif (event.type, event.code) == (SYN, SYN_REPORT):
            dropped, self._dropping = self._dropping, False
            return self.cancel() if dropped else self._report()
        return None

    def cancel(self) -> list[PointerInput]:
        """End the press and the hover, since what became of them is unknown."""
        self._keys.difference_update(_BUTTONS)
        held, self._held = self._held, set()
        return ([replace(self._last, phase=Phase.CANCEL)] if self._last and held else []) + self._leave()

    def _report(self) -> list[PointerInput]:
        held = {button for code, button in _BUTTONS.items() if code in self._keys}
        device = Device.PEN if self._keys.intersection(_PEN_TOOLS) else Device.TOUCH
        if device is Device.TOUCH:
            held &= {Button.LEFT}
        elif _RUBBER in self._keys:
            held = {Button.ERASER if button is Button.LEFT else button for button in held}
        present = device is Device.PEN or bool(held)
        # Tablets zero their axes as the pen goes, so it leaves from where it last was.
        inputs = self._leave() if self._last and (not present or self._last.device is not device) else []
        if present:
            now = self._sample(device)
            if now != self._last and (self._last or device is Device.PEN):
                inputs.append(now)
            self._last = now
            inputs += self._hold(now, held)
        return inputs

    def _leave(self) -> list[PointerInput]:
        last, self._last = self._last, None
        if last is None:
            return []
        ups = self._hold(last, set())
        if last.device is Device.PEN:
            return [*ups, replace(last, phase=Phase.LEAVE)]
        self._fingers += 1
        return ups

    def _hold(self, at: PointerInput, held: set[Button]) -> list[PointerInput]:
        before, self._held = self._held, held
        changes = (Phase.UP, before - held), (Phase.DOWN, held - before)
        return [replace(at, phase=phase, button=button) for phase, buttons in changes for button in sorted(buttons)]

    def _sample(self, device: Device) -> PointerInput:
        x, y = (
            self._axes[code].pixel(self._values.get(code, self._axes[code].middle), side)
            for code, side in zip((X, Y), self._size, strict=True)
        )
        force, pressure = self._axes.get(PRESSURE), None
        if force and force.high > force.low and PRESSURE in self._values:
            pressure = force.normalize(self._values[PRESSURE])
        x, y = clamped(x), clamped(y)
        number, tilt = (0, self._tilt()) if device is Device.PEN else (self._fingers, None)
        return PointerInput(Phase.MOVE, x, y, number, device, pressure=pressure, tilt=tilt)

    def _tilt(self) -> tuple[float, float] | None:
        axes = [axis for code in (TILT_X, TILT_Y) if (axis := self._axes.get(code)) and axis.low < axis.high]
        return tilt_from_degrees(*map(self._degrees, axes)) if len(axes) == 2 else None

    def _degrees(self, axis: Axis) -> float:
        upright = 0 if axis.low < 0 else axis.middle
        lean = self._values.get(axis.code, upright) - upright
        if axis.resolution > 0:
            return math.degrees(lean / axis.resolution)
        return lean * 2 * _MOST_TILT / (axis.high - axis.low)
