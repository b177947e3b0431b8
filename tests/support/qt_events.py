"""Running Qt's event loop from a test."""

import time

from qtpy.QtWidgets import QApplication


def wait_until(condition):
    deadline = time.monotonic() + 10
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        QApplication.processEvents()
        time.sleep(0.002)


def settle():
    for _ in range(15):
        QApplication.processEvents()
        time.sleep(0.003)
