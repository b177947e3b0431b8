"""Sharing a widget's input between an app and the host that the widget belongs to."""

import math
from collections.abc import Callable

from qtpy.QtCore import QEvent, QPointF, Qt
from qtpy.QtGui import (
    QContextMenuEvent,
    QEventPoint,
    QMouseEvent,
    QNativeGestureEvent,
    QTabletEvent,
    QTouchEvent,
    QWheelEvent,
)
from qtpy.QtWidgets import QApplication, QWidget

from pickframe.app import App, engine_of
from pickframe.constants import SLOP, WHEEL_ZOOM
from pickframe_input import Button, Device, Input, Phase, PointerInput
from pickframe_input.qt_binding import is_alive
from pickframe_input.qt_finger_mouse import DoubleTaps, mouse_event
from pickframe_input.qt_source import BUTTONS, LeadPointer, QtSource

from .host_touches import HostTouches

_Type, _NO_BUTTON = QEvent.Type, Qt.MouseButton.NoButton
_QT_BUTTONS = {ours: theirs for theirs, ours in BUTTONS.items()} | {Button.ERASER: Qt.MouseButton.LeftButton}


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
        self._is_held = False  # whether a node held the latest press; kept, since a pen's mouse copies come late
        self._owed: PointerInput | None = None  # the down of a held press that the host may yet get
        self._as_mouse: PointerInput | None = None  # the latest input of the finger that the host gets as a mouse
        self._touches, self._taps = HostTouches(widget, self._send), DoubleTaps()
        self._is_sending = False

    def handle(self, event: QEvent) -> bool:
        """Whether the event is kept from the host."""
        if self._is_sending:
            return False
        if isinstance(event, QContextMenuEvent) and event.reason() == QContextMenuEvent.Reason.Mouse and self._is_held:
            event.accept()
            return True
        is_taken = self.source.handle(event)
        inputs, self._inputs = self._inputs, []
        for item in inputs:
            self._follow(item)
        if not is_taken:
            return False
        match event:
            case QTouchEvent():
                if self._host_takes_touches:
                    self._share_touches(event, inputs)
                event.setAccepted(True)  # unlike `accept`, for each point too, or Qt would send no more of them
                return True
            case QWheelEvent() | QNativeGestureEvent():
                return self._dispatch() and self._app.used_pointer
            case QMouseEvent() if self.source.is_copy(event) and self._lead.device is Device.TOUCH:
                return True
            case QMouseEvent():
                is_hover = (event.button() | event.buttons()) == _NO_BUTTON
                is_kept = not self._host_hovers if is_hover else self._is_held
                self.source.keep_moves(is_kept)  # a host may be too slow to hear every move
                return is_kept
            case QTabletEvent():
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

    def _follow(self, item: PointerInput) -> None:
        if item.phase is Phase.DOWN:
            if len(self._lead.buttons) == 1:  # a further button goes where the first went
                self._begin(item)
        elif item.phase is not Phase.MOVE:
            self._owed = None
            self._release_host()
        else:
            if (down := self._owed) and self._dispatch():
                under_way = engine_of(self._app).in_progress()
                if down.id not in under_way.pointers:  # it was cancelled, as a palm is
                    self._owed = None
                elif not self._app.wants_pointer:
                    self._owed, self._is_held = None, False
                    self._give_down(down)
                elif math.dist((down.x, down.y), (item.x, item.y)) > SLOP[item.device]:
                    self._owed = None  # if the host got the press now, it would jump by the moves that it missed
            if self._as_mouse:
                self._as_mouse = item
                self._send_mouse(Phase.MOVE, item)

    def _begin(self, down: PointerInput) -> None:
        self._is_held = self._dispatch() and self._holds(down)
        self._owed = down if self._is_held else None
        if down.device is Device.TOUCH and not (self._is_held or self._host_takes_touches):
            self._give_down(down)

    def _holds(self, down: PointerInput) -> bool:
        return engine_of(self._app).holds(down.id)

    def _share_touches(self, event: QTouchEvent, lead: list[PointerInput]) -> None:
        """Each finger is judged at its down. If the host refuses the first, it gets that one as the mouse."""
        pressed = (point for point in event.points() if point.state() == QEventPoint.State.Pressed)
        downs = {point.id(): down for point in pressed if (down := self.source.finger_of(event, point))}
        first = next((item for item in lead if item.phase is Phase.DOWN), None)
        if downs and not first:  # `_begin` has done it for the first
            self._dispatch()
        free = {number for number, down in downs.items() if not self._holds(down)}
        if not self._touches.forward(event, free) and first and not self._is_held:
            self._give_down(first)

    def _give_down(self, down: PointerInput) -> None:
        if self._lead.buttons:  # a handler may have ended the press, as by opening a dialog
            self._as_mouse = down if down.device is Device.TOUCH else None
            self._send_mouse(Phase.DOWN, down)

    def _send_mouse(self, phase: Phase, item: PointerInput) -> None:
        if is_alive(self._widget):
            double = item.device is Device.TOUCH and phase is not Phase.UP and self._taps.completes(item)
            self._send(mouse_event(self._widget, phase, QPointF(item.x, item.y), _QT_BUTTONS[item.button], double))

    def _send(self, event: QEvent) -> bool:
        self._is_sending = True
        try:
            return is_alive(self._widget) and QApplication.sendEvent(self._widget, event)
        finally:
            self._is_sending = False
