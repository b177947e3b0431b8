"""Fingers, pen, mouse, wheel, trackpad pinch and keys from a Qt widget."""

import math
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from .fingers import Fingers
from .mouse import Mouse
from .qt_binding import contained, is_alive
from .qt_finger_mouse import ChildPresses
from .qt_keys import Keyboard, modifiers_of
from .source import Feed, QueueFeed
from .stamps import MillisecondClock
from .values import (
    Button,
    Device,
    Input,
    KeyInput,
    Modifier,
    Phase,
    PointerId,
    PointerInput,
    WheelInput,
    clamped,
    tilt_from_degrees,
)

# isort: split
from qtpy.QtCore import QCoreApplication, QEvent, QObject, Qt
from qtpy.QtGui import (
    QEventPoint,
    QFocusEvent,
    QGuiApplication,
    QInputDevice,
    QInputEvent,
    QInputMethodEvent,
    QKeyEvent,
    QMouseEvent,
    QNativeGestureEvent,
    QPointingDevice,
    QSinglePointEvent,
    QTabletEvent,
    QTouchEvent,
    QWheelEvent,
)
from qtpy.QtWidgets import QWidget

_Type = QEvent.Type
_Kind = QInputDevice.DeviceType
_Placed = TypeVar("_Placed", bound=PointerInput | WheelInput)

BUTTONS = {
    Qt.MouseButton.LeftButton: Button.LEFT,
    Qt.MouseButton.RightButton: Button.RIGHT,
    Qt.MouseButton.MiddleButton: Button.MIDDLE,
    Qt.MouseButton.BackButton: Button.BACK,
    Qt.MouseButton.ForwardButton: Button.FORWARD,
}
_PRESSES = (_Type.MouseButtonPress, _Type.MouseButtonDblClick, _Type.TabletPress)
_RELEASES = (_Type.MouseButtonRelease, _Type.TabletRelease)
_PHASES = {
    QEventPoint.State.Pressed: Phase.DOWN,
    QEventPoint.State.Updated: Phase.MOVE,
    QEventPoint.State.Released: Phase.UP,
}
_INTERRUPTIONS = (_Type.Hide, _Type.WindowDeactivate, _Type.WindowBlocked)
# Qt makes mouse events of these devices' input too, which would count each press twice.
_EMULATE_MOUSE = (_Kind.TouchScreen, _Kind.Stylus, _Kind.Airbrush, _Kind.Puck)
# Qt hears these too, so that they move the focus and work a dialog as they do from any widget.
_SHARED_KEYS = (Qt.Key.Key_Tab, Qt.Key.Key_Backtab, Qt.Key.Key_Escape, Qt.Key.Key_Return, Qt.Key.Key_Enter)
_COMPRESSION = Qt.ApplicationAttribute.AA_CompressHighFrequencyEvents
_QT_NOTCH = 120
_COPY_DELAY = 0.5  # seconds after a touch within which Windows makes its mouse events


