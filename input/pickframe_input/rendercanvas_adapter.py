"""Everything that pickframe needs of rendercanvas and that has no public name there.

No other module uses a private name of rendercanvas. Importing this one loads neither rendercanvas nor a toolkit.
"""

import sys
from collections.abc import Callable
from typing import Any


def process_events(canvas: Any) -> None:
    """Poll the canvas's toolkit, then give the queued events to their handlers."""
    _unwrapped(canvas)._process_events()


def flush_events(canvas: Any) -> None:
    """Give the queued events to their handlers, without polling the toolkit. This is safe during a draw."""
    _events_of(canvas).flush()


def watch_submissions(canvas: Any, watcher: Callable[[dict[str, Any]], None]) -> Callable[[], None]:
    """Show `watcher` each event before it is queued, and perhaps merged. Returns the function that ends this."""
    events, watchers = _events_of(canvas), [watcher]
    submit = events.submit

    def watched(event: dict[str, Any]) -> None:
        for each in watchers:
            each(event)
        submit(event)

    def stop() -> None:
        watchers.clear()
        if events.submit is watched:  # otherwise a later watcher still calls it
            events.submit = submit

    events.submit = watched
    return stop


def emit_event(canvas: Any, event: dict[str, Any]) -> None:
    """Give one event to the handlers at once, ahead of those that are queued."""
    _events_of(canvas).emit(event)


def draw_function(canvas: Any) -> Any:
    """The function that was last given to `request_draw`."""
    return _unwrapped(canvas)._draw_frame


def loop_of(canvas: Any) -> Any:
    """The loop that schedules the canvas's draws, or None. An offscreen canvas's stub of a loop does not count."""
    inner = _unwrapped(canvas)
    group = inner._rc_canvas_group
    return None if group is None or type(inner).__module__ == "rendercanvas.offscreen" else group.get_loop()


def without_loop(canvas_class: type[Any]) -> type[Any]:
    """Decorate a canvas subclass so that no loop schedules it. `select_loop(None)` would change its base class too."""
    from rendercanvas.base import BaseCanvasGroup

    canvas_class._rc_canvas_group = BaseCanvasGroup(None)
    return canvas_class


def glfw_handle(canvas: Any) -> Any:
    """The glfw window of a glfw canvas, or None once it is closed."""
    return canvas._window


def is_hidden_glfw_window(canvas: Any) -> bool:
    """Whether this is a glfw canvas whose window has been hidden. A minimised one has not."""
    module = sys.modules.get("rendercanvas.glfw")
    if module is None or not isinstance(canvas, module.GlfwRenderCanvas):
        return False
    return not module.glfw.get_window_attrib(glfw_handle(canvas), module.glfw.VISIBLE)


def measure_glfw_size(canvas: Any) -> None:
    """Make a new glfw canvas read its size. Until it is polled it reports 640 by 480, which misplaces early input."""
    canvas._determine_size()


def set_size(canvas: Any, pixels: tuple[int, int], pixel_ratio: float, context: Any = None) -> None:
    """Give a canvas the size that it reports and draws at, whatever its window has. A `context` takes it at once."""
    size = _unwrapped(canvas)._size_info
    size.set_physical_size(*pixels, pixel_ratio)
    if context:
        context._rc_set_size_dict(size)


def show_window(canvas: Any, is_shown: bool) -> bool:
    """Show or hide the window of a glfw or Qt canvas, and say whether one was shown before."""
    was_shown = False
    if (module := sys.modules.get("rendercanvas.glfw")) and isinstance(canvas, module.GlfwRenderCanvas):
        was_shown = not is_hidden_glfw_window(canvas)
        (module.glfw.show_window if is_shown else module.glfw.hide_window)(glfw_handle(canvas))
    elif hasattr(canvas, "setVisible"):
        was_shown = not canvas.isHidden()
        canvas.setVisible(is_shown)
    return was_shown


def present_without_waiting(context: Any) -> None:
    """Make a wgpu context that is yet to be configured prefer a present mode that does not wait for the display."""
    _present_info(context)["vsync"] = False


def presents_bitmaps(context: Any) -> bool:
    """Whether a context reads its frames back for the toolkit to show, and so has no surface."""
    return bool(_present_info(context)["method"] == "bitmap")


def is_on_wayland(context: Any) -> bool:
    """Whether a context presents straight to a Wayland surface."""
    return bool(_present_info(context).get("platform") == "wayland")


def qt_widget(canvas: Any) -> Any:
    """The widget that gets a Qt canvas's events. Any other widget is returned as it is."""
    return _unwrapped(canvas)


def _events_of(canvas: Any) -> Any:
    return _unwrapped(canvas)._events


def _present_info(context: Any) -> Any:
    return context._present_info


def _unwrapped(canvas: Any) -> Any:
    """The real canvas, which a Qt or wx window only wraps."""
    return vars(canvas).get("_subwidget", canvas)  # under PyQt6, `getattr` raises once the widget is destroyed
