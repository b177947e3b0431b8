"""Clicks, double clicks and long presses."""

import math
from collections import deque
from typing import NamedTuple

from pickframe.constants import DOUBLE_CLICK_DISTANCE, DOUBLE_CLICK_TIME, LONG_PRESS_TIME, TIME_TOLERANCE
from pickframe.scene.events import EventType
from pickframe_common.types import Vec2
from pickframe_input import Button, Device

from .emitter import Emitter
from .paths import Link, Path, is_heard
from .pointer import Pointer

_RECENT_CLICKS = 32  # enough for every hand at a table to be in mid double tap


class _Click(NamedTuple):
    """A click that may become the first of a double click."""

    target: Link
    device: Device
    button: Button
    position: Vec2
    time: float


class Clicks:
    """Sends the events that follow from a press that stayed within the slop."""

    def __init__(self, emitter: Emitter) -> None:
        self._emitter = emitter
        self._clicks: deque[_Click] = deque(maxlen=_RECENT_CLICKS)

    def click(self, pointer: Pointer, button: Button, path: Path) -> None:
        if not self._emitter.is_shown(path):
            return
        click = _Click(path[0], pointer.device, button, pointer.position, pointer.time)
        self._emitter.emit(EventType.CLICK, pointer, path, button)
        # Each tap is a new pointer, so clicks are matched by place. A mouse's must also be consecutive.
        first = next((old for old in reversed(self._clicks) if _is_double(old, click)), None)
        if pointer.device is not Device.TOUCH:
            self._clicks = deque((old for old in self._clicks if old.device is not click.device), _RECENT_CLICKS)
        elif first:
            self._clicks.remove(first)
        if first:
            self._emitter.emit(EventType.DOUBLE_CLICK, pointer, path, button)
        else:
            self._clicks.append(click)

    def long_press(self, pointer: Pointer, now: float) -> None:
        for button, press in pointer.presses.items():
            due = press.since + LONG_PRESS_TIME
            if press.may_long_press and now >= due - TIME_TOLERANCE:
                press.may_long_press = False
                if is_heard(EventType.LONG_PRESS, pointer.capture):
                    press.may_click = False
                pointer.time = max(pointer.time, min(due, now))
                self._emitter.emit(EventType.LONG_PRESS, pointer, pointer.capture, button)


def _is_double(first: _Click, second: _Click) -> bool:
    return (
        first[:3] == second[:3]
        and -TIME_TOLERANCE <= second.time - first.time <= DOUBLE_CLICK_TIME + TIME_TOLERANCE
        and math.dist(first.position, second.position) <= DOUBLE_CLICK_DISTANCE[second.device]
    )
