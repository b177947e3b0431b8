"""Passing on to a host's widget the touches that no node holds."""

from collections.abc import Callable

from qtpy.QtCore import QEvent, Qt
from qtpy.QtGui import QEventPoint, QTouchEvent
from qtpy.QtWidgets import QWidget

from pickframe_input.qt_binding import is_alive

_Type, _State = QEvent.Type, QEventPoint.State
_IN_TOUCH = Qt.WidgetAttribute(122)  # WA_WState_AcceptedTouchBeginEvent, for which PyQt6 has no name


class HostTouches:
    """Makes whole sequences, from a begin to an end, of some of the points of Qt's touch events."""

    def __init__(self, widget: QWidget, send: Callable[[QEvent], bool]) -> None:
        self._widget, self._send = widget, send
        self._given: dict[int, set[int]] = {}  # Qt's touch ids, by device

    def forward(self, event: QTouchEvent, free: set[int]) -> bool:
        """Send the points that the host has, and the new ones in `free`. False if the host refuses to begin."""
        device = event.pointingDevice()
        had = self._given.pop(device.systemId(), set())
        if event.type() == _Type.TouchCancel:
            return not had or self._send(event)
        if event.type() == _Type.TouchBegin:
            had.clear()
        points = [point for point in event.points() if point.id() in had | free]
        left = (had | free) - {point.id() for point in points if point.state() == _State.Released}
        self._given[device.systemId()] = left
        if all(point.state() == _State.Stationary for point in points):
            return True
        kind = _Type.TouchBegin if not had else _Type.TouchUpdate if left else _Type.TouchEnd
        part = QTouchEvent(kind, device, event.modifiers(), points)
        if hasattr(part, "setTimestamp"):  # PyQt6 lacks it
            part.setTimestamp(event.timestamp())
        if (self._send(part) and part.isAccepted()) or had:
            return True
        left.clear()
        if is_alive(self._widget):  # the refusal has cleared this, and Qt would send the app no more of its fingers
            self._widget.setAttribute(_IN_TOUCH)
        return False
