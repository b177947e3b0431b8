"""Putting an app on a widget that the host made and paints."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial

from qtpy.QtCore import QEvent, Qt, QThread, QTimer
from qtpy.QtWidgets import QAbstractScrollArea, QWidget

from pickframe.app import App, engine_of
from pickframe.app.host_canvas import HostCanvas
from pickframe.app.pacer import log_errors
from pickframe.app.screen import Screen
from pickframe_common.fields import instance_of
from pickframe_input import rendercanvas_adapter as adapter
from pickframe_input.qt_binding import contained, is_alive
from pickframe_input.qt_filter import WidgetFilter

from .input_sharing import Sharing
from .screen import WidgetScreen
from .text_input import follow_text_focus

_Type, _Attribute = QEvent.Type, Qt.WidgetAttribute
_KEY_TYPES = _Type.KeyPress, _Type.KeyRelease, _Type.InputMethod, _Type.FocusOut
_SIZE_TYPES = _Type.Resize, _Type.Paint  # a widget is painted anew when its pixel ratio changes
_BORROWED = _Attribute.WA_AcceptTouchEvents, _Attribute.WA_MouseTracking, _Attribute.WA_TabletTracking

# Kept from the garbage collector: PySide6 can crash later if that takes a widget while it is still attached.
_ATTACHED: set["HostWidget"] = set()


class Attachment:
    """Made by `attach`. It keeps the app and the widget until a detach, the app's close or the widget's end."""

    def __init__(self, detach: Callable[[], None]) -> None:
        self._detach = detach

    def detach(self) -> None:
        """Cancel the presses and leave the widget as it was. The app stays open. Does nothing a second time."""
        self._detach()


def attach(app: App, widget: QWidget) -> Attachment:
    """Give a headless app the fingers, pen, mouse, wheel, trackpad pinch and keys of a widget that the host paints.

    The app follows the widget's size, runs in Qt's event loop, sleeps while nothing happens, and calls the widget's
    `update` when there may be something new to paint. The widget's own handlers get all but the presses that a node
    holds and a wheel that a control uses. Of a scroll area, the viewport is used.

    An app that was made on this rendercanvas canvas has all of that already, so attaching and detaching do nothing.
    """
    engine = engine_of(instance_of(App)("app", app))
    if not isinstance(widget, QWidget):
        raise TypeError(f"widget must be a QWidget of {QWidget.__module__}, not {type(widget).__name__}")
    engine.require_open()
    if not is_alive(widget):
        raise ValueError("widget has been destroyed")
    if widget.thread() != QThread.currentThread():
        raise RuntimeError("attach must be called on Qt's thread")
    widget = widget.viewport() if isinstance(widget, QAbstractScrollArea) else adapter.qt_widget(widget)
    screen = engine.screen
    if isinstance(screen, HostCanvas) and adapter.qt_widget(screen.canvas) is widget:
        return Attachment(lambda: None)
    if not (isinstance(screen, HostWidget) and screen.widget is widget):
        if type(screen) is not Screen:
            raise ValueError("app is already shown elsewhere: detach it from there, or make one with headless=True")
        screen = engine.screen = HostWidget(app, widget)
    return Attachment(screen.detach)


class HostWidget(WidgetScreen):
    """A screen in a widget that the host paints."""

    def __init__(self, app: App, widget: QWidget) -> None:
        super().__init__(engine_of(app), widget)
        self._app, self._undo = app, ExitStack()
        _ATTACHED.add(self)
        self._undo.callback(_ATTACHED.discard, self)
        self._looks: object = None  # when a repaint was last asked for
        self._sharing = sharing = Sharing(app, widget, self._dispatch)
        for attribute in _BORROWED:
            self._restore(widget, partial(widget.setAttribute, attribute, widget.testAttribute(attribute)))
        self._undo.callback(sharing.stop)
        self._undo.callback(app.input.detach, app.input.attach(sharing.source))
        self._undo.callback(WidgetFilter(widget, self._handle).remove)
        self._take_keys(widget.focusProxy() or widget)
        self.poll()
        self.wake()

    def detach(self) -> None:
        if (engine := engine_of(self._app)).screen is self:
            engine.screen = Screen()
            self.close()
            engine.follow_clock(None, 0.0)
            if engine.updating:
                QTimer.singleShot(0, lambda: self._dispatch_cancels())
            else:
                self._dispatch_cancels()

    def present(self, changed: bool) -> None:
        """A host that draws by itself may show anything that a handler has changed, so every frame is painted."""
        if self._loop.pacer.frame_thread is not None or engine_of(self._app).replays:
            self._looks = None
        self._show_latest()
        self.wake()

    def time_step(self, dt: float | None) -> float:
        """By default the real time, so that a host that also steps the app does not hurry its clock."""
        return self._loop.pacer.lap() if dt is None else dt

    def close(self) -> None:
        self._undo.close()
        super().close()

    def _take_keys(self, widget: QWidget) -> None:
        """Keys go to the widget that has the focus, which for a viewport is its scroll area."""
        if widget is not self.widget:
            keys = WidgetFilter(widget, lambda event: event.type() in _KEY_TYPES and self._sharing.handle(event))
            self._undo.callback(keys.remove)
        if widget.focusPolicy() == Qt.FocusPolicy.NoFocus:
            self._restore(widget, partial(widget.setFocusPolicy, Qt.FocusPolicy.NoFocus))
            widget.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        if not widget.testAttribute(_Attribute.WA_InputMethodEnabled):
            self._restore(widget, partial(widget.setAttribute, _Attribute.WA_InputMethodEnabled, False))
            self._undo.callback(follow_text_focus(self._app, widget).dispose)

    def _restore(self, widget: QWidget, restore: Callable[[], None]) -> None:
        self._undo.callback(lambda: restore() if self.widget is not None and is_alive(widget) else None)

    def _handle(self, event: QEvent) -> bool:
        if event.type() in _SIZE_TYPES:
            self.follow_widget()
        return self._sharing.handle(event)

    def _dispatch(self) -> bool:
        """Pick and update at once, to learn whose a press is."""
        if not self._loop.can_step():
            return False
        with self._loop.guarded():
            log_errors(engine_of(self._app).dispatch_now(self._loop.pacer.lap()))
            self._looks = None
            self.wake()
        return self._loop.is_live()

    def _dispatch_cancels(self) -> None:
        """No frame follows a detach by itself."""
        engine = engine_of(self._app)
        if len(engine.input) and not (engine.closed or engine.updating or engine.replays):
            with contained():
                log_errors(engine.step(0.0))

    def _show_latest(self) -> None:
        looks = engine_of(self._app).watch_scenes()
        if self.widget is not None and looks != self._looks:
            self._looks = looks
            self.widget.update()

    def _end(self) -> None:
        self.detach()
