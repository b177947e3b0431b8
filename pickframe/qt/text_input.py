"""Asking Qt for an input method only when there is something to type into."""

from qtpy.QtCore import Qt
from qtpy.QtWidgets import QWidget
from reactivex.abc import DisposableBase

from pickframe.app import App, engine_of
from pickframe.scene.events import Event, EventType
from pickframe_input.qt_binding import is_alive


def follow_text_focus(app: App, widget: QWidget) -> DisposableBase:
    """Enable the widget's input method while a node that takes text has the focus.

    On Wayland, a focused widget that has it enabled brings up the on-screen keyboard.
    """

    def follow(_: Event | None = None) -> None:
        if is_alive(widget):
            widget.setAttribute(Qt.WidgetAttribute.WA_InputMethodEnabled, engine_of(app).wanted_text != "none")

    follow()
    return app.events.filter(lambda event: event.type in (EventType.FOCUS, EventType.BLUR)).subscribe(follow)
