"""Choosing between PySide6 and PyQt6 for QtPy, and what differs between them. Import this before `qtpy`."""

import importlib
import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType

_log = logging.getLogger("pickframe")

_CURE = 'In pickframe\'s folder: pip install ".[qt]" for PySide6, or ".[pyqt]" for PyQt6'


def _load() -> None:
    """Load the binding that the program has imported; or else the one that QT_API names, PySide6, or PyQt6.

    QtPy takes the one that is loaded. Left to itself, it would try Qt 5 first.
    """
    imported = [name for name in ("PyQt5", "PySide2", "PyQt6", "PySide6") if sys.modules.get(name)]
    if imported and not imported[0].endswith("6"):
        raise ImportError(f"pickframe needs Qt 6, but this program has imported {imported[0]}. {_CURE}, and use that")
    usual = ["PyQt6", "PySide6"] if os.environ.get("QT_API", "").lower() == "pyqt6" else ["PySide6", "PyQt6"]
    causes = []
    for name in imported[:1] or usual:
        try:
            importlib.import_module(f"{name}.QtWidgets")
            qtpy = _import_qtpy(name)
        except ImportError as error:
            causes.append(str(error))
        else:
            if qtpy.QT6:
                return
            causes.append(f"QtPy has chosen {qtpy.API_NAME}")
        if sys.modules.get(f"{name}.QtCore"):  # two bindings cannot share a process
            break
    raise ImportError(f"pickframe needs QtPy, and PySide6 or PyQt6, for Qt ({'; '.join(causes)}). {_CURE}")


def _import_qtpy(binding: str) -> ModuleType:
    """QtPy raises if QT_API has a value that it does not know, such as one meant for another library."""
    before, os.environ["QT_API"] = os.environ.get("QT_API"), binding.lower()
    try:
        return importlib.import_module("qtpy")
    finally:
        if before is None:
            del os.environ["QT_API"]
        else:
            os.environ["QT_API"] = before


_load()


def is_alive(thing: object) -> bool:
    """Whether Qt has yet to destroy the object that this wraps."""
    if sys.modules["qtpy"].PYQT6:
        return not sys.modules["PyQt6.sip"].isdeleted(thing)
    return bool(sys.modules["shiboken6"].isValid(thing))


@contextmanager
def contained() -> Iterator[None]:
    """Log what a slot or a virtual method raises, since PyQt6 would abort the process. Both bindings obey an exit."""
    try:
        yield
    except (Exception, KeyboardInterrupt):
        _log.exception("an error was raised in Qt's event loop")
