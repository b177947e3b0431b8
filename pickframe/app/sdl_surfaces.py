"""The two ways in which a frame gets into an SDL window."""

from contextlib import suppress
from typing import Any

import numpy as np
import wgpu

from pickframe_common.types import Array
from pickframe_input.sdl_library import sdl2
from pickframe_renderer.resources.device import settle

from .screen import DisplayError, HostedEngine
from .sdl_display import driver, last_error, present_info


class GpuSurface:
    """Presents frames on a wgpu surface, so that they never leave the GPU."""

    def __init__(self, engine: HostedEngine, window: Any) -> None:
        self._engine = engine
        self._context = wgpu.gpu.get_canvas_context(present_info(window))
        self._context.configure(device=engine.device, format=self._context.get_preferred_format(engine.device.adapter))

    def show(self, pixels: tuple[int, int], lost: bool) -> bool:
        """Put the latest frame in a window of this physical size. False means that it must be tried again."""
        self._context.set_physical_size(*pixels)
        try:
            self._engine.copy_frame(self._context.get_current_texture)
        except wgpu.DrawCancelled:  # the window is occluded, or its surface is out of date
            return False
        self._context.present()
        return True

    def close(self) -> None:
        """Free the surface, which must not outlive its window."""
        settle(self._engine.device)
        del self._context


class CopiedSurface:
    """Reads frames back and has SDL show them. It is for a window that the adapter cannot present to, or fill."""

    def __init__(self, engine: HostedEngine, window: Any) -> None:
        self._engine, self._window = engine, window
        self._frame: Array = np.zeros((1, 1, 4), np.uint8)
        self._number = -1
        # SDL's own use of OpenGL is a hazard to wgpu's, but on Wayland it has no other way to show pixels.
        self._shares_opengl = driver() == "wayland"
        sdl2.SDL_SetHint(b"SDL_FRAMEBUFFER_ACCELERATION", b"1" if self._shares_opengl else b"0")

    def show(self, pixels: tuple[int, int], lost: bool) -> bool:
        """Put what has changed in the window, or all if it has `lost` its picture. False means to try again."""
        change = self._engine.read_frame(self._number)
        self._frame, self._number = change.applied_to(self._frame), change.number
        if not (target := sdl2.SDL_GetWindowSurface(self._window)):
            raise DisplayError(
                f"SDL cannot show the frames of this GPU adapter here ({last_error()}). Install a Vulkan driver "
                "(Debian and Ubuntu: sudo apt install mesa-vulkan-drivers) and leave WGPU_BACKEND_TYPE unset."
            )
        height, width = self._frame.shape[:2]
        layout = width, height, 32, 4 * width, sdl2.SDL_PIXELFORMAT_RGBA32
        picture = sdl2.SDL_CreateRGBSurfaceWithFormatFrom(self._frame.ctypes.data, *layout)
        sdl2.SDL_SetSurfaceBlendMode(picture, sdl2.SDL_BLENDMODE_NONE)
        boxes = [(0, 0, *pixels)] if lost or change.size != pixels else change.parts
        rects = [sdl2.SDL_Rect(left, top, right - left, bottom - top) for left, top, right, bottom in boxes]
        for rect in rects:
            sdl2.SDL_SetClipRect(target, rect)
            sdl2.SDL_BlitScaled(picture, None, target, None)
        sdl2.SDL_FreeSurface(picture)
        failed = sdl2.SDL_UpdateWindowSurfaceRects(self._window, (sdl2.SDL_Rect * len(rects))(*rects), len(rects))
        if self._shares_opengl:  # otherwise SDL would believe its context current after wgpu has used its own
            sdl2.SDL_GL_MakeCurrent(self._window, None)
        return not failed

    def close(self) -> None:
        """Do nothing, since SDL frees a window's pixels with the window."""


def surface_for(engine: HostedEngine, window: Any) -> GpuSurface | CopiedSurface:
    """The quickest way that works. One of two GPUs, or any on a remote desktop, may be unable to present."""
    if not engine.is_opengl:  # where making a wgpu surface aborts the process
        with suppress(RuntimeError):
            return GpuSurface(engine, window)
    return CopiedSurface(engine, window)
