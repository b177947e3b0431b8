"""The window that an app opens for itself, with a loop that sleeps while nothing happens."""

import os
import time
import warnings
from collections.abc import Callable
from typing import Any

if os.environ.get("DISPLAY"):  # as in SDL and rendercanvas, X11 is preferred: on Wayland, glfw's input has no times
    os.environ.setdefault("PYGLFW_LIBRARY_VARIANT", "x11")

import glfw
from rendercanvas.glfw import GlfwRenderCanvas

from pickframe_input.glfw_source import GlfwSource
from pickframe_input.interrupts import interruptibly
from pickframe_input.rendercanvas_adapter import glfw_handle, measure_glfw_size, without_loop
from pickframe_renderer.resources.device import GpuError

from .canvas_screen import CanvasScreen
from .display import desktops, no_display
from .pacer import PRESENT_RETRY, LoopScreen
from .screen import DisplayError, HostedEngine


def require_display() -> None:
    """Start glfw, or raise `DisplayError` with the cause."""
    desktops()
    with warnings.catch_warnings(record=True) as complaints:
        warnings.simplefilter("always")
        if not glfw.init():
            raise no_display(str(complaints[-1].message) if complaints else "glfw could not start")


def refuse_opengl(is_opengl: bool) -> None:
    """Raise `GpuError` for an OpenGL device, on which wgpu would abort the process as it made the surface."""
    if is_opengl:
        raise GpuError(
            "the GPU adapter is an OpenGL one, which cannot draw in a glfw window. Install a Vulkan driver "
            "(Debian and Ubuntu: sudo apt install mesa-vulkan-drivers) and leave WGPU_BACKEND_TYPE unset, "
            'or use window="sdl" (--sdl on the command line), the Qt widget (--qt), or headless=True.'
        )


@without_loop
class _Canvas(GlfwRenderCanvas):  # type: ignore[misc]
    """A canvas on no loop: `GlfwWindow` polls it and decides when it is drawn."""

    exposed = True

    def request_draw(self, draw_function: Any = None) -> None:
        self.exposed = True
        super().request_draw(draw_function)

    def submit_event(self, event: dict[str, Any]) -> None:
        """Drop the event. `GlfwSource` gets it from glfw, and no loop would empty the canvas's own queue."""


class GlfwWindow(CanvasScreen, LoopScreen):
    """A glfw window that the app owns.

    With `fullscreen` it fills the primary monitor, in the video mode that the monitor has.
    """

    def __init__(self, engine: HostedEngine, title: str, fullscreen: bool = False) -> None:
        refuse_opengl(engine.is_opengl)
        monitor = glfw.get_primary_monitor() if fullscreen else None
        if fullscreen and not monitor:
            raise DisplayError("there is no monitor to fill: connect one, or leave fullscreen off")
        canvas = _Canvas(size=engine.window.size, title=title)
        window = glfw_handle(canvas)
        if monitor:
            mode = glfw.get_video_mode(monitor)
            glfw.set_window_attrib(window, glfw.AUTO_ICONIFY, False)  # a kiosk stays up when it loses the focus
            glfw.set_window_monitor(window, monitor, 0, 0, *mode.size, mode.refresh_rate)
        measure_glfw_size(canvas)
        super().__init__(engine, canvas, GlfwSource(canvas))
        canvas.request_draw(self._blit)
        self._in_callback = False
        self._retry_time = 0.0
        if glfw.get_platform() in (glfw.PLATFORM_COCOA, glfw.PLATFORM_WIN32):
            self._draw_after(glfw.set_framebuffer_size_callback)
            self._draw_after(glfw.set_window_refresh_callback)

    def poll(self) -> None:
        if self._pacer.frame_thread is None:  # `run` polls just before its frames, where a live resize can draw
            interruptibly(glfw.poll_events)
        if self._engine.closed:
            return
        self._follow_size()
        if glfw.window_should_close(glfw_handle(self._canvas)):
            self._engine.close()

    def present(self, changed: bool) -> None:
        if self._canvas.exposed or (self._time_to_retry() == 0 if self._skipped else changed):
            self._canvas.exposed = self._skipped = False
            self._canvas.force_draw()

    def close(self) -> None:
        if not self._in_callback:  # glfw forbids that, so `run` does it as it ends
            self._canvas.close()

    def _end_run(self) -> None:
        super()._end_run()
        self.close()

    def _present_later(self) -> None:
        self._retry_time = time.perf_counter() + PRESENT_RETRY

    def _time_to_retry(self) -> float:
        return max(self._retry_time - time.perf_counter(), 0)

    def _delay(self) -> float | None:
        delay = 0 if self._canvas.exposed else self._pacer.delay()
        if not self._skipped:
            return delay
        return self._time_to_retry() if delay is None else min(delay, self._time_to_retry())

    def _wait(self, seconds: float) -> None:
        if seconds:
            interruptibly(glfw.wait_events_timeout, seconds)
        if not self._engine.closed:
            self.poll()

    def _interrupt_wait(self) -> None:
        glfw.post_empty_event()

    def _draw_after(self, install: Callable[..., Any]) -> None:
        """On macOS and Windows glfw does not return while the user drags an edge. It only calls back."""

        def callback(*arguments: object) -> None:
            previous(*arguments)
            is_between_frames = self.is_running and self._pacer.frame_thread is None
            if not is_between_frames or self._in_callback or self._engine.closed:
                return
            window, self._in_callback = self._engine.window, True
            try:
                self._follow_size()
                if self._engine.window != window or self._pacer.delay() == 0:
                    self._pacer.frame()
            finally:
                self._in_callback = False

        previous = install(glfw_handle(self._canvas), callback)
