"""Showing an app's frames in a Qt widget."""

import html
from abc import ABC, abstractmethod

import numpy as np
from qtpy.QtCore import QRectF, Qt, QThread
from qtpy.QtGui import QCursor, QImage, QPainter, QRegion
from qtpy.QtWidgets import QToolTip, QWidget

from pickframe.app.screen import HostedEngine, Screen
from pickframe_common.types import Array
from pickframe_input.qt_binding import is_alive
from pickframe_input.qt_filter import when_destroyed
from pickframe_renderer.spatial.viewpoint import Box

from .loop import QtLoop


class WidgetScreen(Screen, ABC):
    """The base of every screen in a widget: its size, its cursor, and frames in Qt's event loop."""

    is_watched = is_running = True

    def __init__(self, engine: HostedEngine, widget: QWidget) -> None:
        self._engine = engine
        self._widget: QWidget | None = widget
        self._loop = QtLoop(engine, self._show_latest)
        self._hand, self._tooltip = False, ""
        self._own_cursor: QCursor | None = None  # the widget's, while the app's is shown in its place
        self._own_tooltip = ""
        when_destroyed(widget, self._on_destroyed)

    @property
    def widget(self) -> QWidget | None:
        """None once Qt has begun to destroy it."""
        return self._widget if self._widget is not None and is_alive(self._widget) else None

    # For the engine

    def poll(self) -> None:
        if (widget := self.widget) is not None:
            size = widget.width(), widget.height()
            self._engine.resize(self._engine.window.fitted(size, widget.devicePixelRatioF()))

    def present(self, changed: bool) -> None:
        self._show_latest()
        self.wake()

    def wake(self) -> None:
        self._loop.wake()

    def pause(self, seconds: float) -> None:
        self._loop.pause(seconds)

    def resize(self, size: tuple[float, float]) -> None:
        if self.widget is not None and self.widget.isWindow():  # otherwise its layout decides
            self.widget.resize(*(max(round(side), 1) for side in size))

    def set_cursor(self, hand: bool, tooltip: str) -> None:
        if (widget := self.widget) is None:
            return
        if hand and not self._hand:
            self._own_cursor = widget.cursor() if widget.testAttribute(Qt.WidgetAttribute.WA_SetCursor) else None
            widget.setCursor(Qt.CursorShape.PointingHandCursor)
        elif self._hand and not hand:
            widget.unsetCursor() if self._own_cursor is None else widget.setCursor(self._own_cursor)
        if tooltip != self._tooltip:
            if not self._tooltip:
                self._own_tooltip = widget.toolTip()
            QToolTip.hideText()
            widget.setToolTip(_as_rich_text(tooltip) or self._own_tooltip)
        self._hand, self._tooltip = hand, tooltip

    def run(self) -> None:
        if QThread.currentThread().loopLevel() or self.widget is None:
            raise RuntimeError("Qt's event loop is running, and runs this App already: there is no need for run()")
        window = self.widget.window()
        window.show()
        try:
            self._loop.run(lambda: self.widget is not None and self.widget.window().isVisible())
        finally:
            if is_alive(window):
                window.close()
        if self._loop.error is not None:
            raise self._loop.error

    def close(self) -> None:
        self._loop.stop()
        self.set_cursor(False, "")
        if (widget := self.widget) is not None:
            widget.update()

    # For the widget

    def follow_widget(self) -> None:
        """Give the app the widget's size, unless a replay or a handler is under way."""
        if self._loop.can_step():
            with self._loop.guarded():
                self.poll()

    @abstractmethod
    def _show_latest(self) -> None:
        """Ask for a repaint if there is something new to show."""

    def _end(self) -> None:
        """The widget has been destroyed."""
        self._engine.close()

    def _on_destroyed(self) -> None:
        self._widget = None
        self._end()


class QtScreen(WidgetScreen):
    """A SceneWidget's screen. Frames are read back and painted, which works on every adapter and under widgets."""

    def __init__(self, engine: HostedEngine, widget: QWidget) -> None:
        super().__init__(engine, widget)
        self._pixels: Array = np.zeros(0)
        self._shown = -1  # the number of the frame in those
        engine.draws = False  # until the widget is shown

    def close(self) -> None:
        self._pixels = np.zeros(0)
        super().close()
        if (widget := self.widget) is not None and widget.isWindow() and self._loop.error is None:
            widget.close()

    def set_visible(self, visible: bool) -> None:
        """A hidden widget's app goes on with its timers and input, but draws nothing."""
        self._engine.draws = visible
        self.wake()

    def paint(self, region: QRegion) -> None:
        """Paint the latest frame, or the error that ended the app."""
        if (widget := self.widget) is None:
            return
        self.follow_widget()
        if region.united(widget.visibleRegion()) == region:  # otherwise only a part of a newer frame would be seen
            self._read_frame(widget)
        with QPainter(widget) as painter:
            if isinstance(self._loop.error, Exception):
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(widget.rect(), flags, str(self._loop.error))
            elif self._pixels.size:
                height, width = self._pixels.shape[:2]
                image = QImage(self._pixels.data, width, height, 4 * width, QImage.Format.Format_RGBX8888)
                painter.drawImage(self._place(widget, (0, 0, *self._engine.window.pixels)), image)
                self.presented_frames += 1

    def _show_latest(self) -> None:
        """Ask for a repaint if there is a newer frame. A snapshot can draw one too, and no step then follows."""
        if self.widget is not None and self._engine.draws and self._shown != self._engine.frame_number:
            self._read_frame(self.widget)

    def _read_frame(self, widget: QWidget) -> None:
        """Copy what has changed, and ask for a repaint of that."""
        if not self._loop.is_live() or self._engine.updating:  # a handler's edits may be half done
            return
        with self._loop.guarded():
            change, before = self._engine.read_frame(self._shown), self._pixels
            self._pixels, self._shown = change.applied_to(before), change.number
            if self._pixels is not before:
                widget.update()
            for box in change.parts:  # at a fractional pixel ratio, Qt may round an edge either way
                widget.update(self._place(widget, box).toAlignedRect().adjusted(-1, -1, 1, 1))

    def _place(self, widget: QWidget, box: Box) -> QRectF:
        """Where a box of the frame is in the widget. Their sizes differ only in a replay, whose log sets the app's."""
        width, height = self._engine.window.size
        fit = min(widget.width() / max(width, 1), widget.height() / max(height, 1))
        left, top, right, bottom = (side * fit / self._engine.window.pixel_ratio for side in box)
        return QRectF(left, top, right - left, bottom - top)


def _as_rich_text(text: str) -> str:
    """Qt reads a tooltip that looks like HTML as HTML. A description is plain text."""
    return f"<p style='white-space:pre-wrap'>{html.escape(text)}</p>" if "<" in text or "&" in text else text
