"""Finding the desktop that a window is to open on."""

import os
import sys

from .screen import DisplayError

_VARIABLES = {"x11": "DISPLAY", "wayland": "WAYLAND_DISPLAY"}
_HEADLESS = "a program that needs no window can use App(scene, headless=True)"


def desktops() -> list[str]:
    """Which of "windows", "cocoa", "x11" and "wayland" there are. If there is none, this raises `no_display`."""
    if native := {"win32": "windows", "darwin": "cocoa"}.get(sys.platform):
        return [native]
    if found := [name for name, variable in _VARIABLES.items() if os.environ.get(variable)]:
        return found
    raise no_display("neither DISPLAY nor WAYLAND_DISPLAY is set")


def no_display(cause: str, cure: str = _HEADLESS) -> DisplayError:
    """The error for a window that cannot open."""
    return DisplayError(
        f"there is no display to open a window on ({cause}). Run this on a desktop or under xvfb-run; {cure}."
    )
