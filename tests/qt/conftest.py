"""Qt in the test's own process is offscreen. What needs a display, or must start Qt itself, is a subprocess.

The binding is PySide6, unless QT_API=pyqt6 is set.
"""

import gc
import sys

import pytest

import pickframe.qt  # noqa: F401

# isort: split
from qtpy.QtCore import QEvent
from qtpy.QtTest import QTest
from qtpy.QtWidgets import QApplication


@pytest.fixture(scope="session")
def application():
    return QApplication(["tests", "-platform", "offscreen"])


@pytest.fixture(scope="session")
def glass(application):
    if not hasattr(QTest, "touchEvent"):
        pytest.skip("PyQt6 cannot make touches; it gets real ones from X")
    return QTest.createTouchDevice()


@pytest.fixture
def qt(application, monkeypatch):
    """Destroys the test's windows, and fails it on an error that Qt swallowed."""
    swallowed = []
    monkeypatch.setattr(sys, "excepthook", lambda kind, error, traceback: swallowed.append(error))
    yield application
    for window in application.topLevelWidgets():
        window.deleteLater()
    application.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()  # or Qt's objects would be freed during some later test, on whichever thread was running
    assert not swallowed
