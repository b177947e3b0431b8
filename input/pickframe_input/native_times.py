"""When the system's event that is being handled happened. glfw drops that time, and SDL gives the time of reading.

Each function that is made here gives the system's milliseconds, or 0. Call it from within the toolkit's callback.
"""

import ctypes
import sys
from collections.abc import Callable
from ctypes import c_double, c_int, c_long, c_uint, c_ulong, c_void_p
from typing import Any

X_HEADER = ("type", c_int), ("serial", c_ulong), ("send_event", c_int), ("display", c_void_p)
_X_BUTTON_PRESS, _X_LEAVE = 4, 8  # the types from one to the other are those of buttons, moves and crossings


class XButtonEvent(ctypes.Structure):
    """Xlib's structure, padded to the size of an XEvent. Keys, moves and crossings have `time` in the same place."""

    _fields_ = (
        *X_HEADER,
        ("window", c_ulong),
        ("root_and_subwindow", c_ulong * 2),
        ("time", c_ulong),
        ("positions_and_state", c_int * 5),
        ("button", c_uint),
        ("padding", c_long * 24),
    )


def system_timer() -> Callable[[], int] | None:
    """The timer of Windows or macOS, which remember the event that they last gave out. Elsewhere this is None."""
    if sys.platform == "win32":
        message_time = ctypes.WinDLL("user32").GetMessageTime
        return lambda: message_time() % 2**32
    return _cocoa_timer() if sys.platform == "darwin" else None


def x11_mouse_timer(display: int, window: int) -> Callable[[], int]:
    """The timer of a window's mouse, for a toolkit that offers each event to `XFilterEvent`, as glfw does.

    Xlib calls only one filter for an event, so the keys are left to the input method's.
    """
    register = ctypes.CDLL("libX11.so.6")["_XRegisterFilterByType"]
    register(c_void_p(display), c_ulong(window), _X_BUTTON_PRESS, _X_LEAVE, _x11_filter, None)
    return lambda: _x11_time.value


def _cocoa_timer() -> Callable[[], int]:
    """`NSApp.currentEvent.timestamp`. A message to nil gives 0."""
    objc = ctypes.CDLL("/usr/lib/libobjc.A.dylib")
    by_name = ctypes.CFUNCTYPE(c_void_p, ctypes.c_char_p)
    class_named, selector = by_name(("objc_getClass", objc)), by_name(("sel_registerName", objc))
    get_object = ctypes.CFUNCTYPE(c_void_p, c_void_p, c_void_p)(("objc_msgSend", objc))
    get_number = ctypes.CFUNCTYPE(c_double, c_void_p, c_void_p)(("objc_msgSend", objc))
    application = get_object(class_named(b"NSApplication"), selector(b"sharedApplication"))
    event, timestamp = selector(b"currentEvent"), selector(b"timestamp")
    return lambda: round(get_number(get_object(application, event), timestamp) * 1000) % 2**32


def _note_x11_time(display: int, window: int, event: Any, data: None) -> bool:
    _x11_time.value = event.contents.time
    return False


_x11_time = c_ulong()
_x11_filter = ctypes.CFUNCTYPE(c_int, c_void_p, c_ulong, ctypes.POINTER(XButtonEvent), c_void_p)(_note_x11_time)
# Xlib keeps the filter until the display closes, and rendercanvas polls glfw even as Python shuts down.
ctypes.pythonapi.Py_IncRef(ctypes.py_object(_x11_filter))
