"""The bridge's app on a renderer's canvas or texture, and sharing the canvas's input with pygfx."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from pickframe.app import App, engine_of
from pickframe.app.host_canvas import HostCanvas
from pickframe.app.screen import Screen
from pickframe.constants import SLOP
from pickframe.scene.view import Window
from pickframe_common.types import Vec2
from pickframe_input import Device
from pickframe_input.canvas_source import Echo

from .last_frame import Picture

# The canvas's handlers run in this order: ImGui's at -99, these two, and then pygfx's at 0.
_SOURCE_ORDER, _SHARING_ORDER = -2, -1
_SHARED = "pointer_down", "pointer_move", "pointer_up", "wheel"


class TextureScreen(Screen):
    """The screen of a renderer that draws into a texture. Its input is only what is pushed."""

    def __init__(self, picture: Picture, on_close: Callable[[], None]) -> None:
        self._picture, self._on_close = picture, on_close
        self.is_drawing = False
        """Whether the bridge is at work in the host's frame, so that edits need not ask for another."""

    def choose_picture(self, logged: bool | None) -> bool:
        return self._picture.choose(logged)

    @contextmanager
    def drawing(self) -> Iterator[None]:
        was_drawing, self.is_drawing = self.is_drawing, True
        try:
            yield
        finally:
            self.is_drawing = was_drawing

    def close(self) -> None:
        self._on_close()


class SharedCanvas(TextureScreen, HostCanvas):
    """A renderer's canvas. The app hears its events first, and keeps from pygfx those that a node takes.

    It listens to the canvas's own events on glfw too, since only those can be kept from pygfx, or by ImGui from it.
    """

    def __init__(
        self, app: App, canvas: Any, picture: Picture, on_close: Callable[[], None], step: Callable[[], None]
    ) -> None:
        TextureScreen.__init__(self, picture, on_close)
        self._app, self._step, self._is_sharing = app, step, False
        self._pressed_at: Vec2 | None = None
        self._keeps_moves = self._has_asked_for_frame = False
        HostCanvas.__init__(self, engine_of(app), canvas, _SOURCE_ORDER)
        self.is_watched = self.is_running
        canvas.add_event_handler(self._share, *_SHARED, order=_SHARING_ORDER)

    def poll(self) -> None:
        """A loop delivers the events by itself. Doing so from a handler would get later ones to pygfx first."""
        if self.is_running or self._is_sharing:
            self._follow_size()
        else:
            super().poll()

    def choose_picture(self, logged: bool | None) -> bool:
        """A replay has the host draw if somebody is watching, and otherwise once, to learn what is in its frame."""
        if logged is not None and (not logged if self.is_running else not self._has_asked_for_frame):
            self._has_asked_for_frame = True
            if self.is_running or not self._picture.calls:
                self._picture.draw_host_frame()
        return super().choose_picture(logged)

    def wake(self) -> None:
        if not self.is_drawing:
            super().wake()

    def close(self) -> None:
        if not self._canvas.get_closed():
            self._canvas.remove_event_handler(self._share, *_SHARED)
        HostCanvas.close(self)
        TextureScreen.close(self)

    def _share(self, event: dict[str, Any]) -> None:
        """Keep a held press's moves from pygfx, so that its camera stays. It gets the down and up, for its clicks."""
        app, kind, position = self._app, event["event_type"], (event["x"], event["y"])
        device = event.device if isinstance(event, Echo) else Device.MOUSE
        # The app hears a finger's down after the canvas does, so it may not have been dispatched yet.
        if kind != "pointer_move" or app.wants_pointer or (isinstance(event, Echo) and event["buttons"]):
            self._is_sharing = True
            try:
                self._step()
            finally:
                self._is_sharing = False
        if kind in ("pointer_down", "pointer_up"):
            self._pressed_at, self._keeps_moves = position if kind == "pointer_down" else None, False
        elif kind == "wheel":
            event["stop_propagation"] = app.used_pointer
        elif app.wants_pointer or self._keeps_moves:
            event["stop_propagation"] = True
            # If the node let go now, the camera would jump by all that pygfx has missed.
            self._keeps_moves |= math.dist(self._pressed_at or position, position) > SLOP[device]


def window_of(renderer: Any) -> Window:
    ratio = renderer.target.get_pixel_ratio() if hasattr(renderer.target, "get_pixel_ratio") else 1
    return Window.checked(renderer.logical_size, ratio)
