"""The times of Qt's events, on the app's clock."""

import time
from itertools import pairwise

import pytest
from qtpy.QtCore import QEvent, QPoint, QPointF, Qt
from qtpy.QtGui import QKeyEvent, QMouseEvent, QWheelEvent
from qtpy.QtWidgets import QApplication

import pickframe as pf
from pickframe.qt import SceneWidget
from support.waiting import let_pass

pytestmark = pytest.mark.usefixtures("qt")

AT, PLAIN = QPointF(50, 50), Qt.KeyboardModifier.NoModifier
LEFT, NONE = Qt.MouseButton.LeftButton, Qt.MouseButton.NoButton
EVENTS = {
    "pointer_down": lambda: QMouseEvent(QEvent.Type.MouseButtonPress, AT, AT, LEFT, LEFT, PLAIN),
    "pointer_move": lambda: QMouseEvent(QEvent.Type.MouseMove, AT, AT, NONE, LEFT, PLAIN),
    "pointer_up": lambda: QMouseEvent(QEvent.Type.MouseButtonRelease, AT, AT, LEFT, NONE, PLAIN),
    "wheel": lambda: QWheelEvent(AT, AT, QPoint(), QPoint(0, 120), NONE, PLAIN, Qt.ScrollPhase.NoScrollPhase, False),
    "key_down": lambda: QKeyEvent(QEvent.Type.KeyPress, Qt.Key.Key_A, PLAIN, "a"),
}


class Window:
    """A widget whose app is stepped by hand, since Qt's loop never runs."""

    def __init__(self):
        self.widget, self.times = SceneWidget(pf.Scene(), size=(100, 100)), []
        self.app = self.widget.app
        self.app.events.filter(lambda event: event.type in EVENTS).subscribe(lambda e: self.times.append(e.time))

    def send(self, kind, milliseconds):
        event = EVENTS[kind]()
        if hasattr(event, "setTimestamp"):
            event.setTimestamp(milliseconds)
        else:  # PyQt6
            event.timestamp = lambda: milliseconds
        QApplication.sendEvent(self.widget, event)


@pytest.mark.parametrize("dt", [1 / 60, 100])
@pytest.mark.parametrize("first", [1, 2**32 - 1000, 2**40], ids=["small", "wrapping", "64 bits"])
def test_a_burst_keeps_its_durations_even_as_the_first_input_and_is_not_in_the_future(first, dt):
    window = Window()
    for kind, later in zip(EVENTS, [0, 60, 400, 1900, 2000], strict=True):
        window.send(kind, first + later if first > 2**32 else (first + later) % 2**32)
    window.app.step(dt)
    assert [b - a for a, b in pairwise(window.times)] == pytest.approx([0.06, 0.34, 1.5, 0.1])
    assert window.times[-1] <= window.app.time


def test_an_event_without_a_time_takes_the_updates():
    window = Window()
    window.send("wheel", 5000)
    window.send("wheel", 0)
    window.app.step(2)
    assert window.times[0] < window.times[1] == 2


@pytest.mark.parametrize("jump", [-(10**7), -5000, 10**7])
def test_input_is_fresh_again_after_the_platforms_clock_jumps(jump):
    window = Window()
    for milliseconds in 10**8, 10**8 + jump:
        sent = time.perf_counter()
        window.send("wheel", milliseconds)
        window.app.step(1000)
        assert 0 <= window.app.time - window.times[-1] <= time.perf_counter() - sent + 0.5


def test_a_platform_clock_that_runs_slow_does_not_leave_input_ever_further_behind(monkeypatch):
    window, real, skipped = Window(), time.perf_counter, 0
    monkeypatch.setattr(time, "perf_counter", lambda: real() + skipped)
    for hour in range(1, 25):
        skipped = 3600 * hour
        window.send("wheel", round(1000 * (real() + skipped * 0.9999)))
        window.app.step(3600)
    assert window.app.time - window.times[-1] < 2  # the clocks are 8.6 s apart


@pytest.mark.parametrize("gap", [0.05, 1.5])
def test_input_that_waited_through_a_stall_keeps_its_interval_although_a_frame_runs_between(monkeypatch, gap):
    window, now = Window(), 0
    monkeypatch.setattr(time, "perf_counter", lambda: now)
    for kind, happened, heard in ("wheel", 1, 1), ("pointer_down", 2, 6), ("pointer_up", 2 + gap, 6):
        now = heard
        window.send(kind, round(1000 * happened))
        window.app.step(now - window.app.time)
    assert window.times == pytest.approx([1, 2, 2 + gap], abs=0.01)  # the clocks may drift


def test_input_is_fresh_again_after_a_pause_if_the_platforms_clock_has_stood_still(monkeypatch):
    window, now = Window(), 0
    monkeypatch.setattr(time, "perf_counter", lambda: now)
    for happened, heard in (1, 1), (2, 22), (4, 24):
        now = heard
        window.send("wheel", 1000 * happened)
        window.app.step(now - window.app.time)
    assert window.times[-1] == pytest.approx(24)


def test_times_stay_in_order_in_an_app_whose_clock_lags_real_time():
    window = Window()
    for wait in 0, 0.1, 0, 0.05:
        window.send("wheel", round(time.monotonic() * 1000))
        let_pass(wait)
        window.app.step(0.001)
    assert window.times == pytest.approx(sorted(window.times))
    assert 0 <= window.times[0] + 1e-9 <= window.app.time + 1e-9
