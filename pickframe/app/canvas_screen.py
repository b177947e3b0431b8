"""Showing an app on a rendercanvas canvas."""

from typing import Any

from pickframe.scene.view import Window
from pickframe_input import Source

from .pacer import Pacer
from .screen import HostedEngine, Screen


class CanvasScreen(Screen):
    """The base of every screen on a rendercanvas canvas: its surface, size, cursor and input source."""

    is_watched = True

    def __init__(self, engine: HostedEngine, canvas: Any, source: Source) -> None:
        self._engine = engine
        self._canvas = canvas
        self._pacer = Pacer(engine)
        self._last_size: object = None
        self._hand = False
        if engine.draws:
            self._context = canvas.get_context("wgpu")
            preferred = self._context.get_preferred_format(engine.device.adapter)
            self._context.configure(device=engine.device, format=preferred)
        self._follow_size()
        engine.input.attach(source)

    def resize(self, size: tuple[float, float]) -> None:
        self._canvas.set_logical_size(*(max(side, 1) for side in size))

    def set_cursor(self, hand: bool, tooltip: str) -> None:
        if hand != self._hand:
            self._hand = hand
            self._canvas.set_cursor("pointer" if hand else "default")

    def _follow_size(self) -> None:
        size = self._canvas.get_logical_size(), self._canvas.get_pixel_ratio()
        if size != self._last_size:
            self._last_size = size
            self._engine.resize(Window.checked(*size))

    def _blit(self) -> None:
        self._engine.copy_frame(self._context.get_current_texture)
