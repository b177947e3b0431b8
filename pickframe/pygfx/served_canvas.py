"""A program's canvas while browsers show it in place of its window."""

from collections.abc import Callable
from typing import Any

import numpy as np
import wgpu

from pickframe.scene.view import Window
from pickframe_common.types import Array
from pickframe_input import rendercanvas_adapter as adapter


class ServedCanvas:
    """Hides any canvas's window, and has the program draw into a texture that has the viewers' size."""

    def __init__(self, canvas: Any, device: wgpu.GPUDevice, on_request: Callable[[], None]) -> None:
        self._canvas, self._device, self._on_request = canvas, device, on_request
        self._context = canvas.get_context("wgpu")
        self.own_window = Window.checked(canvas.get_logical_size(), canvas.get_pixel_ratio())
        self._own_request, self._own_texture = canvas.request_draw, self._context.get_current_texture
        canvas.request_draw, self._context.get_current_texture = self._request_draw, self._current_texture
        self._texture: wgpu.GPUTexture | None = None
        self._was_shown = adapter.show_window(canvas, False)

    def resize(self, window: Window) -> None:
        adapter.set_size(self._canvas, window.pixels, window.pixel_ratio)

    def read(self) -> Array | None:
        """What the program last drew, as RGBA, or None if that is not in bytes."""
        if (texture := self._texture) is None or "8unorm" not in texture.format:
            return None
        data = self._device.queue.read_texture({"texture": texture}, {"bytes_per_row": 4 * texture.width}, texture.size)
        pixels = np.frombuffer(data, np.uint8).reshape(texture.height, texture.width, 4)
        return pixels.take((2, 1, 0, 3), axis=2) if texture.format.startswith("bgra") else pixels

    def give_back(self) -> None:
        self._canvas.request_draw, self._context.get_current_texture = self._own_request, self._own_texture
        if not self._canvas.get_closed():
            self.resize(self.own_window)
            adapter.show_window(self._canvas, self._was_shown)

    def _request_draw(self, draw_function: Callable[[], None] | None = None) -> None:
        self._own_request(draw_function)
        self._on_request()

    def _current_texture(self) -> wgpu.GPUTexture:
        size, settings = (*self._canvas.get_physical_size(), 1), self._context.get_configuration()
        if self._texture is None or self._texture.size != size:
            usage = settings["usage"] | wgpu.TextureUsage.COPY_SRC
            self._texture = self._device.create_texture(size=size, format=settings["format"], usage=usage)
        return self._texture
