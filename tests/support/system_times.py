"""The libraries by which Windows and macOS tell the time of the event that is being handled, imitated."""

import ctypes
import sys
from contextlib import contextmanager
from types import SimpleNamespace
from unittest.mock import patch

from pickframe_input import native_times

START = 2**31 - 100  # milliseconds; Windows's signed count turns negative soon after


@contextmanager
def system(platform):
    """A timer that is made in the block tells the `milliseconds` of the event that this yields."""
    event = SimpleNamespace(milliseconds=START)
    user32 = SimpleNamespace(GetMessageTime=lambda: ctypes.c_int32(event.milliseconds).value)
    libraries = {"user32": user32, "/usr/lib/libobjc.A.dylib": _ObjectiveC(event)}
    imitated = SimpleNamespace(**vars(ctypes) | {"CDLL": libraries.get, "WinDLL": libraries.get})
    with patch.multiple(native_times, ctypes=imitated, sys=SimpleNamespace(**vars(sys) | {"platform": platform})):
        yield event


class _ObjectiveC:
    """Each object and selector is its own name. A message needs the right type for its result."""

    def __init__(self, event):
        self._event = event

    def __getitem__(self, name):
        def send(receiver, selector):
            return {
                (b"NSApplication", b"sharedApplication", ctypes.c_void_p): "application",
                ("application", b"currentEvent", ctypes.c_void_p): "event",
                ("event", b"timestamp", ctypes.c_double): self._event.milliseconds / 1000,
            }[receiver, selector, send.restype]

        return {"objc_msgSend": send, "objc_getClass": lambda name: name, "sel_registerName": lambda name: name}[name]
