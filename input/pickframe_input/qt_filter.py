"""A Qt event filter that is safe on a host's widget, however that widget is destroyed."""

import weakref
from collections.abc import Callable

from .qt_binding import contained, is_alive

# isort: split
from qtpy.QtCore import QEvent, QObject
from qtpy.QtWidgets import QWidget


def when_destroyed(widget: QWidget, method: Callable[[], None]) -> None:
    """Call a bound method as Qt destroys the widget, unless the garbage collector is taking its object too.

    Connected directly, the method would be called by PySide on an object that has been freed.
    """
    reference = weakref.WeakMethod(method)

    def call(*_: object) -> None:
        if live := reference():
            with contained():
                live()

    widget.destroyed.connect(call)


class WidgetFilter(QObject):
    """Offers a widget's events to `handle`, whose True keeps one from the widget. It lives as long as the widget.

    Qt also calls a filter for a widget that is half destroyed, and PySide crashes on any use of the `watched` object
    that it makes for one. So that is never touched, and `handle` is not called once the widget's own wrapper is dead.
    """

    _widget: QWidget | None = None  # the garbage collector may empty this object before it destroys the widget

    def __init__(
        self, widget: QWidget, handle: Callable[[QEvent], bool], on_destroyed: Callable[[], None] | None = None
    ) -> None:
        super().__init__(widget)
        self._widget, self._handle, self._on_destroyed = widget, handle, on_destroyed
        self._itself = weakref.ref(self)  # it is dead from the moment that the collector takes this object
        widget.installEventFilter(self)
        when_destroyed(widget, self._widget_destroyed)

    def remove(self) -> None:
        """Stop calling back. This is safe in a callback, a second time, and after the widget has gone."""
        widget, self._widget = self._widget, None
        if widget is not None and is_alive(self):
            self.deleteLater()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if (widget := self._widget) is not None and self._itself() is self and is_alive(widget):
            with contained():
                # Qt would go on to deliver the event to a widget that a handler has destroyed.
                return self._handle(event) or not is_alive(widget)
        return False

    def _widget_destroyed(self) -> None:
        widget, self._widget = self._widget, None
        if widget is not None and self._on_destroyed:
            self._on_destroyed()
