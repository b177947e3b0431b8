"""Scenes in Qt applications, with real fingers and pens. Needs the extra `qt` (PySide6) or `pyqt` (PyQt6)."""

import pickframe_input.qt_binding  # noqa: F401

from .attachment import Attachment, attach
from .widget import SceneWidget
from .window import open_window

__all__ = ["Attachment", "SceneWidget", "attach", "open_window"]
