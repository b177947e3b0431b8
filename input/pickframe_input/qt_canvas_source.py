"""Fingers, pen and trackpad pinch from rendercanvas's Qt canvas, whose own events have only the mouse and the keys."""

import sys
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from . import rendercanvas_adapter as adapter
from .canvas_source import BUTTON_NUMBERS, CanvasSource, Echo
from .qt_binding import is_alive
from .qt_filter import WidgetFilter
from .qt_source import LeadPointer, QtSource
from .source import Feed
from .values import Button, Input, Phase, PointerId, PointerInput

# isort: split
from qtpy.QtCore import QEvent
from qtpy.QtGui import QInputMethodEvent, QKeyEvent, QMouseEvent, QWheelEvent

_KINDS = {Phase.DOWN: "pointer_down", Phase.MOVE: "pointer_move", Phase.UP: "pointer_up", Phase.CANCEL: "pointer_up"}


class QtCanvasSource:
    """The companion of a `CanvasSource` on a Qt canvas, to which it gives the times of Qt's mouse events.

    Qt makes no mouse events of the touches that are taken here, so the canvas gets an `Echo` of the first finger, or
    of the pen. A press whose echo is stopped by a handler ahead of `order`, as ImGui's is, is kept from the app.
    """

    def __init__(
        self, canvas: Any, companion: CanvasSource, notch_zoom: float, order: float, on_destroyed: Callable[[], None]
    ) -> None:
        self._canvas, self._companion, self._order, self._on_destroyed = canvas, companion, order, on_destroyed
        self._widget = adapter.qt_widget(canvas)
        self._source = QtSource(self._widget, notch_zoom, self._route, self._zoom)
        self._lead = LeadPointer()
        self._buttons: set[Button] = set()  # that the canvas believes are down
        self._stopped: set[PointerId] = set()
        self._heard: object = None

    def start(self, push: Feed) -> None:
        """Listen to the canvas's widget."""
        self._source.start(push)
        self._filter = WidgetFilter(self._widget, self._handle, self._on_destroyed)
        self._canvas.add_event_handler(self._hear, "pointer_down", order=self._order)

    def stop(self) -> None:
        """Stop listening, and release the buttons that the canvas believes are down."""
        self._filter.remove()
        self._source.stop()
        self._canvas.remove_event_handler(self._hear, "pointer_down")
        if last := self._lead.last:
            self._echo(replace(last, phase=Phase.CANCEL))

    def _handle(self, event: QEvent) -> bool:
        if isinstance(event, QMouseEvent) and self._source.is_copy(event):
            return True
        if isinstance(event, QMouseEvent | QWheelEvent):
            self._companion.time_next_event(event.timestamp())
            return False
        if isinstance(event, QKeyEvent | QInputMethodEvent):
            return False
        return self._source.handle(event)

    def _hear(self, event: dict[str, Any]) -> None:
        self._heard = event

    def _route(self, item: Input) -> Input | None:
        if isinstance(item, PointerInput):
            if self._lead.follows(item):
                self._echo_in_order(item)
            if item.id in self._stopped:
                if item.phase in (Phase.UP, Phase.CANCEL):
                    self._stopped.remove(item.id)
                return None
        return item

    def _zoom(self) -> float:
        return self._canvas.get_logical_size()[0] / max(self._widget.width(), 1) if is_alive(self._widget) else 1.0

    def _echo_in_order(self, item: PointerInput) -> None:
        """Moves wait in the canvas's queue, which merges them. They are delivered before the app hears the release."""
        if item.phase is Phase.DOWN:
            self._echo(replace(item, phase=Phase.MOVE))
            if "imgui_bundle" in sys.modules:  # a finger does not hover, and ImGui needs a frame to see what is there
                adapter.flush_events(self._canvas)
                self._canvas.force_draw()
        echo = self._echo(item)
        if item.phase in (Phase.DOWN, Phase.UP):
            adapter.flush_events(self._canvas)
        if item.phase is Phase.DOWN and self._heard is not echo and len(self._buttons) == 1:
            self._stopped.add(item.id)

    def _echo(self, item: PointerInput) -> Echo | None:
        echo = None
        for button in list(self._buttons) if item.phase is Phase.CANCEL else [item.button] * (item.phase in _KINDS):
            if item.phase is not Phase.MOVE:
                (self._buttons.add if item.phase is Phase.DOWN else self._buttons.discard)(button)
            echo = Echo(
                event_type=_KINDS[item.phase],
                x=item.x,
                y=item.y,
                button=0 if item.phase is Phase.MOVE else BUTTON_NUMBERS[button],
                buttons=tuple(sorted(BUTTON_NUMBERS[held] for held in self._buttons)),
                modifiers=tuple(sorted(modifier.capitalize() for modifier in item.modifiers)),
                ntouches=1,  # so that the canvas does not merge it with a move of the mouse
                touches={},
            )
            self._canvas.submit_event(echo)
        return echo
