"""Running an app in Qt's event loop, and showing its frames in a widget."""

import html
import logging
import math
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from PySide6.QtCore import QEventLoop, QObject, QRectF, Qt, QThread, QTimer, Signal
from PySide6.QtGui import QImage, QPainter
from PySide6.QtWidgets import QApplication, QToolTip, QWidget
from shiboken6 import isValid

from pickframe.app.engine import Engine
from pickframe.app.pacer import Pacer
from pickframe.app.screen import Screen
from pickframe.scene.view import Window
from pickframe_renderer import limits

_log = logging.getLogger("pickframe")

_LONGEST_SLEEP = 250  # milliseconds; Python handles Ctrl-C only when Qt calls it
_LONGEST_TIMER = 3600  # seconds; a QTimer's milliseconds must fit 32 bits


class _Alarm(QTimer):
    """A single shot, which any thread can ask to have set anew."""

    woken = Signal()

    def __init__(self, ring: Callable[[], None], reset: Callable[[], None]) -> None:
        super().__init__()
        self._reset = reset
        self.setSingleShot(True)
        self.setTimerType(Qt.TimerType.PreciseTimer)
        self.timeout.connect(ring)
        self.woken.connect(self._on_woken, Qt.ConnectionType.QueuedConnection)

    def _on_woken(self) -> None:
        self._reset()


