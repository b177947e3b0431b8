"""Fingers, mouse, wheel and keys from an SDL window."""

from typing import Any

from . import sdl_x11
from .cocoa_scroll import CocoaScroll
from .fingers import Fingers
from .mouse import Mouse
from .sdl_keys import Keyboard
from .sdl_library import sdl2
from .source import Feed, QueueFeed
from .stamps import MillisecondClock
from .values import Button, Phase

_BUTTONS = {
    sdl2.SDL_BUTTON_LEFT: Button.LEFT,
    sdl2.SDL_BUTTON_RIGHT: Button.RIGHT,
    sdl2.SDL_BUTTON_MIDDLE: Button.MIDDLE,
    sdl2.SDL_BUTTON_X1: Button.BACK,
    sdl2.SDL_BUTTON_X2: Button.FORWARD,
}
_PHASES = {sdl2.SDL_FINGERDOWN: Phase.DOWN, sdl2.SDL_FINGERMOTION: Phase.MOVE, sdl2.SDL_FINGERUP: Phase.UP}
_TRACKPADS = sdl2.SDL_TOUCH_DEVICE_INDIRECT_ABSOLUTE, sdl2.SDL_TOUCH_DEVICE_INDIRECT_RELATIVE
_INTERRUPTIONS = sdl2.SDL_WINDOWEVENT_FOCUS_LOST, sdl2.SDL_WINDOWEVENT_HIDDEN, sdl2.SDL_WINDOWEVENT_MINIMIZED


class SdlSource:
    """Input from one SDL window, with SDL's times and in logical pixels. Its owner gives each event to `handle`.

    Presses are cancelled when the window loses focus or is hidden. Touches on a trackpad are dropped, since they have
    no place on the screen. A pen comes as the mouse. `scale` is how many of SDL's units make a logical pixel.
    """

    def __init__(self, size: tuple[int, int], scale: float) -> None:
        self.size = size
        """The window's width and height in SDL's units. Its owner keeps this true."""
        self._scale = scale
        driver = sdl2.SDL_GetCurrentVideoDriver()
        self._is_x11 = driver == b"x11"
        self._cocoa = CocoaScroll(rounds_wheel=True) if driver == b"cocoa" else None
        # On X11, SDL makes a finger's position a fraction of the last pixel's, and elsewhere of the whole side.
        self._short_by = int(self._is_x11)
        if self._is_x11:  # SDL would grab the pointer at each press, and X sends no touches during a grab
            sdl2.SDL_SetHint(b"SDL_MOUSE_AUTO_CAPTURE", b"0")
        self.is_following_mouse = False
        """Whether a press has left the window on X11. No event may tell of its end, so the owner must keep polling."""
        self._started = False

    def start(self, push: Feed) -> None:
        """Listen."""
        assert isinstance(push, QueueFeed)
        self._feed, self._clock = push, MillisecondClock(push.time)
        push.stamp_by(self._clock)
        self._mouse, self._keyboard = Mouse(push), Keyboard(push.send)
        self._fingers = Fingers[tuple[int, int]](push.send)  # by SDL's ids for the device and the finger
        self._started = True

    def stop(self) -> None:
        """Stop listening."""
        self._started = self.is_following_mouse = False

    def follow_mouse(self, window: Any) -> None:
        """Call after each pump. While `is_following_mouse`, this asks X for the moves and releases that SDL loses."""
        if not self.is_following_mouse:
            return
        mouse, (x, y, down) = self._mouse, sdl_x11.find_mouse(window)
        self._feed.stamp = None
        position = x / self._scale, y / self._scale
        if mouse.held and mouse.is_outside and position != mouse.position:
            mouse.position = position
            mouse.move()
        for number, button in _BUTTONS.items():
            if not down & sdl2.SDL_BUTTON(number):
                mouse.release(button)
                sdl_x11.release_in_sdl(window, number)
        self.is_following_mouse = bool(down)

    def handle(self, event: Any) -> None:
        """Take one of the window's events."""
        if not self._started:
            return
        self._feed.stamp = self._clock.stamp(event.timestamp)
        self._mouse.modifiers = self._keyboard.modifiers
        match event.type:
            case sdl2.SDL_FINGERDOWN | sdl2.SDL_FINGERMOTION | sdl2.SDL_FINGERUP:
                if _is_touchscreen(event.touchId):
                    self._on_finger(event)
            case sdl2.SDL_MOUSEMOTION | sdl2.SDL_MOUSEBUTTONDOWN | sdl2.SDL_MOUSEBUTTONUP:
                if event.which != sdl2.SDL_TOUCH_MOUSEID:  # a copy of a touch would count its press twice
                    self._on_mouse(event)
            case sdl2.SDL_MOUSEWHEEL:
                self._on_wheel(event)
            case sdl2.SDL_KEYDOWN | sdl2.SDL_KEYUP:
                self._keyboard.key(event)
            case sdl2.SDL_TEXTINPUT:
                self._keyboard.type(event)
            case sdl2.SDL_WINDOWEVENT if event.event in (sdl2.SDL_WINDOWEVENT_ENTER, sdl2.SDL_WINDOWEVENT_LEAVE):
                self._mouse.cross(inside=event.event == sdl2.SDL_WINDOWEVENT_ENTER)
                self.is_following_mouse |= self._is_x11 and self._mouse.is_outside
            case sdl2.SDL_WINDOWEVENT if event.event in _INTERRUPTIONS:
                self._fingers.cancel_all()
                self._mouse.cancel()
                self._keyboard.release_all()

    def _on_mouse(self, event: Any) -> None:
        mouse = self._mouse
        mouse.position = event.x / self._scale, event.y / self._scale
        inside = 0 <= event.x < self.size[0] and 0 <= event.y < self.size[1]
        if event.type == sdl2.SDL_MOUSEMOTION:
            if inside or mouse.held:
                mouse.move()
        elif button := _BUTTONS.get(event.button):
            (mouse.press if event.type == sdl2.SDL_MOUSEBUTTONDOWN else mouse.release)(button)
        mouse.cross(inside)

    def _on_wheel(self, event: Any) -> None:
        right, up = event.preciseX, event.preciseY
        if self._cocoa:
            right, up = self._cocoa.notches(right, up, event.timestamp / 1000)
        self._mouse.position = event.mouseX / self._scale, event.mouseY / self._scale
        self._mouse.scroll(0 + 100 * right, 0 - 100 * up)  # the sums turn -0.0 into 0.0

    def _on_finger(self, event: Any) -> None:
        width, height = ((side - self._short_by) / self._scale for side in self.size)
        position, pressure = (event.x * width, event.y * height), min(max(event.pressure, 0.0), 1.0)
        key = event.touchId, event.fingerId
        self._fingers.report(key, _PHASES[event.type], position, pressure, self._keyboard.modifiers)


def _is_touchscreen(device: int) -> bool:
    """Windows sends a pen both as the mouse and as a finger of a device that SDL names "pen"."""
    places = range(sdl2.SDL_GetNumTouchDevices())
    pens = [sdl2.SDL_GetTouchDevice(place) for place in places if sdl2.SDL_GetTouchName(place) == b"pen"]
    return device not in pens and sdl2.SDL_GetTouchDeviceType(device) not in _TRACKPADS
