"""Running an app on a rendercanvas canvas that the host made, in the host's loop."""

import logging
import sys
import threading
import time
from typing import Any

from pickframe.constants import FRAME_TIME, WHEEL_ZOOM
from pickframe_input import Source
from pickframe_input import rendercanvas_adapter as adapter
from pickframe_input.canvas_source import CanvasSource
from pickframe_renderer.resources.device import GpuError, settle

from .canvas_screen import CanvasScreen
from .screen import HostedEngine

_log = logging.getLogger("pickframe")


class HostCanvas(CanvasScreen):
    """A screen on the host's canvas.

    If the app draws, each draw of the canvas runs a frame. If not, the host's own draw function steps the app.
    """

    def __init__(self, engine: HostedEngine, canvas: Any, order: float | None = None) -> None:
        """With `order`, the app listens at that place among the canvas's own handlers, even on glfw."""
        if not all(hasattr(canvas, name) for name in ("request_draw", "get_context", "add_event_handler")):
            raise TypeError(f"canvas must be a rendercanvas canvas, not {type(canvas).__name__}")
        if canvas.get_closed():
            raise ValueError("canvas is closed")
        self._forcing_draw = self._runs_loop = self._was_due = False
        self._gpu_error: GpuError | None = None
        self._timer: threading.Timer | None = None
        source = _source_for(engine, canvas, order)
        super().__init__(engine, canvas, source)
        if is_qt_canvas(canvas) and isinstance(source, CanvasSource):
            self._take_qt_touches(source, order or 0)
        # A first wait takes cffi's lock. The collector may close the canvas, and so wait, while that lock is held.
        self._await_readback()
        canvas.add_event_handler(self._on_event, "resize", "close")
        self.is_running = adapter.loop_of(self._canvas) is not None
        canvas.request_draw(self._on_draw if engine.draws else None)

    @property
    def canvas(self) -> Any:
        return self._canvas

    def poll(self) -> None:
        if self._pacer.frame_thread is None and self._engine.draws:
            adapter.process_events(self._canvas)  # the host is stepping by hand, outside the canvas's loop
        else:
            adapter.flush_events(self._canvas)  # an offscreen canvas does not do this before it draws
        if not self._engine.closed:
            self._follow_size()

    def present(self, changed: bool) -> None:
        self.may_be_behind = False
        if self._pacer.frame_thread is None and (changed or self._skipped):
            self._forcing_draw = True
            try:
                self._canvas.force_draw()
            finally:
                self._forcing_draw = False
        if not self._engine.draws:
            self._engine.watch_scenes()
        self._ask_for_next_frame()

    def time_step(self, dt: float | None) -> float:
        """If the host steps the app from its draw function, `dt` defaults to the real time since the last step."""
        if self._engine.draws or not self.is_running:
            return super().time_step(dt)
        elapsed = self._pacer.lap(follow=dt is None)
        if dt is None:
            self._hold_press_timers()
        return elapsed if dt is None else dt

    def wake(self) -> None:
        if self._pacer.frame_thread != threading.get_ident():  # a frame under way schedules the next itself
            self._canvas.request_draw()

    def pause(self, seconds: float) -> None:
        time.sleep(max(seconds, 0) if self.is_watched else 0)
        self.poll()

    def run(self) -> None:
        loop = adapter.loop_of(self._canvas)
        if loop is None:
            raise RuntimeError("run() needs a canvas that has a loop; with this one, call step()")
        self._runs_loop = True
        self._pacer.start()
        self.wake()
        try:
            loop.run()
        finally:
            self._runs_loop = False
        if self._gpu_error:
            raise self._gpu_error
        self._await_readback()

    def close(self) -> None:
        """The canvas stays the host's, and open, unless `run` was running its loop."""
        if self._timer:
            self._timer.cancel()
        self._await_readback()
        if not self._canvas.get_closed():
            self._canvas.remove_event_handler(self._on_event, "resize", "close")
            self.set_cursor(False, "")
            if adapter.draw_function(self._canvas) == self._on_draw:  # unless another has replaced it
                self._canvas.request_draw(lambda: None)
            if self._runs_loop:
                adapter.loop_of(self._canvas).stop()

    def _await_readback(self) -> None:
        """Let the canvas finish reading back its last frame, which wgpu's thread reports to the canvas's loop.

        A report that came after the loop had stopped would restart it on that thread. No later Qt canvas would then be
        drawn, and Qt would crash if the process was ending.
        """
        if sys.is_finalizing():  # the canvas is being collected, and wgpu's thread would never answer
            return
        # wgpu finds the running loop by these hooks, and would report the end of this wait to it too.
        hooks = sys.get_asyncgen_hooks()
        sys.set_asyncgen_hooks(None, None)
        try:
            settle(self._engine.device)
        finally:
            sys.set_asyncgen_hooks(*hooks)

    def _take_qt_touches(self, companion: CanvasSource, order: float) -> None:
        try:
            from pickframe_input.qt_canvas_source import QtCanvasSource
        except ImportError as error:  # Qt 5, or no QtPy
            _log.error("this canvas gives no touch, so a finger is only its mouse: %s", error)
        else:
            self._engine.input.attach(QtCanvasSource(self._canvas, companion, WHEEL_ZOOM, order, self._on_destroyed))

    def _on_destroyed(self) -> None:
        """A Qt canvas that is destroyed with its parent sends no close event, and has no cursor left to reset."""
        self._hand = False
        self._engine.close()

    def _on_event(self, event: dict[str, Any]) -> None:
        if event["event_type"] == "close":
            self._engine.close()
        else:
            self.wake()

    def _on_draw(self) -> None:
        try:
            if not self._forcing_draw:  # a draw that `present` forces only shows the frame that is already made
                self._hold_press_timers()
                self._pacer.frame()
            if not self._engine.closed:
                self._blit()
        except GpuError as error:  # rendercanvas would swallow it, and `run` would never end
            self._gpu_error = error
            if not self._runs_loop:
                _log.error("%s", error)
            self._engine.close()

    def _hold_press_timers(self) -> None:
        """A timer waits for the frame after it falls due. The loop reads input between them, such as a stall's."""
        self.may_be_behind = self.is_running and not self._was_due
        self._was_due = not self._was_due and self._engine.press_timer_is_due()

    def _ask_for_next_frame(self) -> None:
        if self._timer:
            self._timer.cancel()
        delay = self._pacer.delay() if self.is_running else None
        if delay is not None and delay <= FRAME_TIME:
            self._canvas.request_draw()
        elif delay is not None:
            self._timer = threading.Timer(delay, self._canvas.request_draw)
            self._timer.daemon = True
            self._timer.start()


def is_qt_canvas(canvas: Any) -> bool:
    module = sys.modules.get("rendercanvas.qt")
    return module is not None and isinstance(canvas, module.QRenderCanvas | module.QRenderWidget)


def _source_for(engine: HostedEngine, canvas: Any, order: float | None) -> Source:
    module = sys.modules.get("rendercanvas.glfw")
    if module is None or not isinstance(canvas, module.GlfwRenderCanvas):
        return CanvasSource(canvas, order or 0)
    from pickframe_input.glfw_source import GlfwCanvasSource, GlfwSource

    from .glfw_window import refuse_opengl

    if engine.draws:
        refuse_opengl(engine.is_opengl)
    adapter.measure_glfw_size(canvas)
    return GlfwSource(canvas) if order is None else GlfwCanvasSource(canvas, order)
