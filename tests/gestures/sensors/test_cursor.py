"""The cursor that a private X server really shows over a glfw window."""

import ctypes

from support import x11
from support.remote import remote, xdotool
from support.stage import A, B, C
from support.waiting import until

PROGRAM = """
import pickframe as pf
from support.remote import answer_questions
from support.stage import three_cards

scene = three_cards()
scene.find("a").attach(pf.TouchSensor())
once = scene.find("c").attach(pf.TouchSensor())
once.touch_time.subscribe(lambda _: setattr(once, "enabled", False))
app, heard = pf.App(scene, size=(320, 240), title="hand-cursor", window="glfw"), []
scene.on("pointer_move", "pointer_down", "pointer_up").subscribe(lambda event: heard.append(event.type))
answer_questions(app, globals())
app.run()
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
    xdotool(xvfb, "mousemove", 1500, 1100)
    hand = system_hand(xvfb)
    assert cursor(xvfb) != hand
    with remote(xvfb, "-c", PROGRAM) as program:
        window = int(xdotool(xvfb, "search", "--sync", "--onlyvisible", "--name", "hand-cursor"))

        def move(position):
            return ("mousemove", "--window", window, *position), "pointer_move"

        down, up = (("mousedown", 1), "pointer_down"), (("mouseup", 1), "pointer_up")
        click = ("click", 1), "pointer_up"
        steps = [(move(A), True), (move(B), False), (move(C), True), (click, False)]
        steps += [(move(A), True), (down, True), (move(B), True), (up, False)]
        for (words, event), wanted in steps:
            program.ask("heard.clear()")
            xdotool(xvfb, *words)
            program.wait(f"{event!r} in heard")  # so that a cursor which must stay is looked at after the input
            until(lambda wanted=wanted: (cursor(xvfb) == hand) == wanted, f"after {words} the hand should be {wanted}")
