"""Asking Qt for an input method only when there is something to type into."""

from qtpy.QtCore import Qt
from qtpy.QtWidgets import QWidget
from reactivex.abc import DisposableBase

from pickframe.app import App
from pickframe.events.paths import is_heard, path_of
from pickframe.gestures.sensors.keys import StringSensor
from pickframe.scene import Node
from pickframe.scene.event_target import behaviors_of
from pickframe.scene.events import Event, EventType
from pickframe_input.qt_binding import is_alive


def follow_text_focus(app: App, widget: QWidget) -> DisposableBase:
    """Enable the widget's input method while a node that takes text has the focus.

    On Wayland, a focused widget that has it enabled brings up the on-screen keyboard.
    """

    def follow(_: Event | None = None) -> None:
        if is_alive(widget):
            widget.setAttribute(Qt.WidgetAttribute.WA_InputMethodEnabled, _takes_text(app.focus))

    follow()
    return app.events.filter(lambda event: event.type in (EventType.FOCUS, EventType.BLUR)).subscribe(follow)


def _takes_text(focus: Node | None) -> bool:
    path = path_of(focus)[:-1] if focus else ()  # the scene hears every key, wherever the focus is
    sensors = (each for node, _ in path for each in behaviors_of(node) if isinstance(each, StringSensor))
    return any(sensor.enabled for sensor in sensors) or is_heard(EventType.CHAR, path)
