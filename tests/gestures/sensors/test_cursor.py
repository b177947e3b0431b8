"""The cursor that a private X server really shows over a glfw window."""

import ctypes
import os
import subprocess
import sys
import time

from support import x11
from support.stage import A, B, C

PATIENCE = 30  # seconds; only a failing test waits this long
PROGRAM = """
import pickframe as pf
from support.stage import three_cards

scene = three_cards()
scene.find("a").attach(pf.TouchSensor())
once = scene.find("c").attach(pf.TouchSensor())
once.touch_time.subscribe(lambda _: setattr(once, "enabled", False))
pf.App(scene, size=(320, 240), title="hand-cursor").run()
"""
XC_HAND2 = 60


class CursorImage(ctypes.Structure):
    _fields_ = (
        ("position", ctypes.c_short * 2),
        ("size", ctypes.c_ushort * 2),
        ("hot_spot", ctypes.c_ushort * 2),
        ("serial", ctypes.c_ulong),
        ("pixels", ctypes.POINTER(ctypes.c_ulong)),
    )


def cursor(display):
    """The pixels of the cursor on show."""
    fixes = ctypes.CDLL("libXfixes.so.3")
    fixes.XFixesGetCursorImage.restype = ctypes.POINTER(CursorImage)
    with x11.connect(display) as (xlib, connection):
        image = fixes.XFixesGetCursorImage(connection)
        width, height = image.contents.size
        pixels = image.contents.pixels[: width * height]
        xlib.XFree(image)
    return pixels


def system_hand(display):
    """The pixels of X's own hand, shown for a moment on the desktop."""
    with x11.connect(display) as (xlib, connection):
        xlib.XCreateFontCursor.restype = ctypes.c_ulong
        root = ctypes.c_ulong(xlib.XDefaultRootWindow(connection))
        xlib.XDefineCursor(connection, root, ctypes.c_ulong(xlib.XCreateFontCursor(connection, XC_HAND2)))
        xlib.XSync(connection, 0)
        pixels = cursor(display)
        xlib.XUndefineCursor(connection, root)
    return pixels


def test_the_hand_shows_over_an_enabled_sensor_and_while_it_is_worked_and_nowhere_else(xvfb):
    env = os.environ | {"DISPLAY": xvfb, "WGPU_BACKEND_TYPE": "Vulkan"}

    def xdotool(words):
        return subprocess.check_output(["xdotool", *words.split()], env=env, timeout=PATIENCE)

    xdotool("mousemove 1500 1100")
    hand = system_hand(xvfb)
    assert cursor(xvfb) != hand
    with subprocess.Popen([sys.executable, "-c", PROGRAM], env=env) as program:
        try:
            window = int(xdotool("search --sync --onlyvisible --name hand-cursor"))
            steps = [(A, "", True), (B, "", False), (C, "", True), (C, "click 1", False)]
            steps += [(A, "mousedown 1", True), (B, "", True), (B, "mouseup 1", False)]
            for (x, y), then, wanted in steps:
                xdotool(f"mousemove --window {window} {x} {y} {then} sleep 0.1")
                deadline = time.monotonic() + PATIENCE
                while (cursor(xvfb) == hand) != wanted:
                    assert time.monotonic() < deadline, f"at {x}, {y} {then} the hand should be {wanted}"
                    time.sleep(0.02)
        finally:
            program.kill()
            xdotool("mouseup 1 mousemove 1500 1100")
