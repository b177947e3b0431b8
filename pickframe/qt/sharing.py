"""Sharing a widget's input between an app and the host that the widget belongs to."""

import math
from collections.abc import Callable

from qtpy.QtCore import QEvent, QPointF, Qt
from qtpy.QtGui import QMouseEvent, QNativeGestureEvent, QTabletEvent, QTouchEvent, QWheelEvent
from qtpy.QtWidgets import QApplication, QWidget

from pickframe.app import App
from pickframe.constants import SLOP, WHEEL_ZOOM
from pickframe_input import Device, Input, Phase, PointerInput
from pickframe_input.qt_binding import is_alive
from pickframe_input.qt_source import BUTTONS, LeadPointer, QtSource

_Type, _NO_BUTTON = QEvent.Type, Qt.MouseButton.NoButton
_QT_BUTTONS = {ours: theirs for theirs, ours in BUTTONS.items()}
_MOUSE_TYPES = {Phase.DOWN: _Type.MouseButtonPress, Phase.MOVE: _Type.MouseMove}


class Sharing:
    """Gives the app all of a widget's input, and the host all but the presses that a node holds and a wheel it uses.

    If a node lets go of a press as it begins to move, as one that waits for a click does, the host gets its down
    late. A host that takes no touches gets the first finger as the mouse, as it would from Qt.
    `dispatch` has the app handle the input that waits, and says whether it could.
    """

    def __init__(self, app: App, widget: QWidget, dispatch: Callable[[], bool]) -> None:
        self._app, self._widget, self._dispatch = app, widget, dispatch
        self.source = QtSource(widget, WHEEL_ZOOM, self._note)
        self._host_hovers = widget.hasMouseTracking()
        self._host_takes_touches = widget.testAttribute(Qt.WidgetAttribute.WA_AcceptTouchEvents)
        self._lead = LeadPointer()
        self._inputs: list[PointerInput] = []  # of the lead pointer, from the event being handled
        self._is_held = False  # of the latest press, also after it, since a pen's mouse copies come late
        self._owed: PointerInput | None = None  # the down of a held press that the host may yet get
        self._as_mouse: PointerInput | None = None  # the latest of a finger that the host has as its mouse
        self._host_has_touches = self._is_sending = False

    def handle(self, event: QEvent) -> bool:
        """Whether the event is kept from the host."""
        if self._is_sending or self.source.is_for_child(event):
            return False
        is_taken = self.source.handle(event)
        inputs, self._inputs = self._inputs, []
        for item in inputs:
            self._follow(item, event)
        if not is_taken:
            return False
        match event:
            case QTouchEvent():
                if self._host_has_touches and event.type() != _Type.TouchBegin:
                    self._send(event)
                event.accept()  # or Qt would send no more of these fingers
                return True
            case QWheelEvent() | QNativeGestureEvent():
                return self._dispatch() and self._app.used_pointer
            case QMouseEvent() if self.source.is_copy(event) and self._lead.device is Device.TOUCH:
                return True
            case QMouseEvent() if event.type() == _Type.MouseMove and event.buttons() == _NO_BUTTON:
                return not self._host_hovers  # only the app has asked for these
            case QMouseEvent() | QTabletEvent():
                return self._is_held and (event.button() | event.buttons()) != _NO_BUTTON
        return False

    def stop(self) -> None:
        """End the press that the host has been given for a finger, and give it no other."""
        self._lead.buttons.clear()
        self._release_host()

    def _release_host(self) -> None:
        if last := self._as_mouse:
            self._as_mouse = None
            self._send_mouse(Phase.UP, last)

    def _note(self, item: Input) -> Input:
        if isinstance(item, PointerInput) and self._lead.follows(item):
            self._inputs.append(item)
        return item

    def _follow(self, item: PointerInput, event: QEvent) -> None:
        if item.phase is Phase.DOWN:
            if len(self._lead.buttons) == 1:  # a further button goes where the first went
                self._begin(item, event)
        elif item.phase is not Phase.MOVE:
            self._owed = None
            self._release_host()
        else:
            if (down := self._owed) and self._dispatch():
                if not self._app.wants_pointer:
                    self._owed, self._is_held = None, False
                    self._give_down(down)
                elif math.dist((down.x, down.y), (item.x, item.y)) > SLOP[item.device]:
                    self._owed = None  # given the press later, the host would jump by all that it has missed
            if self._as_mouse:
                self._as_mouse = item
                self._send_mouse(Phase.MOVE, item)

    def _begin(self, down: PointerInput, event: QEvent) -> None:
        self._is_held = self._dispatch() and self._app.wants_pointer
        self._owed = down if self._is_held else None
        if down.device is Device.TOUCH:
            is_offered = self._host_takes_touches and not self._is_held
            self._host_has_touches = is_offered and self._send(event) and event.isAccepted()
            if not (self._is_held or self._host_has_touches):
                self._give_down(down)

    def _give_down(self, down: PointerInput) -> None:
        if self._lead.buttons:  # a handler may have ended the press, as by opening a dialog
            self._as_mouse = down if down.device is Device.TOUCH else None
            self._send_mouse(Phase.DOWN, down)

    def _send_mouse(self, phase: Phase, item: PointerInput) -> None:
        if is_alive(self._widget):
            at, button = QPointF(item.x, item.y), _QT_BUTTONS[item.button]
            buttons = _NO_BUTTON if phase is Phase.MOVE else button, _NO_BUTTON if phase is Phase.UP else button
            kind = _MOUSE_TYPES.get(phase, _Type.MouseButtonRelease)
            self._send(QMouseEvent(kind, at, self._widget.mapToGlobal(at), *buttons, QApplication.keyboardModifiers()))

    def _send(self, event: QEvent) -> bool:
        self._is_sending = True
        try:
            return is_alive(self._widget) and QApplication.sendEvent(self._widget, event)
        finally:
            self._is_sending = False
