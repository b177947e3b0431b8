"""The window that an app opens for itself, with a loop that sleeps while nothing happens."""

import os
import sys
import time
import warnings
from typing import Any

import glfw
from rendercanvas.glfw import GlfwRenderCanvas

from pickframe_input.glfw_source import GlfwSource
from pickframe_input.rendercanvas_adapter import glfw_handle, measure_glfw_size, without_loop
from pickframe_renderer.resources.device import GpuError

from .canvas_screen import CanvasScreen
from .screen import DisplayError, HostedEngine

_LONGEST_SLEEP = 0.25  # seconds; Python handles Ctrl-C only once glfw has returned


def require_display() -> None:
    """Start glfw, or raise `DisplayError` with the cause."""
    cause = None
    if sys.platform == "linux" and not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        cause = "neither DISPLAY nor WAYLAND_DISPLAY is set"
    else:
        with warnings.catch_warnings(record=True) as complaints:
            warnings.simplefilter("always")
            if not glfw.init():
                cause = str(complaints[-1].message) if complaints else "glfw could not start"
    if cause:
        raise DisplayError(
            f"there is no display to open a window on ({cause}). Run this on a desktop or under xvfb-run; "
            "a program that needs no window can use App(scene, headless=True)."
        )


def refuse_opengl(is_opengl: bool) -> None:
    """Raise `GpuError` for an OpenGL device, on which wgpu would abort the process as it made the surface."""
    if is_opengl:
        raise GpuError(
            "the GPU adapter is an OpenGL one, which cannot draw in a glfw window. Install a Vulkan driver "
            "(Debian and Ubuntu: sudo apt install mesa-vulkan-drivers) and leave WGPU_BACKEND_TYPE unset, "
            "or use the Qt widget (--qt on the command line), or headless=True."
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


class GlfwWindow(CanvasScreen):
    """A glfw window that the app owns. `run` is its event loop, and `wake` interrupts that loop's sleep."""

    def __init__(self, engine: HostedEngine, title: str) -> None:
        refuse_opengl(engine.is_opengl)
        canvas = _Canvas(size=engine.window.size, title=title)
        measure_glfw_size(canvas)
        super().__init__(engine, canvas, GlfwSource(canvas))
        canvas.request_draw(self._blit)
        self._sleeping = self._woken = False

    def poll(self) -> None:
        glfw.poll_events()
        self._follow_size()
        if glfw.window_should_close(glfw_handle(self._canvas)):
            self._engine.close()

    def present(self, changed: bool) -> None:
        if changed or self._canvas.exposed:
            self._canvas.exposed = False
            self._canvas.force_draw()

    def wake(self) -> None:
        self._woken = True
        if self._sleeping:
            self._sleeping = False
            glfw.post_empty_event()

    def pause(self, seconds: float) -> None:
        end = time.perf_counter() + seconds
        while not self._engine.closed and (left := end - time.perf_counter()) > 0:
            glfw.wait_events_timeout(min(left, _LONGEST_SLEEP))
            self.poll()

    def run(self) -> None:
        self.is_running = True
        self._pacer.start()
        try:
            while not self._engine.closed:
                self._woken = False
                delay = 0 if self._canvas.exposed else self._pacer.delay()
                if delay == 0:
                    self._pacer.frame()
                else:
                    self._sleep(min(delay or _LONGEST_SLEEP, _LONGEST_SLEEP))
        finally:
            self.is_running = False
            self._engine.close()

    def _sleep(self, seconds: float) -> None:
        # Set before `_woken` is read, so that a wake from another thread is seen one way or the other.
        self._sleeping = True
        if not self._woken:
            glfw.wait_events_timeout(seconds)
        self._sleeping = False
        self.poll()

    def close(self) -> None:
        self._canvas.close()
