"""Showing an app on a rendercanvas canvas."""

from typing import Any

import wgpu

from pickframe_input import Source
from pickframe_input import rendercanvas_adapter as adapter
from pickframe_renderer.resources.device import GpuError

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
        self._skipped = False  # whether the surface refused the last frame, and so has yet to show it
        if engine.draws:
            self._context = canvas.get_context("wgpu")
        self._follow_size()
        if engine.draws:
            if adapter.is_on_wayland(self._context):
                # A compositor tells a window that it cannot see of no refresh, so waiting for one would never end.
                # Nothing tears there, and the pacer limits the rate.
                adapter.present_without_waiting(self._context)
            try:
                preferred = self._context.get_preferred_format(engine.device.adapter)
            except RuntimeError as error:
                raise GpuError(
                    f"the GPU adapter {engine.device.adapter.info['device']} cannot present to this window, as happens "
                    "with two GPUs or on a remote desktop. Set WGPUPY_WGPU_ADAPTER_NAME to part of the name of another "
                    'that `pickframe doctor` lists, or use window="sdl" (extra `sdl`), which copies the frames.'
                ) from error
            self._context.configure(device=engine.device, format=preferred)
        engine.input.attach(source)

    def resize(self, size: tuple[float, float]) -> None:
        self._canvas.set_logical_size(*(max(side, 1) for side in size))

    def set_cursor(self, hand: bool, tooltip: str) -> None:
        if hand != self._hand:
            self._hand = hand
            self._canvas.set_cursor("pointer" if hand else "default")

    def _follow_size(self) -> None:
        if self._engine.draws and max(self._canvas.get_physical_size()) > self._engine.window.longest_side:
            self._fit_canvas()
        size = self._canvas.get_logical_size(), self._canvas.get_pixel_ratio()
        if size != self._last_size:
            self._last_size = size
            self._engine.resize(self._engine.window.fitted(*size))

    def _fit_canvas(self) -> None:
        """A bitmap is stretched to fill its canvas, so it is drawn coarser. A surface is not, so its window shrinks."""
        size, ratio, window = self._canvas.get_logical_size(), self._canvas.get_pixel_ratio(), self._engine.window
        if not adapter.presents_bitmaps(self._context):
            size = min(size[0], window.longest_side // ratio), min(size[1], window.longest_side // ratio)
            self.resize(size)
        window = window.fitted(size, ratio)
        adapter.set_size(self._canvas, window.pixels, window.pixel_ratio, self._context)

    def _blit(self) -> None:
        self._skipped = False
        try:
            # A picture on a hidden window's surface breaks Wayland's protocol, and wgpu then aborts the process.
            if adapter.is_on_wayland(self._context) and adapter.is_hidden_glfw_window(self._canvas):
                raise wgpu.DrawCancelled("Hidden")
            self._engine.copy_frame(self._context.get_current_texture)
            self.presented_frames += 1
        except wgpu.DrawCancelled:  # as Metal does for a covered window, and for a new one; no event says when it ends
            self._skipped = True
            self._present_later()
            raise

    def _present_later(self) -> None:
        """After a cancelled draw, a canvas's loop lets a tenth of a second pass before the next."""
        self._canvas.request_draw()
