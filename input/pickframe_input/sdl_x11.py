"""What SDL loses on X11: the times of events, and a mouse that is dragged out of the window.

For the mouse, SDL's own cure is to grab the pointer, but X sends no touches during a grab. Without one, SDL drops the
moves outside the window, and may never hear the release. It then takes the button to be down still, and drops its next
press too.
"""

import ctypes
from ctypes import c_int, c_long, c_ulong, c_void_p
from typing import Any

from .native_times import X_HEADER, XButtonEvent
from .sdl_library import sdl2

_BUTTON_RELEASE, _CORE_INPUT, _GENERIC = 5, range(2, 9), 35  # types of X event


class _GenericEvent(ctypes.Structure):
    """Xlib's XGenericEventCookie, and the start of the XIEvent that its `data` points to, which has a time there."""

    _fields_ = (*X_HEADER, ("extension_and_type", c_int * 2), ("cookie_or_time", c_ulong), ("data", c_void_p))


class _Stamper:
    """SDL's event filter. It gives each event the time of the X event before it, or 0 if that has none.

    SDL passes on a core event before it handles that. A touch has the time of the raw touch that X sends ahead of it.
    """

    def __init__(self) -> None:
        self._time = 0

    def __call__(self, _: object, pointer: Any) -> bool:
        event = pointer.contents
        if event.type != sdl2.SDL_SYSWMEVENT:
            event.common.timestamp = self._time
            return True
        address = ctypes.addressof(event.syswm.msg.contents) + sdl2.SDL_SysWMmsg.msg.offset
        core, generic = XButtonEvent.from_address(address), _GenericEvent.from_address(address)
        if core.type == _GENERIC and generic.data:
            self._time = _GenericEvent.from_address(generic.data).cookie_or_time
        else:
            self._time = core.time if core.type in _CORE_INPUT else 0
        return False


_filter = sdl2.SDL_EventFilter(_Stamper())


def use_server_times() -> None:
    """Stamp events with when they happened. SDL stamps them as it reads them, which may be after a slow frame."""
    sdl2.SDL_SetEventFilter(_filter, None)
    sdl2.SDL_EventState(sdl2.SDL_SYSWMEVENT, sdl2.SDL_ENABLE)


def find_mouse(window: Any) -> tuple[int, int, int]:
    """The mouse's x and y from the window's corner, and SDL's mask of the buttons that are really down."""
    x, y, left, top = (c_int() for _ in range(4))
    down = sdl2.SDL_GetGlobalMouseState(x, y)
    sdl2.SDL_GetWindowPosition(window, left, top)
    return x.value - left.value, y.value - top.value, down


def release_in_sdl(window: Any, button: int) -> None:
    """If SDL takes this button to be down, send its window the release that it missed."""
    info = sdl2.SDL_SysWMinfo()
    sdl2.SDL_VERSION(info.version)
    if sdl2.SDL_GetMouseState(None, None) & sdl2.SDL_BUTTON(button) and sdl2.SDL_GetWindowWMInfo(window, info):
        xlib, display = ctypes.CDLL("libX11.so.6"), c_void_p(info.info.x11.display)
        event = XButtonEvent(_BUTTON_RELEASE, window=info.info.x11.window, button=button)
        xlib.XSendEvent(display, c_ulong(event.window), False, c_long(0), ctypes.byref(event))
        xlib.XSync(display, False)
