"""The bridge's app on a renderer's canvas or texture, and sharing the canvas's input with pygfx."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from pickframe.app.engine import Engine
from pickframe.app.host_canvas import HostCanvas
from pickframe.app.screen import Screen
from pickframe.scene.view import Window
from pickframe_input.canvas_source import CanvasSource

from .picture import Picture

# The canvas's handlers run in this order: ImGui's at -99, these two, and then pygfx's at 0.
_SOURCE_ORDER, _SHARING_ORDER = -2, -1
_SHARED = "pointer_down", "pointer_move", "wheel"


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
        self, engine: Engine, canvas: Any, picture: Picture, on_close: Callable[[], None], step: Callable[[], None]
    ) -> None:
        TextureScreen.__init__(self, picture, on_close)
        self._gestures, self._step, self._is_sharing = engine.gestures, step, False
        HostCanvas.__init__(self, engine, canvas, CanvasSource(canvas, _SOURCE_ORDER))
        self.is_watched = self.is_running
        canvas.add_event_handler(self._share, *_SHARED, order=_SHARING_ORDER)

    def poll(self) -> None:
        """A loop delivers the events by itself. Doing so from a handler would get later ones to pygfx first."""
        if self.is_running or self._is_sharing:
            self._follow_size()
        else:
            super().poll()

    def choose_picture(self, logged: bool | None) -> bool:
        if logged is False and self.is_running:  # somebody is watching the replay
            self._canvas.force_draw()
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
        """pygfx still hears of a held press's down and up, so its own clicks work. Without moves, no camera follows."""
        gestures, kind = self._gestures, event["event_type"]
        if kind == "pointer_move" and not gestures.wants_pointer:
            return
        wheels, self._is_sharing = gestures.wheels_taken, True
        try:
            self._step()
        finally:
            self._is_sharing = False
        if gestures.wheels_taken != wheels or (kind != "pointer_down" and gestures.wants_pointer):
            event["stop_propagation"] = True


def window_of(renderer: Any) -> Window:
    ratio = renderer.target.get_pixel_ratio() if hasattr(renderer.target, "get_pixel_ratio") else 1
    return Window.checked(renderer.logical_size, ratio)
