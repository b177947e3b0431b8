"""One viewer's fingers, pen, mouse, wheel and keys, as an app's input."""

import math

from pickframe.constants import WHEEL_ZOOM
from pickframe_input import Device, Feed, KeyInput, KeyPhase, Phase
from pickframe_input.fingers import Fingers
from pickframe_input.mouse import Mouse
from pickframe_input.source import QueueFeed
from pickframe_input.stamps import MillisecondClock
from pickframe_input.values import clamped, tilt_from_degrees

from .messages import Blur, InputReport, Key, Pointer, Stamped, Text, Wheel

MAX_HELD = 32
"""Fingers, and also keys, that one viewer can hold. Any more are ignored until they lift."""

_WHEEL_UNITS = 1.0, 100 / 3, 100.0  # for a pixel, a line and a page: a notch scrolls three lines, or one page


class ViewerSource:
    """Turns a page's reports into input, with pointer numbers, a clock and a screen that no other viewer has."""

    def __init__(self) -> None:
        self.size = 1.0, 1.0
        """Of the page's element, in the middle of which the app's picture is fitted."""
        self.is_pressing = False
        """Whether a finger, pen or button is down. It is true from before a down is pushed until after its end is."""
        # The size at each held pointer's down, so that it stays at rest if the element is resized.
        self._pressed_in: dict[tuple[str, int], tuple[float, float]] = {}
        self._keys: dict[str, str] = {}  # the names that they went down with, by code

    def start(self, push: Feed) -> None:
        assert isinstance(push, QueueFeed)
        self._feed, self._clock = push, MillisecondClock(push.time)
        push.stamp_by(self._clock)
        self._mouse = Mouse(push, Device.MOUSE, push.new_pointer())
        self._pen = Mouse(push, Device.PEN, push.new_pointer())
        self._fingers = Fingers[int](push.send, push.new_pointer)  # by the DOM's id
        push.screen = push.new_pointer()

    def stop(self) -> None:
        """There is nothing to free: the connection belongs to the viewer."""

    def take(self, report: InputReport, shown: float | None = None) -> None:
        """Push the input that a report stands for. `shown` is the time of the frame that the page was showing."""
        self._feed.shown = shown
        self._feed.stamp = self._clock.stamp(report.time) if isinstance(report, Stamped) else None
        self._feed.palms.screen_size = self.size
        if isinstance(report, Pointer) and report.phase is Phase.DOWN:
            self.is_pressing = True
            self._pressed_in.setdefault(_key(report), self.size)
        match report:
            case Pointer(device="touch"):
                self._on_finger(report)
            case Pointer(device="pen"):
                self._pen.pressure, self._pen.tilt = report.pressure, report.tilt and tilt_from_degrees(*report.tilt)
                self._on_mouse(self._pen, report)
            case Pointer():
                self._on_mouse(self._mouse, report)
            case Wheel() if self._is_on_picture(report):
                # Browsers report a pinch by a factor of e as 100 pixels.
                unit = 1 / math.log(WHEEL_ZOOM) if report.pinch else _WHEEL_UNITS[report.mode]
                self._mouse.position, self._mouse.modifiers = self._position(report), report.modifiers
                self._mouse.scroll(report.dx * unit, report.dy * unit)
            case Key(down=True) if report.code in self._keys or len(self._keys) < MAX_HELD:
                name = self._keys.setdefault(report.code, report.key)
                self._feed.send(KeyInput(KeyPhase.DOWN, name, report.modifiers))
            case Key(down=False) if report.code in self._keys:
                self._feed.send(KeyInput(KeyPhase.UP, self._keys.pop(report.code), report.modifiers))
            case Text():
                self._feed.send(KeyInput(KeyPhase.CHAR, report.text, report.modifiers))
            case Blur():
                self._let_go(report.pointers)
        held = [("touch", finger) for finger in self._fingers]
        held += [(name, 0) for name, mouse in (("mouse", self._mouse), ("pen", self._pen)) if mouse.held]
        self._pressed_in = {key: self._pressed_in.get(key, self.size) for key in held}
        self.is_pressing = bool(held)

    def _let_go(self, pointers: bool) -> None:
        while self._keys:
            self._feed.send(KeyInput(KeyPhase.UP, self._keys.popitem()[1]))
        if pointers:
            self._fingers.cancel_all()
            for mouse in self._mouse, self._pen:
                mouse.cancel()
                mouse.cross(inside=False)

    def _on_finger(self, report: Pointer) -> None:
        if report.phase is not Phase.MOVE and report.phase is not Phase.UP:
            self._fingers.cancel(report.id)  # at a down or a leave, it is still held only if its end was lost
        if report.phase is not Phase.DOWN or (len(self._fingers) < MAX_HELD and self._is_on_picture(report)):
            scale, position = self._scale(report), self._position(report)
            size = report.size and (clamped(report.size[0] * scale), clamped(report.size[1] * scale))
            self._fingers.report(report.id, report.phase, position, report.pressure, report.modifiers, size)

    def _on_mouse(self, mouse: Mouse, report: Pointer) -> None:
        if report.phase is Phase.CANCEL:  # the DOM gives a cancel no position
            mouse.cancel()
            return
        mouse.position, mouse.modifiers = self._position(report), report.modifiers
        inside = report.phase is not Phase.LEAVE and self._is_on_picture(report)
        if report.phase is Phase.DOWN and inside:
            mouse.press(report.button)
        elif report.phase is Phase.UP:
            mouse.release(report.button)
        elif report.phase is Phase.MOVE and (inside or mouse.held):
            mouse.move()
        mouse.cross(inside)

    def _is_on_picture(self, report: Pointer | Wheel) -> bool:
        (x, y), (width, height) = self._position(report), self._feed.size
        return 0 <= x < width and 0 <= y < height

    def _position(self, report: Pointer | Wheel) -> tuple[float, float]:
        """Undo the fitting of the picture into the element."""
        (width, height), (own_width, own_height) = self._feed.size, self._pressed_in.get(_key(report), self.size)
        scale = self._scale(report)
        return (report.x - own_width / 2) * scale + width / 2, (report.y - own_height / 2) * scale + height / 2

    def _scale(self, report: Pointer | Wheel) -> float:
        """The app's logical pixels to one of the page's."""
        (width, height), (own_width, own_height) = self._feed.size, self._pressed_in.get(_key(report), self.size)
        return max(width / own_width, height / own_height)


def _key(report: Pointer | Wheel) -> tuple[str, int]:
    """A viewer has one mouse, which also has the wheel, one pen, and many fingers."""
    if isinstance(report, Wheel):
        return "mouse", 0
    return report.device, report.id if report.device == "touch" else 0
