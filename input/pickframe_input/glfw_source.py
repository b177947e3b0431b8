"""Mouse, wheel and keys from a glfw window, through glfw's own callbacks.

rendercanvas's events are not used, because they merge moves, drop key repeats and say nothing of focus.
"""

from collections.abc import Callable
from typing import Any

import glfw
from rendercanvas.glfw import KEY_MAP, GlfwRenderCanvas

from .canvas_source import CanvasSource, FocusLoss
from .cocoa_scroll import CocoaScroll
from .mouse import Mouse
from .native_times import system_timer, x11_mouse_timer
from .rendercanvas_adapter import glfw_handle
from .source import Feed, QueueFeed
from .stamps import MillisecondClock
from .values import Button, KeyInput, KeyPhase, Modifier

_BUTTONS = {
    glfw.MOUSE_BUTTON_LEFT: Button.LEFT,
    glfw.MOUSE_BUTTON_RIGHT: Button.RIGHT,
    glfw.MOUSE_BUTTON_MIDDLE: Button.MIDDLE,
    glfw.MOUSE_BUTTON_4: Button.BACK,
    glfw.MOUSE_BUTTON_5: Button.FORWARD,
}
_MODIFIER_BITS = {
    glfw.MOD_SHIFT: Modifier.SHIFT,
    glfw.MOD_CONTROL: Modifier.CONTROL,
    glfw.MOD_ALT: Modifier.ALT,
    glfw.MOD_SUPER: Modifier.META,
}
_MODIFIER_KEYS = {modifier.capitalize(): modifier for modifier in Modifier}
_KEY_NAMES: dict[int, str] = {
    **KEY_MAP,
    **{glfw.KEY_F1 + index: f"F{index + 1}" for index in range(25)},
    glfw.KEY_SPACE: " ",
    glfw.KEY_KP_ENTER: "Enter",
    glfw.KEY_MENU: "ContextMenu",
}
_OF_MOUSE = (
    glfw.set_cursor_pos_callback,
    glfw.set_mouse_button_callback,
    glfw.set_cursor_enter_callback,
    glfw.set_scroll_callback,
)


class _Callbacks:
    """Handlers that run ahead of a window's own callbacks.

    `set_time` is given the system's milliseconds before the handlers of a mouse event, and 0 after them.
    """

    def __init__(self, canvas: GlfwRenderCanvas, set_time: Callable[[int], None]) -> None:
        if (window := glfw_handle(canvas)) is None:
            raise RuntimeError("cannot take input from a canvas that is closed")
        self._canvas, self._set_time, self._timer = canvas, set_time, system_timer()
        if not self._timer and glfw.get_platform() == glfw.PLATFORM_X11:
            display = glfw.get_x11_display()  # type: ignore[no-untyped-call]
            self._timer = x11_mouse_timer(display, glfw.get_x11_window(window))
        self._previous: list[tuple[Callable[..., Any], Callable[..., None] | None]] = []

    def add(self, install: Callable[..., Any], handler: Callable[..., None] | None = None) -> None:
        timer = self._timer if install in _OF_MOUSE else None

        def both(*arguments: object) -> None:
            self._set_time(timer() if timer else 0)
            try:
                for callback in filter(None, (handler, previous)):
                    callback(*arguments)
            finally:
                self._set_time(0)

        previous = install(glfw_handle(self._canvas), both)
        self._previous.append((install, previous))

    def remove(self) -> None:
        """Give the window, if it is still open, the callbacks it had before."""
        while self._previous:
            install, previous = self._previous.pop()
            if (window := glfw_handle(self._canvas)) is not None:
                install(window, previous)


