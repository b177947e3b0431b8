"""A Qt window for programs that have no Qt code of their own."""

import os

from qtpy.QtCore import qInstallMessageHandler
from qtpy.QtWidgets import QApplication

from pickframe.app.app import App
from pickframe.app.display import desktops, no_display
from pickframe.scene import Scene
from pickframe_common.types import Vector

from .widget import SceneWidget

_LAST_RESORT = "minimal"  # Qt aborts the process if no platform starts, and this one always does
_CURE = (
    "on X11, Qt needs the xcb libraries (Debian and Ubuntu: sudo apt install libxcb-cursor0 libxcb-icccm4 "
    "libxcb-keysyms1 libxcb-shape0 libxkbcommon-x11-0)"
)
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
    # Qt calls X11 "xcb", and is to try Wayland first.
    platforms = os.environ.get("QT_QPA_PLATFORM") or ";".join(reversed(desktops())).replace("x11", "xcb")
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
        raise no_display(complaints[0].strip() if complaints else f"Qt could not start on {platforms}", _CURE)
    _applications.append(application)
