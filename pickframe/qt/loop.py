"""Running an app's frames in Qt's event loop."""

import logging
import math
import signal
import threading
import time
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from qtpy.QtCore import QEventLoop, QObject, Qt, QTimer, Signal
from qtpy.QtWidgets import QApplication

from pickframe.app.pacer import LONGEST_SLEEP, Pacer, waits
from pickframe.app.screen import HostedEngine
from pickframe_input.qt_binding import contained, is_alive

_log = logging.getLogger("pickframe")

_LONGEST_TIMER = 3600  # seconds; a QTimer's milliseconds must fit 32 bits
_SLOW_PASS = 0.02  # seconds for one pass of Qt's loop, after which more input may be waiting
_MOST_PASSES = 3  # before a frame, so that a host that is always slow still gets its frames


class QtLoop(QObject):
    """Runs a frame whenever the engine needs one, and gets errors and Ctrl-C out of Qt's event loop.

    `on_wake` is called on Qt's thread after a wake, if a frame could start then.
    """

    _wake_signal = Signal()  # carries a wake from any thread to Qt's

    def __init__(self, engine: HostedEngine, on_wake: Callable[[], None]) -> None:
        super().__init__()
        self._engine, self._on_wake = engine, on_wake
        self.pacer = Pacer(engine)
        self._timer = _single_shot(self._hear_input)
        self._next_pass = _single_shot(self._frame)
        self._passes, self._pass_began = 0, 0.0
        self._wake_signal.connect(self._reschedule, Qt.ConnectionType.QueuedConnection)
        self._woken = self._runs_loop = self._stopped = False
        self._itself = weakref.ref(self)  # dead, as the signal is, once the garbage collector takes this object
        self._pausing: QEventLoop | None = None
        self.error: BaseException | None = None
        """What ended the app, if anything did."""

    def is_live(self) -> bool:
        """Whether the app is open, has not failed, and is still this loop's to run."""
        return not (self._engine.closed or self._stopped) and self.error is None

    def can_step(self) -> bool:
        """Whether a frame may start. None may in a replay's pause or under a handler's dialog, though Qt runs on."""
        return self.is_live() and self._pausing is None and not self._engine.updating

    def wake(self) -> None:
        """Have the next frame scheduled again. Any thread may call this."""
        if not self._woken and self._itself() is self and is_alive(self):
            self._woken = True
            self._wake_signal.emit()

    def pause(self, seconds: float) -> None:
        """Let Qt handle its events for a while, and run no frame meanwhile."""
        loop = QEventLoop()
        timer = _single_shot(loop.quit)
        self._pausing = loop
        try:
            with self._interruptible():
                for part in waits(seconds):
                    timer.start(math.ceil(part * 1000))
                    if not self.is_live() or loop.exec() < 0:  # it gives -1 if the application is quitting
                        break
        finally:
            timer.stop()
            self._pausing = None
            self.pacer.start()
            self.wake()
        if self.error is not None:
            raise self.error

    def run(self, is_shown: Callable[[], bool]) -> None:
        """Run Qt's event loop until the app ends or is no longer shown, and then close the app."""
        heartbeat = QTimer()
        heartbeat.timeout.connect(lambda: None if self.is_live() and is_shown() else self._leave_loops())
        heartbeat.start(round(LONGEST_SLEEP * 1000))
        self._runs_loop = True
        self.pacer.start()
        try:
            with self._interruptible():
                QApplication.exec()
        finally:
            self._runs_loop = False
            heartbeat.stop()
            self._engine.close()

    def stop(self) -> None:
        """Run no more frames, and make `run` and `pause` return."""
        self._stopped = True
        for timer in self._timer, self._next_pass:
            if is_alive(timer):
                timer.stop()
        self._leave_loops()

    @contextmanager
    def guarded(self) -> Iterator[None]:
        """End the app if the block raises. PySide6 would meet the error again in every frame, and PyQt6 would abort."""
        try:
            yield
        except BaseException as error:
            self.error = error
            awaited = self._runs_loop or self._pausing is not None
            if not awaited and not isinstance(error, SystemExit):
                _log.error("the scene can no longer be shown: %s", error, exc_info=error)
            self._leave_loops()
            with contained():
                self._engine.close()
            if not awaited and isinstance(error, SystemExit):
                raise

    @contextmanager
    def _interruptible(self) -> Iterator[None]:
        """Qt swallows a KeyboardInterrupt raised in its loop, so keep it until the loop has ended."""

        def interrupt(*_: object) -> None:
            if self.pacer.frame_thread is not None:  # a handler may be stuck; `guarded` catches this
                raise KeyboardInterrupt
            self.error = KeyboardInterrupt()
            self._leave_loops()

        on_main = threading.current_thread() is threading.main_thread()
        ours = on_main and signal.getsignal(signal.SIGINT) is signal.default_int_handler
        if ours:
            signal.signal(signal.SIGINT, interrupt)
        try:
            yield
        finally:
            if ours:
                signal.signal(signal.SIGINT, signal.default_int_handler)
                if isinstance(self.error, KeyboardInterrupt):
                    self._engine.close()

    def _leave_loops(self) -> None:
        if self._pausing is not None:
            self._pausing.quit()
        if self._runs_loop:
            QApplication.exit()

    def _reschedule(self) -> None:
        self._woken = False
        if self.can_step():
            with self.guarded():
                self._on_wake()
                if self._next_pass.isActive():  # the frame that is about to run schedules the next
                    return
                if (delay := self.pacer.delay()) is None:
                    self._timer.stop()
                elif not (self._timer.isActive() and self._timer.remainingTime() <= delay * 1000):
                    self._timer.start(math.ceil(min(delay, _LONGEST_TIMER) * 1000))

    def _hear_input(self, passes: int = 1) -> None:
        """Let Qt's loop go round before the frame, since it runs due timers ahead of the input that is waiting."""
        self._passes, self._pass_began = passes, time.perf_counter()
        self._next_pass.start(0)

    def _frame(self) -> None:
        if self._passes < _MOST_PASSES and time.perf_counter() - self._pass_began > _SLOW_PASS:
            self._hear_input(self._passes + 1)
        elif self.can_step():
            with self.guarded():
                self.pacer.frame()


def _single_shot(callback: Callable[[], None]) -> QTimer:
    """A precise timer that calls `callback` once each time it is started."""
    timer = QTimer()
    timer.setSingleShot(True)
    timer.setTimerType(Qt.TimerType.PreciseTimer)
    timer.timeout.connect(callback)
    return timer
