"""Showing an app on a rendercanvas canvas."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from pickframe.picking.view import Window
from pickframe_input import Source

from .pacer import Pacer
from .screen import Screen

if TYPE_CHECKING:
    from .app import App


class CanvasScreen(Screen):
    """What the app's own window and a host's canvas have in common."""

    is_watched = True

    def __init__(self, app: App, canvas: Any, source: Source) -> None:
        self._app = app
        self._canvas = canvas
        self._pacer = Pacer(app)
        self._seen: object = None
        self._hand = False
        self._context = canvas.get_context("wgpu")
        preferred = self._context.get_preferred_format(app.device.adapter)
        self._context.configure(device=app.device, format=preferred)
        self._follow_size()
        app.input.attach(source)

    def resize(self, size: tuple[float, float]) -> None:
        self._canvas.set_logical_size(*(max(side, 1) for side in size))

    def set_cursor(self, hand: bool, tooltip: str) -> None:
        if hand != self._hand:
            self._hand = hand
            self._canvas.set_cursor("pointer" if hand else "default")

    def _follow_size(self) -> None:
        seen = self._canvas.get_logical_size(), self._canvas.get_pixel_ratio()
        if seen != self._seen:
            self._seen = seen
            self._app._resize(Window.checked(*seen))

    def _blit(self) -> None:
        self._app._painter.copy_to(self._context.get_current_texture())
