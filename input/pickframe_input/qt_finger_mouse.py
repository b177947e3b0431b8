"""Making mouse events from fingers, for widgets that take no touches. Qt makes none for a touch that we accept."""

import math
import time

from .qt_binding import is_alive
from .values import Phase, PointerInput

# isort: split
from qtpy.QtCore import QEvent, QPointF, Qt
from qtpy.QtGui import QMouseEvent
from qtpy.QtWidgets import QApplication, QWidget

_Type, _LEFT, _NO_BUTTON = QEvent.Type, Qt.MouseButton.LeftButton, Qt.MouseButton.NoButton
_TYPES = {Phase.DOWN: _Type.MouseButtonPress, Phase.MOVE: _Type.MouseMove}
_BARRIER = Qt.WidgetAttribute.WA_NoMousePropagation


def mouse_event(widget: QWidget, phase: Phase, at: QPointF, button: Qt.MouseButton, double: bool) -> QMouseEvent:
    kind = _Type.MouseButtonDblClick if double else _TYPES.get(phase, _Type.MouseButtonRelease)
    buttons = _NO_BUTTON if phase is Phase.MOVE else button, _NO_BUTTON if phase is Phase.UP else button
    return QMouseEvent(kind, at, widget.mapToGlobal(at), *buttons, QApplication.keyboardModifiers())


class DoubleTaps:
    """Finds the second press of a double tap, by the platform's time and distance."""

    def __init__(self) -> None:
        self._first: tuple[float, tuple[float, float]] | None = None

    def completes(self, finger: PointerInput) -> bool:
        """Whether this input is a double tap's second press. Pass the moves too, since a drag does not count."""
        hints, at = QApplication.styleHints(), (finger.x, finger.y)
        if self._first and math.dist(self._first[1], at) > hints.touchDoubleTapDistance():
            self._first = None
        if finger.phase is not Phase.DOWN:
            return False
        now = time.perf_counter() if finger.time is None else finger.time
        is_second = self._first is not None and 0 <= now - self._first[0] < hints.mouseDoubleClickInterval() / 1000
        self._first = None if is_second else (now, at)
        return is_second


class ChildPresses:
    """Gives each finger on a child of the widget to that child as the mouse, if the child accepts the press.

    Sending a press is the only way to learn whether a child wants it, as a button does and a label does not. Qt cannot
    be left to do that, because it sends no more events for a touch that the widget has declined.
    """

    def __init__(self, widget: QWidget) -> None:
        self._widget, self._taps = widget, DoubleTaps()
        self._children: dict[tuple[int, int], QWidget] = {}

    def take(self, key: tuple[int, int], finger: PointerInput) -> bool:
        """Whether the finger with this key is a child's, which has then been sent it."""
        at = QPointF(finger.x, finger.y)
        child = self._widget.childAt(at.toPoint()) if finger.phase is Phase.DOWN else self._children.get(key)
        if child is None or (finger.phase is Phase.DOWN and child in self._children.values()):
            return False
        self._children[key] = child
        if finger.phase is Phase.DOWN:
            self._focus(child)
        is_taken = self._send(child, finger.phase, at, self._taps.completes(finger)) or finger.phase is not Phase.DOWN
        if finger.phase is Phase.UP or not is_taken:
            self._children.pop(key, None)
        return is_taken

    def cancel(self, *keys: tuple[int, int]) -> None:
        """Release these fingers, or all, outside their children, so that no button clicks."""
        for key in keys or list(self._children):
            if (child := self._children.pop(key, None)) is not None:
                self._send(child, Phase.UP, None, False)

    def forget(self, device: int) -> None:
        """Drop a device's fingers, none of which is down: their releases went to a popup that the child opened."""
        self._children = {key: child for key, child in self._children.items() if key[0] != device}

    def _focus(self, child: QWidget | None) -> None:
        """Focus a pressed child. Qt does that only for presses that come from the window system."""
        while child is not None and child is not self._widget:
            if child.isEnabled() and child.focusPolicy().value & Qt.FocusPolicy.ClickFocus.value:
                child.setFocus(Qt.FocusReason.MouseFocusReason)
                return
            child = child.parentWidget()

    def _send(self, child: QWidget, phase: Phase, at: QPointF | None, double: bool) -> bool:
        if not (is_alive(child) and is_alive(self._widget) and self._widget.isAncestorOf(child)):
            return False
        outermost = child
        while (parent := outermost.parentWidget()) is not None and parent is not self._widget:
            outermost = parent
        local = QPointF(-1, -1) if at is None else child.mapFrom(self._widget, at)
        event, had_barrier = mouse_event(child, phase, local, _LEFT, double), outermost.testAttribute(_BARRIER)
        outermost.setAttribute(_BARRIER)  # or the widget would hear a press that its children ignore as the mouse's
        is_accepted = QApplication.sendEvent(child, event) and event.isAccepted()
        if is_alive(outermost):
            outermost.setAttribute(_BARRIER, had_barrier)
        return is_accepted
