"""The libraries by which Windows and macOS tell the time of the event that is being handled, imitated."""

import ctypes
import sys
from contextlib import contextmanager
from functools import partial
from types import SimpleNamespace
from unittest.mock import patch

from pickframe_input import native_times

START = 2**31 - 100  # milliseconds; Windows's signed count turns negative soon after


@contextmanager
def system(platform):
    """A timer that is made in the block tells the `milliseconds` of the event that this yields."""
    event = SimpleNamespace(milliseconds=START)
    user32 = SimpleNamespace(GetMessageTime=lambda: ctypes.c_int32(event.milliseconds).value)
    objc = {
        "objc_getClass": lambda result, name: name,
        "sel_registerName": lambda result, name: name,
        "objc_msgSend": lambda *message: {  # each needs the right type for its result
            (ctypes.c_void_p, b"NSApplication", b"sharedApplication"): "application",
            (ctypes.c_void_p, "application", b"currentEvent"): "event",
            (ctypes.c_double, "event", b"timestamp"): event.milliseconds / 1000,
        }[message],
    }

    def prototype(result, *_):
        return lambda export: partial(export[1][export[0]], result)

    load = {"user32": user32, "/usr/lib/libobjc.A.dylib": objc}.get
    imitated = SimpleNamespace(**vars(ctypes) | {"CDLL": load, "WinDLL": load, "CFUNCTYPE": prototype})
    with patch.multiple(native_times, ctypes=imitated, sys=SimpleNamespace(**vars(sys) | {"platform": platform})):
        yield event
