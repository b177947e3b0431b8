"""The bridge's app on a renderer's canvas, whose own mouse and keys it shares with pygfx."""

import logging
import math
from collections.abc import Callable
from typing import Any

from pickframe.app import App, engine_of
from pickframe.app.host_canvas import HostCanvas, is_qt_canvas
from pickframe.scene.view import Window
from pickframe_input.canvas_source import Echo

from .gui_input import INPUT_EVENTS, Forwarded
from .host_input import HostInput
from .last_frame import Picture

_log = logging.getLogger("pickframe")

# The canvas's handlers run in this order: ImGui's at -99, these two, and then pygfx's at 0.
_SOURCE_ORDER, _SHARING_ORDER = -2, -1
_CURE = "For fingers, use rendercanvas's Qt canvas, or give bridge.app to pickframe.web's serve or SceneWidget"


class SharedCanvas(HostCanvas):
    """A renderer's canvas. The app hears its events first, and keeps from pygfx those that a node takes.

    It listens to the canvas's own events on glfw too, since only those can be kept from pygfx, or by ImGui from it.
    """

    def __init__(self, app: App, canvas: Any, picture: Picture, host: HostInput, step: Callable[[], None]) -> None:
        self._app, self._picture, self._host, self._step, self._is_sharing = app, picture, host, step, False
        super().__init__(engine_of(app), canvas, _SOURCE_ORDER)
        self.is_watched = self.is_running
        canvas.add_event_handler(self._share, *INPUT_EVENTS, order=_SHARING_ORDER)
        canvas.add_event_handler(host.settle_if_recording, *INPUT_EVENTS, order=math.inf)
        self._must_warn = self.is_running and not is_qt_canvas(canvas)

    def poll(self) -> None:
        """A loop delivers the events by itself. Doing so from a handler would get later ones to pygfx first."""
        if self.is_running or self._is_sharing:
            self._follow_size()
        else:
            super().poll()

    def present(self, changed: bool) -> None:
        if self._must_warn:  # not before a frame, since the program may be about to serve the app
            self._must_warn = False
            _log.warning("a %s gives no touch, so a finger is only its mouse. %s", type(self._canvas).__name__, _CURE)
        if not len(self._engine.input):
            self._host.delivered.clear()
        super().present(changed)

    def wake(self) -> None:
        if not self._picture.is_drawing:
            super().wake()

    def close(self) -> None:
        if not self._canvas.get_closed():
            self._canvas.remove_event_handler(self._share, *INPUT_EVENTS)
            self._canvas.remove_event_handler(self._host.settle_if_recording, *INPUT_EVENTS)
        super().close()

    def _hold_press_timers(self) -> None:
        if self._is_sharing:  # the canvas may have queued the release behind this event
            self.may_be_behind = True
        else:
            super()._hold_press_timers()

    def _share(self, event: dict[str, Any]) -> None:
        if isinstance(event, Echo):  # Qt's echo of a finger is only for ImGui, which may keep that finger from the app
            event["stop_propagation"] = not isinstance(event, Forwarded)
        elif "x" not in event:
            self._host.delivered.add(event.get("key") or event.get("data") or "Unidentified")
        else:
            kind, position = event["event_type"], (event["x"], event["y"])
            self._host.delivered.add(position)
            # A replay gives pygfx one move for each step, and where a trackball ends depends on all of them.
            is_logged_drag = event.get("buttons") and engine_of(self._app).is_recording
            if kind != "pointer_move" or self._app.wants_pointer or is_logged_drag:
                self._is_sharing = True
                try:
                    self._step()
                finally:
                    self._is_sharing = False
            event["stop_propagation"] = self._host.withholds(kind, position)


def window_of(renderer: Any) -> Window:
    ratio = renderer.target.get_pixel_ratio() if hasattr(renderer.target, "get_pixel_ratio") else 1
    return Window.checked(renderer.logical_size, ratio)