class QtSource:
    """Input from a widget, with Qt's times and in fractions of a logical pixel. Start and stop it on Qt's thread.

    The widget's `event` method must offer each event to `handle`, or else a `WidgetFilter`. Each input passes through
    `route`, which gives what to push in its place, or None. A child that accepts a mouse press gets a finger on it.
    A palm that the app would drop goes to neither. `zoom` gives the app's logical pixels to one of the widget's.

    The mouse events that Qt or the system makes of a finger or a pen are dropped. Presses are cancelled when
    the widget is hidden, disabled or covered by a menu or modal dialog, or its window loses focus; focus going
    to a neighbour only releases the keys, so that two widgets can be touched at once.

    As in a browser, a trackpad pinch is the wheel under control: a notch for each factor of `notch_zoom`.
    """

    def __init__(
        self,
        widget: QWidget,
        notch_zoom: float,
        route: Callable[[Input], Input | None] = lambda item: item,
        zoom: Callable[[], float] = lambda: 1.0,
    ) -> None:
        self._widget, self._route, self._zoom = widget, route, zoom
        self._notch_zoom = notch_zoom
        self._has_stopped_compression = False
        self._started = False
        self._proximity = _ProximityFilter(lambda: _withdraw(self._pen))
        self._fingers = Fingers[tuple[int, int]](self._push)  # by Qt's ids for the device and the touch
        self._children = ChildPresses(widget)
        self._touched = -math.inf  # when a touch was last heard
        self._right_is_left = False
        self._pen_lifted: tuple[float, Qt.MouseButton] | None = None  # the stamp and button of its last release
        self._stamp: float | None = None  # of the event being handled

    def start(self, push: Feed) -> None:
        """Ask Qt for the widget's touches and hovering, and listen."""
        assert isinstance(push, QueueFeed)
        self._feed, self._clock = push, MillisecondClock(push.time)
        push.stamp_by(self._clock)
        self._mouse, self._pen = Mouse(push, push=self._push), Mouse(push, Device.PEN, push=self._push_pen)
        self._keyboard = Keyboard(self._push)
        self._fingers = Fingers(self._push)
        widget = self._widget
        widget.setAttribute(Qt.WidgetAttribute.WA_AcceptTouchEvents)
        widget.setMouseTracking(True)
        widget.setTabletTracking(True)
        self._started = True
        self.keep_moves(True)

    def stop(self) -> None:
        """Stop listening."""
        self._watch_proximity(False)
        self.keep_moves(False)
        self._started = False
        self._children.cancel()

    def handle(self, event: QEvent) -> bool:
        """Whether the event was taken, and so goes no further."""
        if not self._started:
            return False
        kind = event.type()
        if kind in (_Type.Enter, _Type.Leave, _Type.Hide):
            self.keep_moves(kind == _Type.Enter)
        if kind in _INTERRUPTIONS or (kind == _Type.EnabledChange and not self._widget.isEnabled()):
            self._interrupt()
            if kind in (_Type.Hide, _Type.EnabledChange):  # a child's own popup or dialog must not end its press
                self._children.cancel()
        elif kind == _Type.FocusOut and isinstance(event, QFocusEvent):
            self._keyboard.release_all()
            if event.reason() in (Qt.FocusReason.ActiveWindowFocusReason, Qt.FocusReason.PopupFocusReason):
                self._interrupt()
        elif kind == _Type.Leave:
            self._mouse.cross(inside=False)
            self._pen.cross(inside=False)
        elif self._widget.isEnabled() and self._take_stamped(event):
            event.accept()
            return True
        return False

    def is_copy(self, event: QMouseEvent) -> bool:
        """Whether Qt or the system made this mouse event of a finger or a pen."""
        if event.deviceType() in _EMULATE_MOUSE:
            return True
        if hasattr(event, "source"):  # PyQt6 lacks it
            return event.source() != Qt.MouseEventSource.MouseEventNotSynthesized
        is_touched = bool(self._fingers) or time.perf_counter() - self._touched < _COPY_DELAY
        return is_touched and event.deviceType() == _Kind.TouchPad

    def finger_of(self, event: QTouchEvent, point: QEventPoint) -> PointerInput | None:
        """The latest input of a point that is down, unless it is a child's or was cancelled."""
        return self._fingers.get((event.device().systemId(), point.id()))

    def keep_moves(self, keeps: bool) -> None:
        """Stop Qt dropping the moves that wait, but only under the mouse, since the setting is the application's."""
        widget = self._widget
        keeps = keeps and self._started and is_alive(widget) and widget.isVisible() and widget.underMouse()
        if QCoreApplication.testAttribute(_COMPRESSION) if keeps else self._has_stopped_compression:
            QCoreApplication.setAttribute(_COMPRESSION, not keeps)
            self._has_stopped_compression = keeps

    def _take_stamped(self, event: QEvent) -> bool:
        self._stamp = self._clock.stamp(event.timestamp()) if isinstance(event, QInputEvent) else None
        try:
            return self._take(event)
        finally:
            self._stamp = None

    def _take(self, event: QEvent) -> bool:
        match event:
            case QTouchEvent() if event.type() == _Type.TouchCancel:
                self._fingers.cancel_all()
                self._children.cancel()
            # A touchpad's fingers have no place on screen. But on Windows that type is a screen that is not built in.
            case QTouchEvent() if event.deviceType() != _Kind.TouchPad or sys.platform == "win32":
                self._on_touch(event)
            case QTabletEvent() if self._is_phantom(event):
                pass
            case QTabletEvent():
                self._pen.pressure = _clamp_pressure(event.pressure())
                self._pen.tilt = _tilt_of(event)
                self._watch_proximity(True)
                self._on_pointer(self._pen, event)
            case QMouseEvent() if event.type() in (_Type.MouseMove, *_PRESSES, *_RELEASES):
                if not self.is_copy(event):
                    self._on_pointer(self._mouse, event)
            case QWheelEvent():
                if not (turn := event.angleDelta()).isNull():  # a trackpad scroll starts and ends with a zero delta
                    self._locate(self._mouse, event)
                    self._mouse.scroll(-turn.x() * 100 / _QT_NOTCH, -turn.y() * 100 / _QT_NOTCH)
            case QNativeGestureEvent():
                if event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture and -1 < event.value() != 0:
                    self._locate(self._mouse, event)
                    self._mouse.modifiers = frozenset({Modifier.CONTROL})
                    self._mouse.scroll(0, -100 * math.log(1 + event.value(), self._notch_zoom))
            case QKeyEvent() if event.type() in (_Type.KeyPress, _Type.KeyRelease):
                self._keyboard.key(event)
                return event.key() not in _SHARED_KEYS
            case QInputMethodEvent():
                self._keyboard.type(event.commitString())
            case _:
                return False
        return True

    def _is_phantom(self, event: QTabletEvent) -> bool:
        """Qt 6.7 on X11 can follow a pen's release with a press that has the same stamp and no pressure."""
        if event.type() == _Type.TabletRelease and self._stamp is not None:
            self._pen_lifted = self._stamp, event.button()
        is_repeat = (self._stamp, event.button()) == self._pen_lifted
        return event.type() == _Type.TabletPress and is_repeat and not event.pressure()

    def _locate(self, pointer: Mouse, event: QSinglePointEvent) -> None:
        pointer.position = event.position().x(), event.position().y()
        pointer.modifiers = modifiers_of(event)

    def _on_pointer(self, pointer: Mouse, event: QSinglePointEvent) -> None:
        self._locate(pointer, event)
        x, y = pointer.position
        inside = 0 <= x < self._widget.width() and 0 <= y < self._widget.height()
        if event.type() in _PRESSES or event.type() in _RELEASES:
            if button := self._button_of(pointer, event):
                (pointer.press if event.type() in _PRESSES else pointer.release)(button)
        else:
            if event.buttons() == Qt.MouseButton.NoButton:
                pointer.cancel()  # if anything seems held, its release went to another window
            if inside or pointer.held:
                pointer.move()
        pointer.cross(inside)

    def _button_of(self, pointer: Mouse, event: QSinglePointEvent) -> Button | None:
        """On macOS, Qt reports a left press under Control as a right one, and its release too."""
        button = BUTTONS.get(event.button())
        if button is Button.LEFT and event.pointerType() == QPointingDevice.PointerType.Eraser:
            return Button.ERASER
        if button is not Button.RIGHT or pointer is not self._mouse:
            return button
        if event.type() in _PRESSES:
            self._right_is_left = sys.platform == "darwin" and Modifier.CONTROL in pointer.modifiers
        return Button.LEFT if self._right_is_left else button

    def _on_touch(self, event: QTouchEvent) -> None:
        self._touched = time.perf_counter()
        device, modifiers = event.device(), modifiers_of(event)
        has_pressure = device.hasCapability(QInputDevice.Capability.Pressure)
        if event.type() == _Type.TouchBegin:
            self._children.forget(device.systemId())
        for point in event.points():
            key = device.systemId(), point.id()
            at, pressure = point.position(), _clamp_pressure(point.pressure()) if has_pressure else None
            if self._give_to_child(key, point):
                continue
            phase, last, size = _PHASES.get(point.state()), self._fingers.get(key), _size_of(point)
            # Qt also calls a finger stationary when only its pressure or its size has changed.
            if phase or (last and (pressure, size) != (last.pressure, last.size)):
                self._fingers.report(key, phase or Phase.MOVE, (at.x(), at.y()), pressure, modifiers, size)

    def _give_to_child(self, key: tuple[int, int], point: QEventPoint) -> bool:
        """Offer a finger to the child widget under it, and say whether that is the end of it, as it is of a palm."""
        if (phase := _PHASES.get(point.state())) is None or not is_alive(self._widget):
            return False
        if phase is Phase.DOWN:  # the release of the last finger with this key may have gone to a menu
            self._fingers.cancel(key)
            self._children.cancel(key)
        at = point.position()
        finger = PointerInput(phase, clamped(at.x()), clamped(at.y()), time=self._stamp, size=_size_of(point))
        return (phase is Phase.DOWN and self._feed.is_palm(self._zoomed(finger))) or self._children.take(key, finger)

    def _interrupt(self) -> None:
        self._fingers.cancel_all()
        self._keyboard.release_all()
        _withdraw(self._mouse)
        _withdraw(self._pen)

    def _push(self, item: Input) -> None:
        if routed := self._route(item if self._stamp is None else replace(item, time=self._stamp)):
            self._feed.send(routed if isinstance(routed, KeyInput) else self._zoomed(routed))

    def _zoomed(self, item: _Placed) -> _Placed:
        zoom = self._zoom()
        self._feed.palms.screen_size = None if zoom == 1 else (self._widget.width() or 1, self._widget.height() or 1)
        if zoom == 1:
            return item
        if isinstance(item, PointerInput) and item.size:
            item = replace(item, size=(clamped(item.size[0] * zoom), clamped(item.size[1] * zoom)))
        return replace(item, x=clamped(item.x * zoom), y=clamped(item.y * zoom))

    def _push_pen(self, item: Input) -> None:
        self._push(item)
        if isinstance(item, PointerInput) and item.phase is Phase.LEAVE:
            self._watch_proximity(False)

    def _watch_proximity(self, watch: bool) -> None:
        # Only the application hears that a pen was taken away. A filter there sees every event and slows
        # them all, so it is installed only while a pen is near.
        if (application := QCoreApplication.instance()) and is_alive(self._proximity):
            (application.installEventFilter if watch else application.removeEventFilter)(self._proximity)


