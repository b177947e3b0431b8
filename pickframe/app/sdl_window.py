"""A window that takes real fingers, with a loop that sleeps while nothing happens."""

import ctypes
import math
import time
from collections.abc import Callable
from functools import cache
from typing import Any

from pickframe.constants import FRAME_TIME
from pickframe_input import sdl_library
from pickframe_input.sdl_library import sdl2
from pickframe_input.sdl_source import SdlSource

from .pacer import PRESENT_RETRY, LoopScreen, Pacer
from .screen import DisplayError, HostedEngine
from .sdl_display import ask_for_text, driver, last_error, unit_scale
from .sdl_surfaces import CopiedSurface, GpuSurface, surface_for

_BLOCK_IN_RESIZE = "windows", "cocoa"  # the drivers whose poll does not return while the user drags a window's edge
_REDRAWS = sdl2.SDL_WINDOWEVENT_EXPOSED, sdl2.SDL_WINDOWEVENT_SIZE_CHANGED


class SdlWindow(LoopScreen):
    """An SDL window that the app owns."""

    is_watched = True

    def __init__(self, engine: HostedEngine, title: str, fullscreen: bool) -> None:
        self._engine, self._pacer = engine, Pacer(engine)
        self._close_asked = False
        self._present_at = 0.0  # when the window next needs a frame, changed or not
        self._presented = -1  # the number of the frame that it was last given
        self._measured: object = None
        self._asked_for_text: bool | None = None
        self._window = _create(title, fullscreen, engine)
        self._id = sdl2.SDL_GetWindowID(self._window)
        try:
            self._scale = unit_scale(self._window)
            if self._scale != 1 and not fullscreen:
                self.resize(engine.window.size)
                sdl2.SDL_SetWindowPosition(self._window, sdl2.SDL_WINDOWPOS_CENTERED, sdl2.SDL_WINDOWPOS_CENTERED)
            sdl2.SDL_ShowWindow(self._window)
            self._source = SdlSource(self._size(sdl2.SDL_GetWindowSize), self._scale)
            self._follow_window()
            self._surface = surface_for(engine, self._window)
        except BaseException:
            sdl2.SDL_DestroyWindow(self._window)
            raise
        engine.input.attach(self._source)
        sdl_library.listeners[self._id] = self._hear
        self._watch = sdl2.SDL_EventFilter(self._draw_in_resize)
        if driver() in _BLOCK_IN_RESIZE:
            sdl2.SDL_AddEventWatch(self._watch, None)

    def poll(self) -> None:
        sdl_library.pump()
        self._source.follow_mouse(self._window)
        self._follow_window()
        if self._close_asked:
            self._engine.close()

    def present(self, changed: bool) -> None:
        lost = time.perf_counter() >= self._present_at
        if not self._engine.draws:
            self._engine.watch_scenes()
        elif changed or lost or self._engine.frame_number != self._presented:
            self._presented = self._engine.frame_number  # a snapshot can draw a frame too
            pixels = self._size(sdl2.SDL_GetWindowSizeInPixels)
            if max(pixels) > self._engine.window.longest_side and isinstance(self._surface, GpuSurface):
                self._surface.close()  # only a copy can stretch the coarser frame
                self._surface = CopiedSurface(self._engine, self._window)
            shown = self._surface.show(pixels, lost)
            self.presented_frames += shown
            self._present_at = math.inf if shown else time.perf_counter() + PRESENT_RETRY

    def resize(self, size: tuple[float, float]) -> None:
        sdl2.SDL_SetWindowSize(self._window, *(max(round(side * self._scale), 1) for side in size))
        if self.is_running:  # the desktop may refuse, as in full screen, and the app then takes the true size back
            self._measured = None

    def set_cursor(self, hand: bool, tooltip: str) -> None:
        # SDL has one cursor and one input method for all windows, so each belongs to the window that has its focus.
        flags = sdl2.SDL_GetWindowFlags(self._window)
        if flags & sdl2.SDL_WINDOW_MOUSE_FOCUS:
            cursor = _hand() if hand else sdl2.SDL_GetDefaultCursor()
            if _address(cursor) != _address(sdl2.SDL_GetCursor()):
                sdl2.SDL_SetCursor(cursor)
        wanted = self._engine.wanted_text != "none" if flags & sdl2.SDL_WINDOW_INPUT_FOCUS else None
        if wanted is not None and wanted != self._asked_for_text:
            ask_for_text(wanted)
        self._asked_for_text = wanted

    def run(self) -> None:
        self._measured = None  # a replay may have left the app at a size that the window could not take
        super().run()

    def close(self) -> None:
        del sdl_library.listeners[self._id]
        sdl2.SDL_DelEventWatch(self._watch, None)
        self._surface.close()
        sdl2.SDL_DestroyWindow(self._window)

    def _delay(self) -> float:
        delay = self._pacer.delay()
        present = self._present_at - time.perf_counter() if self._engine.draws else math.inf
        return max(present if delay is None else min(delay, present), 0)

    def _wait(self, seconds: float) -> None:
        if seconds:
            sdl_library.wait(min(seconds, FRAME_TIME) if self._source.is_following_mouse else seconds)
        self.poll()

    def _interrupt_wait(self) -> None:
        sdl_library.wake()

    def _hear(self, event: Any) -> None:
        change = event.event if event.type == sdl2.SDL_WINDOWEVENT else None
        if event.type == sdl2.SDL_QUIT or change == sdl2.SDL_WINDOWEVENT_CLOSE:
            self._close_asked = True
        elif change in _REDRAWS:
            self._source.size = self._size(sdl2.SDL_GetWindowSize)
            self._present_at = 0.0
        else:
            self._source.handle(event)

    def _follow_window(self) -> None:
        """Give the app the window's size. While the window cannot be seen, the app goes on but draws nothing."""
        visible = not sdl2.SDL_GetWindowFlags(self._window) & (sdl2.SDL_WINDOW_HIDDEN | sdl2.SDL_WINDOW_MINIMIZED)
        self._engine.draws = visible
        units, pixels = self._size(sdl2.SDL_GetWindowSize), self._size(sdl2.SDL_GetWindowSizeInPixels)
        if not visible:
            self._present_at = 0.0
        if (units, pixels) != self._measured:
            self._measured = units, pixels
            size = units[0] / self._scale, units[1] / self._scale
            self._engine.resize(self._engine.window.fitted(size, self._scale * pixels[0] / units[0]))

    def _draw_in_resize(self, _: object, pointer: Any) -> int:
        """An event watch, which SDL calls from within a poll that is blocked. It runs no handler."""
        event = pointer.contents.window
        is_ours = event.type == sdl2.SDL_WINDOWEVENT and event.windowID == self._id
        if is_ours and event.event in _REDRAWS and not self._engine.updating:
            self._follow_window()
            self._engine.read_frame(self._presented)
            self._present_at = 0.0
            self.present(True)
        return 0

    def _size(self, measure: Callable[..., None]) -> tuple[int, int]:
        width, height = ctypes.c_int(), ctypes.c_int()
        measure(self._window, width, height)
        return max(width.value, 1), max(height.value, 1)


def _create(title: str, fullscreen: bool, engine: HostedEngine) -> Any:
    """A window that is still hidden."""
    flags = sdl2.SDL_WINDOW_HIDDEN | sdl2.SDL_WINDOW_RESIZABLE | sdl2.SDL_WINDOW_ALLOW_HIGHDPI
    if fullscreen:
        flags |= sdl2.SDL_WINDOW_FULLSCREEN_DESKTOP
    if driver() == "wayland" and not engine.is_opengl:
        flags |= sdl2.SDL_WINDOW_VULKAN  # otherwise SDL claims the surface for OpenGL
    middle, size = sdl2.SDL_WINDOWPOS_CENTERED, (max(round(side), 1) for side in engine.window.size)
    if not (window := sdl2.SDL_CreateWindow(title.encode(errors="replace"), middle, middle, *size, flags)):
        raise DisplayError(f"SDL could not open a window: {last_error()}")
    return window


@cache
def _hand() -> Any:
    return sdl2.SDL_CreateSystemCursor(sdl2.SDL_SYSTEM_CURSOR_HAND) or sdl2.SDL_GetDefaultCursor()


def _address(pointer: Any) -> int | None:
    return ctypes.cast(pointer, ctypes.c_void_p).value
