"""Keeping the tests, and the programs that they start, from depending on the machine that runs them."""

import os
import signal
from pathlib import Path

# These would lead a toolkit to the user's desktop, or change what it does there.
_DESKTOP = (
    "DBUS_SESSION_BUS_ADDRESS",
    "DISPLAY",
    "PYGFX_",
    "PYGLFW_",
    "QT_",
    "RENDERCANVAS_",
    "SDL_",
    "WAYLAND_",
    "XCURSOR_",
    "XDG_CURRENT_DESKTOP",
    "XDG_SESSION_",
    "XMODIFIERS",
)


def isolate():
    """Change this process's environment, before any toolkit has been imported."""
    for name in list(os.environ):
        if name.startswith(_DESKTOP) and name != "QT_API":  # tests/qt can be run on either binding
            del os.environ[name]
    # A proxy stays for the tests that install packages, but must not come between a test and its own server.
    direct = os.environ.get("no_proxy") or os.environ.get("NO_PROXY") or ""
    if direct != "*":
        os.environ["no_proxy"] = os.environ["NO_PROXY"] = f"localhost,127.0.0.1,{direct}".rstrip(",")
    support = Path(__file__).parent
    os.environ["FONTCONFIG_FILE"] = str(support / "fonts.conf")
    os.environ["RENDERCANVAS_BACKEND"] = "glfw"  # fastplotlib would take Qt if that is installed
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(support.parent), os.environ.get("PYTHONPATH")]))
    # A shell has its background jobs ignore Ctrl-C, and the programs that the tests start would inherit that.
    if signal.getsignal(signal.SIGINT) is signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.default_int_handler)
