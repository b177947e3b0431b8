"""A Qt window for programs that have no Qt code of their own."""

import os
import sys

from qtpy.QtCore import qInstallMessageHandler
from qtpy.QtWidgets import QApplication

from pickframe.app.app import App
from pickframe.app.screen import DisplayError
from pickframe.scene import Scene
from pickframe_common.types import Vector

from .widget import SceneWidget

_LAST_RESORT = "minimal"  # Qt aborts the process if no platform starts, and this one always does
_applications: list[QApplication] = []  # PyQt6 destroys one that nothing refers to


def open_window(scene: Scene, title: str = "pickframe", size: Vector = (960, 600)) -> App:
    """Show a scene in a window of its own, and return the app, to `run()` or `replay()`.

    Makes the QApplication if there is none, and raises DisplayError if that finds no display.
    """
    if QApplication.instance() is None:
        _start_qt()
    widget = SceneWidget(scene, size=size)
    widget.setWindowTitle(title)
    widget.show()
    return widget.app


def _start_qt() -> None:
    platforms = os.environ.get("QT_QPA_PLATFORM") or {"win32": "windows", "darwin": "cocoa"}.get(sys.platform)
    if not platforms:
        servers = {"wayland": "WAYLAND_DISPLAY", "xcb": "DISPLAY"}
        platforms = ";".join(name for name, variable in servers.items() if os.environ.get(variable))
    if not platforms:
        raise _no_display("neither DISPLAY nor WAYLAND_DISPLAY is set")
    complaints: list[str] = []
    previous = qInstallMessageHandler(lambda kind, context, message: complaints.append(message))
    try:
        application = QApplication(["pickframe", "-platform", f"{platforms};{_LAST_RESORT}"])
    finally:
        qInstallMessageHandler(previous)
    if application.platformName() == _LAST_RESORT:
        if hasattr(application, "shutdown"):  # PySide6 keeps it otherwise
            application.shutdown()
        del application  # the error's traceback would keep it
        raise _no_display(complaints[0].strip() if complaints else f"Qt could not start on {platforms}")
    _applications.append(application)


def _no_display(cause: str) -> DisplayError:
    return DisplayError(
        f"there is no display to open a Qt window on ({cause}). Run this on a desktop or under xvfb-run. On X11, Qt "
        "needs the xcb libraries (Debian and Ubuntu: sudo apt install libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 "
        "libxcb-shape0 libxkbcommon-x11-0)."
    )
