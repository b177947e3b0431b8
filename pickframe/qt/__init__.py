"""Scenes in Qt applications, with real fingers and pens. Needs the extra `qt`."""

try:
    import PySide6.QtWidgets  # noqa: F401
except ImportError as error:
    raise ImportError(
        f'pickframe.qt needs PySide6, which could not be loaded ({error}). In pickframe\'s folder: pip install ".[qt]"'
    ) from error

from .widget import SceneWidget
from .window import open_window

__all__ = ["SceneWidget", "open_window"]
