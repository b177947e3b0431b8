"""Following a mouse that is dragged out of an SDL window on X11, where SDL itself loses it.

SDL's own cure is to grab the pointer, but X sends no touches during a grab. Without one, SDL drops the moves outside
the window, and may never hear the release. It then takes the button to be down still, and drops its next press too.
"""

import ctypes
from ctypes import c_int, c_long, c_uint, c_ulong, c_void_p
from typing import Any

from .sdl_library import sdl2

_BUTTON_RELEASE = 5  # the type of the X event


class _ButtonEvent(ctypes.Structure):
    """Xlib's XButtonEvent, padded to the size of an XEvent."""

    _fields_ = (
        ("type", c_int),
        ("serial", c_ulong),
        ("send_event", c_int),
        ("display", c_void_p),
        ("window", c_ulong),
        ("root_subwindow_and_time", c_ulong * 3),
        ("positions_and_state", c_int * 5),
        ("button", c_uint),
        ("padding", c_long * 24),
    )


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
        event = _ButtonEvent(_BUTTON_RELEASE, window=info.info.x11.window, button=button)
        xlib.XSendEvent(display, c_ulong(event.window), False, c_long(0), ctypes.byref(event))
        xlib.XSync(display, False)
