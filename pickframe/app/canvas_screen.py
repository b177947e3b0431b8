"""Showing an app on a rendercanvas canvas."""

from typing import Any

from pickframe.scene.view import Window
from pickframe_input import Source

from .engine import Engine
from .pacer import Pacer
from .screen import Screen


class CanvasScreen(Screen):
    """What the app's own window and a host's canvas have in common."""

    is_watched = True

    def __init__(self, engine: Engine, canvas: Any, source: Source) -> None:
        self._engine = engine
        self._canvas = canvas
        self._pacer = Pacer(engine)
        self._seen: object = None
        self._hand = False
        if engine.draws:
            self._context = canvas.get_context("wgpu")
            preferred = self._context.get_preferred_format(engine.gpu.device.adapter)
            self._context.configure(device=engine.gpu.device, format=preferred)
        self._follow_size()
        engine.input.attach(source)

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
            self._engine.resize(Window.checked(*seen))

    def _blit(self) -> None:
        with self._engine.gpu.working():
            self._engine.painter.copy_to(self._context.get_current_texture())
