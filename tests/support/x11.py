"""A private X server, and what a desktop does to windows that xdotool cannot do without a window manager."""

import ctypes
import subprocess
from contextlib import contextmanager
from ctypes import c_int, c_long, c_ulong, c_void_p

CLIENT_MESSAGE, RESOURCE_MANAGER, STRING = 33, 23, 31


class ClientMessage(ctypes.Structure):
    _fields_ = (
        ("type", c_int),
        ("serial", c_ulong),
        ("send_event", c_int),
        ("display", c_void_p),
        ("window", c_ulong),
        ("message_type", c_ulong),
        ("format", c_int),
        ("data", c_long * 17),  # padded to the size of an XEvent
    )


@contextmanager
def xvfb():
    """The DISPLAY of a new X server with no window manager."""
    # Without -noreset the server restarts, refusing clients, whenever its last client leaves.
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", "1600x1200x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            number = server.stdout.readline().strip()
            assert number, "Xvfb ended before it opened a display"
            yield f":{number}"
        finally:
            server.terminate()


@contextmanager
def connect(display):
    """Xlib and a connection to `display`; requests are carried out by the time the block ends."""
    xlib = ctypes.CDLL("libX11.so.6")
    xlib.XOpenDisplay.restype = c_void_p
    xlib.XInternAtom.restype = xlib.XDefaultRootWindow.restype = c_ulong
    connection = c_void_p(xlib.XOpenDisplay(display.encode()))
    assert connection, f"cannot open {display}"
    try:
        yield xlib, connection
    finally:
        xlib.XCloseDisplay(connection)


def press_close_button(display, window):
    with connect(display) as (xlib, connection):
        protocols, delete = (xlib.XInternAtom(connection, n, 0) for n in (b"WM_PROTOCOLS", b"WM_DELETE_WINDOW"))
        message = ClientMessage(CLIENT_MESSAGE, window=window, message_type=protocols, format=32, data=(delete,))
        xlib.XSendEvent(connection, c_ulong(window), 0, c_long(0), ctypes.byref(message))


def add_alt_graph(display):
    """Make the right Alt, whose keycode is 108, AltGr. With it, keycode 24 types "ä" in place of "q"."""
    subprocess.run(["setxkbmap", "-display", display, "us", "altgr-intl"], check=True)


def take_focus_away(display):
    with connect(display) as (xlib, connection):
        xlib.XSetInputFocus(connection, c_ulong(0), 0, c_ulong(0))


@contextmanager
def desktop_scale(display, scale):
    """Windows opened inside the block find a HiDPI desktop."""
    setting = f"Xft.dpi: {96 * scale}\n".encode()
    with connect(display) as (xlib, connection):
        root, name = c_ulong(xlib.XDefaultRootWindow(connection)), c_ulong(RESOURCE_MANAGER)
        xlib.XChangeProperty(connection, root, name, c_ulong(STRING), 8, 0, setting, len(setting))
        xlib.XSync(connection, 0)
        try:
            yield
        finally:
            xlib.XDeleteProperty(connection, root, name)
