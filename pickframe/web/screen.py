"""Showing an app's frames to any number of viewers. The server and the widget share this."""

import asyncio
import logging
import math
from collections.abc import Callable
from contextlib import suppress

import msgspec

from pickframe.app import App, engine_of
from pickframe.app.pacer import Pacer
from pickframe.app.screen import FrameChange, HostedEngine, KeptIds, Screen
from pickframe.scene.view import Window
from pickframe_renderer.spatial.viewpoint import Box

from .encoding import Picture
from .messages import Hint, Watching
from .viewer import Refused, Viewer

_log = logging.getLogger("pickframe")

MAX_VIEWERS = 16
MAX_PIXELS = 1920 * 1080
"""In a frame. A larger or denser display gets a lower pixel ratio."""


class WebScreen(Screen):
    """A screen whose viewers live on an asyncio `loop`, which may run on another thread than the frames.

    The app takes the size of the viewer that has been watching longest, once no viewer has a pointer down.
    A subclass runs the frames.
    """

    def __init__(self, app: App, loop: asyncio.AbstractEventLoop) -> None:
        self._app, self._loop = app, loop
        self._engine: HostedEngine = engine_of(app)
        self._pacer = Pacer(self._engine)
        # Only the thread that runs the frames writes these.
        self._window: Window | None = None  # as of the last poll
        self._shown = -1  # the number of the last frame read
        self._ids: KeptIds | None = None  # of that frame
        self._hint = Hint()
        # Only the asyncio loop writes these.
        self._wanted: Window | None = None
        self._viewers: set[Viewer] = set()
        self._watchers: dict[Viewer, Watching] = {}  # in the order in which they began to watch
        self._picture: Picture | None = None
        self._warned: set[str] = set()
        if self._engine.host:
            self._engine.host.set_served(True)

    # On the frames' thread

    def poll(self) -> None:
        self._window = self._next_window()
        self._engine.draws = self._window is not None
        if self._window is not None:
            self._engine.resize(self._window)

    def present(self, changed: bool) -> None:
        if self.is_watched:
            change = self._engine.read_frame(self._shown)
            self._shown = change.number
            with self._engine.keeping_ids(is_new_picture=bool(change.parts)) as self._ids:
                if change.parts:
                    self._on_loop(self._publish, change, self._ids)

    def set_cursor(self, hand: bool, tooltip: str) -> None:
        hint = Hint(hand, tooltip, self._engine.wanted_text)
        if hint != self._hint:
            self._hint = hint
            self._on_loop(self._offer)

    def _next_window(self) -> Window | None:
        """A new size would move the scene under the pointers, so it waits until a frame has taken the last release."""
        wanted = self._wanted
        if wanted and (
            any(viewer.is_pressing for viewer in self._viewers.copy()) or self._engine.input.release_waiting
        ):
            return self._engine.window
        return wanted

    def _delay(self) -> float | None:
        """Seconds until the next frame, or None. A snapshot may have drawn a frame that the viewers lack."""
        if self._window != self._next_window() or (self._window and self._shown != self._engine.frame_number):
            return 0.0
        return self._pacer.delay()

    def _on_loop(self, callback: Callable[..., object], *arguments: object) -> None:
        with suppress(RuntimeError):  # the loop has closed, and the viewers with it
            self._loop.call_soon_threadsafe(callback, *arguments)

    # On the loop

    def admit(self) -> Viewer:
        """Add a viewer, or raise `Refused`. The caller must `dismiss` it when its connection ends."""
        if len(self._viewers) >= MAX_VIEWERS:
            raise Refused(f"the scene already has {MAX_VIEWERS} viewers")
        try:
            viewer = Viewer(self._engine.input, self._follow)
        except RuntimeError:
            raise Refused("the app has closed") from None
        self._viewers.add(viewer)
        return viewer

    def dismiss(self, viewer: Viewer) -> None:
        """End a viewer's presses and forget it."""
        self._viewers.discard(viewer)
        viewer.close()

    def warn(self, refusal: Refused) -> None:
        """Log each cause once, so that no viewer can fill the log."""
        if str(refusal) not in self._warned:
            self._warned.add(str(refusal))
            _log.warning("a viewer was disconnected: %s (reported only once)", refusal)

    def _follow(self, viewer: Viewer) -> None:
        if viewer.watching:
            self._watchers[viewer] = viewer.watching
        else:
            self._watchers.pop(viewer, None)
        self._offer()
        self._wanted = next((_window_for(each, self._engine.window) for each in self._watchers.values()), None)
        self.is_watched = bool(self._watchers)
        self.wake()

    def _publish(self, change: FrameChange, ids: KeptIds) -> None:
        if self._picture and self._picture.size == change.size:
            self._picture.apply(change, ids)
        else:
            self._picture = Picture(change, ids)
        self._offer(*change.parts)

    def _offer(self, *changed: Box) -> None:
        hint = self._hint
        for viewer, watching in self._watchers.items():
            viewer.offer(self._picture, hint, changed)
            if not hint.borrowed:  # the first gives its size to the rest
                hint = msgspec.structs.replace(hint, borrowed=(watching.width, watching.height))


def prepare_to_show(app: App) -> None:
    """Raise a ValueError unless browsers can be given this app."""
    engine = engine_of(app)
    engine.require_open()
    if isinstance(engine.screen, WebScreen):
        raise ValueError("this App is already shown in a browser: close its Server or widget first")
    if engine.host:
        if not engine.host.has_canvas:
            raise ValueError("this renderer draws into a texture: for a browser, give it a canvas and a draw function")
    elif type(engine.screen) is not Screen:
        raise ValueError("this App has a window or canvas of its own: make it with App(scene, headless=True)")
    elif not engine.draws:
        raise ValueError("this App was made with draw=False, so a browser would have nothing to show")


def _window_for(watching: Watching, window: Window) -> Window:
    size = watching.width, watching.height
    return window.fitted(size, min(watching.ratio, math.sqrt(MAX_PIXELS / math.prod(size))))