class GlfwSource:
    """Input from a `GlfwRenderCanvas`, in logical pixels. Start and stop it on the main thread.

    The callbacks that the window had go on being called. Losing focus cancels a press. A printable key is
    named by the keyboard layout, and under Shift or AltGr by what it types; the text it types comes as `char` input.
    """

    def __init__(self, canvas: GlfwRenderCanvas) -> None:
        self._canvas = canvas
        self._keys: dict[int, str] = {}  # By scancode, so that an up has the name its down had.
        self._shifted: tuple[int, frozenset[Modifier]] | None = None  # A down that waits for the symbol it types.
        self._scale = 1.0
        self._scale_measured_at: object = None

    def start(self, push: Feed) -> None:
        """Put this source's callbacks on the window."""
        assert isinstance(push, QueueFeed)
        self._callbacks, window = _Callbacks(self._canvas, self._set_time), glfw_handle(self._canvas)
        self._feed, self._clock = push, MillisecondClock(push.time)
        push.stamp_by(self._clock)
        self._push, self._mouse = push.send, Mouse(push)
        self._mouse.position = self._logical(window, *glfw.get_cursor_pos(window))
        self._keys, self._shifted = {}, None
        self._cocoa = CocoaScroll() if glfw.get_platform() == glfw.PLATFORM_COCOA else None
        self._hears_moves = False
        self._callbacks.add(glfw.set_cursor_pos_callback, self._on_move)
        self._callbacks.add(glfw.set_mouse_button_callback, self._on_button)
        self._callbacks.add(glfw.set_cursor_enter_callback, self._on_enter)
        self._callbacks.add(glfw.set_scroll_callback, self._on_scroll)
        self._callbacks.add(glfw.set_key_callback, self._on_key)
        self._callbacks.add(glfw.set_char_callback, self._on_char)
        self._callbacks.add(glfw.set_window_focus_callback, self._on_focus)

    def stop(self) -> None:
        """Take this source's callbacks off the window."""
        self._callbacks.remove()

    def _set_time(self, milliseconds: int) -> None:
        self._feed.stamp = self._clock.stamp(milliseconds)

    def _logical(self, window: Any, x: float, y: float) -> tuple[float, float]:
        # The cursor is in physical pixels on X11 and Windows, and in points on macOS and Wayland. Asking
        # for the window's size costs a round trip to the X server, so ask only when it has changed.
        ratio = self._canvas.get_pixel_ratio()
        state = self._canvas.get_physical_size(), ratio
        if state != self._scale_measured_at:
            width, pixels = glfw.get_window_size(window)[0], glfw.get_framebuffer_size(window)[0]
            if width and pixels:
                self._scale, self._scale_measured_at = pixels / width / ratio, state
        return x * self._scale, y * self._scale

    def _on_move(self, window: Any, x: float, y: float) -> None:
        mouse = self._mouse
        x, y = mouse.position = self._logical(window, x, y)
        if self._cocoa:
            self._hears_moves = bool(glfw.get_window_attrib(window, glfw.FOCUSED))
        width, height = self._canvas.get_logical_size()
        # After a cancel the button is still down, and the window goes on hearing of moves outside it.
        if mouse.held or (0 <= x < width and 0 <= y < height):
            mouse.move()

    def _find_cursor(self, window: Any) -> None:
        # On macOS a window without the focus gets clicks and scrolls, but no moves. Otherwise the last move is the
        # better guide, since the cursor may have gone on while this event waited.
        if self._cocoa and not self._hears_moves and not self._mouse.held:
            self._mouse.position = self._logical(window, *glfw.get_cursor_pos(window))

    def _on_button(self, window: Any, number: int, action: int, bits: int) -> None:
        if button := _BUTTONS.get(number):
            self._find_cursor(window)
            self._mouse.modifiers = _modifiers(bits)
            (self._mouse.press if action == glfw.PRESS else self._mouse.release)(button)

    def _on_enter(self, window: Any, entered: int) -> None:
        self._mouse.cross(inside=bool(entered))

    def _on_scroll(self, window: Any, left: float, up: float) -> None:
        self._find_cursor(window)
        if self._cocoa:
            left, up = self._cocoa.notches(left, up, glfw.get_time())
        self._mouse.scroll(0 - 100 * left, 0 - 100 * up)  # Subtracted, since negating 0 gives -0.0.

    def _on_key(self, window: Any, key: int, scancode: int, action: int, bits: int) -> None:
        self._push_shifted()
        released = action == glfw.RELEASE
        if released and scancode not in self._keys:
            return
        name = self._keys.pop(scancode) if released else self._keys.setdefault(scancode, _key_name(key, scancode, bits))
        modifiers = _modifiers(bits)
        if name in _MODIFIER_KEYS:
            # X11 reports the modifiers as they were before this key changed them.
            own = {_MODIFIER_KEYS[name]}
            modifiers = modifiers | own if name in self._keys.values() else modifiers - own
        self._mouse.modifiers = modifiers
        # On Linux, AltGr is a right Alt that is no modifier.
        is_shifted = bool(modifiers) or glfw.get_key(window, glfw.KEY_RIGHT_ALT) == glfw.PRESS
        if action == glfw.PRESS and is_shifted and modifiers <= {Modifier.SHIFT} and len(name) == 1:
            self._shifted = scancode, modifiers
        else:
            self._push(KeyInput(KeyPhase.UP if released else KeyPhase.DOWN, name, modifiers))

    def _push_shifted(self, symbol: str | None = None) -> None:
        """glfw gives a key's text straight after its down. A dead key has none, and keeps its plain name."""
        if self._shifted is not None:
            (scancode, modifiers), self._shifted = self._shifted, None
            name = self._keys[scancode] = symbol or self._keys[scancode]
            self._push(KeyInput(KeyPhase.DOWN, name, modifiers))

    def _on_char(self, window: Any, code: int) -> None:
        self._push_shifted(chr(code))
        self._push(KeyInput(KeyPhase.CHAR, chr(code), self._mouse.modifiers))

    def _on_focus(self, window: Any, focused: int) -> None:
        # glfw makes up a release for each held key and button right after this call. The keys need
        # theirs; the buttons' would be clicks, and are ignored because nothing is held by then.
        if not focused:
            self._hears_moves = False
            self._mouse.cancel()
            self._mouse.modifiers = frozenset()


class GlfwCanvasSource(CanvasSource):
    """A glfw canvas's own events, for an app that shares them. Losing focus cancels a press here too."""

    def start(self, push: Feed) -> None:
        super().start(push)
        self._callbacks = _Callbacks(self._canvas, self.time_next_event)
        self._callbacks.add(glfw.set_window_focus_callback, self._on_focus)
        for install in _OF_MOUSE:
            self._callbacks.add(install)

    def stop(self) -> None:
        super().stop()
        self._callbacks.remove()

    def _on_focus(self, window: Any, focused: int) -> None:
        if not focused:  # the releases that glfw makes up next would be clicks
            self._canvas.submit_event(FocusLoss())


def _modifiers(bits: int) -> frozenset[Modifier]:
    return frozenset(modifier for bit, modifier in _MODIFIER_BITS.items() if bits & bit)


def _key_name(key: int, scancode: int, bits: int) -> str:
    if key in _KEY_NAMES:
        return _KEY_NAMES[key]
    name: str | None = None if key == glfw.KEY_UNKNOWN else glfw.get_key_name(key, scancode)
    if not name:
        return "Unidentified"
    return name.upper() if bits & glfw.MOD_SHIFT and len(name.upper()) == 1 else name