class QtScreen(Screen):
    """Frames are read back and painted as images, which works on every adapter and under other widgets."""

    is_watched = is_running = True

    def __init__(self, engine: Engine, widget: QWidget) -> None:
        self._engine = engine
        self._widget: QWidget | None = widget
        self._pacer = Pacer(engine)
        self._alarm = _Alarm(self._frame, self._set_alarm)
        self._image = QImage()
        self._image_draw = -1  # which of the app's draws the image shows
        self._hint = False, ""
        self._woken = self._framing = self._runs_loop = False
        self._pausing: QEventLoop | None = None
        self._error: BaseException | None = None
        engine.draws = False  # until the widget is shown
        widget.destroyed.connect(self._on_destroyed)

    # For the engine

    def poll(self) -> None:
        if (widget := self._widget) is not None:
            size = widget.width(), widget.height()
            # A widget too large for a texture, as in a scroll area, is drawn coarser.
            self._engine.resize(
                Window.checked(size, min(widget.devicePixelRatioF(), limits.FRAME_SIDE / max(*size, 1)))
            )

    def present(self, changed: bool) -> None:
        self._show_latest()
        self.wake()

    def wake(self) -> None:
        if not self._woken and isValid(self._alarm):
            self._woken = True
            self._alarm.woken.emit()

    def pause(self, seconds: float) -> None:
        end, loop = time.perf_counter() + seconds, QEventLoop()
        timer = QTimer()
        timer.setTimerType(Qt.TimerType.PreciseTimer)
        timer.timeout.connect(loop.quit)
        self._pausing = loop
        try:
            with self._interruptible():
                loop.processEvents()
                while self._is_live() and (left := end - time.perf_counter()) > 0:
                    timer.start(min(math.ceil(left * 1000), _LONGEST_SLEEP))
                    if loop.exec() < 0:  # the application is quitting
                        break
        finally:
            timer.stop()
            self._pausing = None
            self._pacer.start()
            self.wake()
        if self._error is not None:
            raise self._error

    def resize(self, size: tuple[float, float]) -> None:
        if self._widget is not None and self._widget.isWindow():  # otherwise its layout decides
            self._widget.resize(*(max(round(side), 1) for side in size))

    def set_cursor(self, hand: bool, tooltip: str) -> None:
        if (widget := self._widget) is None or (hand, tooltip) == self._hint:
            return
        if hand:
            widget.setCursor(Qt.CursorShape.PointingHandCursor)
        else:
            widget.unsetCursor()
        if tooltip != self._hint[1]:
            QToolTip.hideText()
            widget.setToolTip(_as_rich_text(tooltip))
        self._hint = hand, tooltip

    def run(self) -> None:
        if QThread.currentThread().loopLevel() or self._widget is None:
            raise RuntimeError("Qt's event loop is running, and runs this App already: there is no need for run()")
        window = self._widget.window()
        window.show()
        heartbeat = QTimer()
        heartbeat.timeout.connect(self._close_with_window)
        heartbeat.start(_LONGEST_SLEEP)
        self._runs_loop = True
        self._pacer.start()
        try:
            with self._interruptible():
                QApplication.exec()
        finally:
            self._runs_loop = False
            heartbeat.stop()
            self._engine.close()
            if isValid(window):
                window.close()
        if self._error is not None:
            raise self._error

    def close(self) -> None:
        self._image = QImage()
        if isValid(self._alarm):
            self._alarm.stop()
        self._leave_loops()
        self.set_cursor(False, "")
        if (widget := self._widget) is not None:
            widget.update()
            if widget.isWindow() and self._error is None:
                widget.close()

    # For the widget

    def set_visible(self, visible: bool) -> None:
        """A hidden widget's app goes on with its timers and input, but draws nothing."""
        self._engine.draws = visible
        self.wake()

    def follow_widget(self) -> None:
        if self._is_free():
            with self._guarded():
                self.poll()

    def paint(self) -> None:
        if (widget := self._widget) is None:
            return
        self.follow_widget()
        if self._is_live():
            with self._guarded():
                self._read_frame()
        with QPainter(widget) as painter:
            if isinstance(self._error, Exception):
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(widget.rect(), flags, str(self._error))
            elif not self._image.isNull():
                # The sizes differ only in a replay, whose log sets the app's.
                width, height = self._engine.window.size
                fit = min(widget.width() / max(width, 1), widget.height() / max(height, 1))
                painter.drawImage(QRectF(0, 0, width * fit, height * fit), self._image)

    def _show_latest(self) -> None:
        if self._widget is not None and self._image_draw != self._engine.picker.stats.draws:
            self._widget.update()

    def _read_frame(self) -> None:
        engine = self._engine
        if not engine._updating:  # under a handler's dialog, the scene may be half edited
            engine.painter.paint(engine.window)
            if self._image_draw != engine.picker.stats.draws:
                pixels = engine.painter.read(engine.window)
                height, width = pixels.shape[:2]
                self._image = QImage(pixels.tobytes(), width, height, 4 * width, QImage.Format.Format_RGBX8888).copy()
                self._image_draw = engine.picker.stats.draws

    # The loop

    def _is_live(self) -> bool:
        return not self._engine.closed and self._error is None

    def _is_free(self) -> bool:
        """Qt's loop also turns in a replay's pauses and under a handler's dialog, where no frame may start."""
        return self._is_live() and self._pausing is None and not self._engine._updating

    def _set_alarm(self) -> None:
        self._woken = False
        if self._is_free():
            self._show_latest()  # a snapshot may have made the draw that a frame would have
            with self._guarded():
                if (delay := self._pacer.delay()) is None:
                    self._alarm.stop()
                elif not (self._alarm.isActive() and self._alarm.remainingTime() <= delay * 1000):
                    self._alarm.start(math.ceil(min(delay, _LONGEST_TIMER) * 1000))

    def _frame(self) -> None:
        if self._is_free():
            with self._guarded():
                self._framing = True
                try:
                    self._pacer.frame()
                finally:
                    self._framing = False

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        """Qt would print an error and carry on, to meet it again in every frame. End the app instead."""
        try:
            yield
        except BaseException as error:
            self._error = error
            awaited = self._runs_loop or self._pausing is not None
            if not awaited and isinstance(error, Exception):
                _log.error("the scene can no longer be shown: %s", error, exc_info=error)
            self._leave_loops()
            self._engine.close()
            if not awaited and not isinstance(error, Exception):
                raise

    @contextmanager
    def _interruptible(self) -> Iterator[None]:
        """Qt swallows a KeyboardInterrupt raised in its loop, so keep it until the loop has ended."""

        def interrupt(*_: object) -> None:
            if self._framing:  # a handler may be stuck, and the frame is guarded
                raise KeyboardInterrupt
            self._error = KeyboardInterrupt()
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
                if isinstance(self._error, KeyboardInterrupt):
                    self._engine.close()

    def _leave_loops(self) -> None:
        if self._pausing is not None:
            self._pausing.quit()
        if self._runs_loop:
            QApplication.exit()

    def _close_with_window(self) -> None:
        if not self._is_live() or self._widget is None or not self._widget.window().isVisible():
            self._leave_loops()

    def _on_destroyed(self, _: QObject | None = None) -> None:
        self._widget = None
        self._engine.close()


def _as_rich_text(text: str) -> str:
    """Qt reads a tooltip that looks like HTML as HTML. A description is plain text."""
    return f"<p style='white-space:pre-wrap'>{html.escape(text)}</p>" if "<" in text or "&" in text else text