class LeadPointer:
    """Finds the one pointer that a host made for a mouse should see: the first that is pressed, until it is lifted."""

    def __init__(self) -> None:
        self.last: PointerInput | None = None
        """The latest input of the lead pointer."""
        self.buttons: set[Button] = set()
        self._fingers: set[PointerId] = set()

    @property
    def device(self) -> Device | None:
        return self.last.device if self.last else None

    def follows(self, item: PointerInput) -> bool:
        """Whether this input is the lead pointer's. Every input must be offered, in order."""
        if self.buttons:
            leads = self.last is not None and item.id == self.last.id
        else:
            leads = item.device is not Device.TOUCH or (item.phase is Phase.DOWN and not self._fingers)
        if item.device is Device.TOUCH and item.phase is not Phase.MOVE:
            (self._fingers.add if item.phase is Phase.DOWN else self._fingers.discard)(item.id)
        if leads:
            self.last = item
            if item.phase is Phase.CANCEL:
                self.buttons.clear()
            elif item.phase in (Phase.DOWN, Phase.UP):
                (self.buttons.add if item.phase is Phase.DOWN else self.buttons.discard)(item.button)
        return leads


class _ProximityFilter(QObject):
    """An event filter for the application, which calls `on_leave` when a pen moves out of the tablet's range."""

    def __init__(self, on_leave: Callable[[], None]) -> None:
        super().__init__()
        self._on_leave = on_leave

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == _Type.TabletLeaveProximity:
            with contained():
                self._on_leave()
        return False


def _withdraw(pointer: Mouse) -> None:
    """Cancel the pointer's presses and make it leave the widget."""
    pointer.cancel()
    pointer.cross(inside=False)


def _size_of(point: QEventPoint) -> tuple[float, float] | None:
    """On X11, Qt stretches the device's range of sizes over the screen's diagonal, so a finger can seem a palm."""
    size = point.ellipseDiameters()
    if size.isEmpty() or QGuiApplication.platformName() == "xcb":
        return None
    return clamped(size.width()), clamped(size.height())


def _tilt_of(event: QTabletEvent) -> tuple[float, float] | None:
    has_tilt = event.xTilt() or event.yTilt() or event.device().hasCapability(QInputDevice.Capability.XTilt)
    return tilt_from_degrees(event.xTilt(), event.yTilt()) if has_tilt else None


def _clamp_pressure(value: float) -> float:
    return min(max(value, 0.0), 1.0)
