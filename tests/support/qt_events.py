"""Running Qt's event loop from a test."""

from qtpy.QtCore import Qt, QTimer
from qtpy.QtWidgets import QApplication

from pickframe.app import engine_of
from pickframe.constants import FRAME_TIME
from support.waiting import until


def wait_until(condition):
    until(condition, meanwhile=QApplication.processEvents)


def settle(*apps):
    """Run Qt's loop until these apps need no frame, but for a timer's, and Qt has painted what they asked for."""
    _run_timers_due_within(0)
    wait_until(lambda: all(map(_is_at_rest, apps)))
    _run_timers_due_within(FRAME_TIME)  # a frame may have been scheduled that is no longer needed


def _is_at_rest(app):
    delay = None if app.closed else engine_of(app).time_to_next_frame(0)
    return delay is None or delay > FRAME_TIME


def _run_timers_due_within(seconds):
    """Qt runs timers in the order in which they are due, so a later one of ours shows that those have run."""
    timer = QTimer()
    timer.setSingleShot(True)
    timer.setTimerType(Qt.TimerType.PreciseTimer)
    timer.start(round(seconds * 1000) + 2)
    wait_until(lambda: not timer.isActive())
    for _ in range(6):  # a frame begins up to three passes after its timer, and is painted in the passes after that
        QApplication.processEvents()
