"""The App."""

import os
import threading
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, Self

from numpy.typing import ArrayLike
from reactivex import Observable, abc

from pickframe.constants import TOUCH_RADIUS
from pickframe.events.cascade import Cascade, raise_first
from pickframe.events.clock import Clock
from pickframe.events.dispatcher import Dispatcher
from pickframe.events.emitter import Emitter
from pickframe.events.streams import Stream
from pickframe.events.values import Event
from pickframe.handling.arena import Arena
from pickframe.picking.intake import Intake
from pickframe.picking.picker import Picker, Stats
from pickframe.picking.selection import Selection, select
from pickframe.picking.stack import pick_all
from pickframe.picking.view import Rect, View, Window, as_scene, views_at
from pickframe.scene import Camera, Hit, Node, Scene
from pickframe_input import CancelAll, InputQueue, Log, LogWriter, Record, Resize, Update, Waiting
from pickframe_renderer import checks
from pickframe_renderer.checks import Array, Vec2, Vec3, Vector
from pickframe_renderer.fields import instance_of
from pickframe_renderer.gpu.assets import Assets
from pickframe_renderer.gpu.device import Gpu, default_gpu
from pickframe_renderer.gpu.stage import Stage

from .painter import Painter
from .recording import log_presses, play
from .screen import Screen

_as_node = instance_of(Node)


class App:
    """Shows a scene and gives its nodes events. A frame is: pick what is under the input, dispatch, draw.

    It opens a window unless it is `headless`. `size` is in logical pixels, with `pixel_ratio` physical ones
    to each. Only `input.push`, `scheduler` and `close` may be used from other threads.
    """

    def __init__(
        self,
        scene: Scene,
        size: Vector = (960, 600),
        pixel_ratio: float = 1.0,
        *,
        headless: bool = False,
        title: str = "pickframe",
        device: Any = None,
        touch_radius: float = TOUCH_RADIUS,
        draw: bool = True,
    ) -> None:
        as_scene("scene", scene)
        self._window = Window.checked(size, pixel_ratio)
        touch_radius = checks.number("touch_radius", touch_radius, 0)
        if not headless:
            from .glfw_window import GlfwWindow, require_display  # glfw is not loaded for a headless app

            require_display()
        self._gpu = default_gpu() if device is None else Gpu(device)
        self._draws = checks.flag("draw", draw)
        self._screen = Screen()
        self._thread = threading.current_thread()
        self._closed = self._closing = self._updating = False
        self._logs: list[LogWriter] = []
        self._views: list[View] = []
        self._stats = Stats()
        self._input = InputQueue(self._wake)
        self._clock = Clock(self._wake)
        self._frames = Stream[float](self._wake)
        self._tooltip, self._tooltips = "", Stream[str]()
        self._picker = Picker(self._gpu, self._views, self._stats)
        self._intake = Intake(self._picker, touch_radius)
        self._emitter = Emitter()
        self._arena = Arena(self._emitter, self._frames)
        self._dispatcher = Dispatcher(self._views, self._emitter, self._arena)
        self._painter = Painter(self._picker)
        self._main = self.add_view(scene)
        if not headless:
            self._screen = GlfwWindow(self, title)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    # State

    @property
    def scene(self) -> Scene:
        return self._main.scene

    @property
    def input(self) -> InputQueue:
        """Where input waits for the next pick. Any thread may push to it."""
        return self._input

    @property
    def device(self) -> Any:
        """The wgpu device."""
        return self._gpu.device

    @property
    def stats(self) -> Stats:
        return self._stats

    @property
    def time(self) -> float:
        """Seconds on the app's clock: the sum of every update's `dt`. Under `run`, it goes on between frames."""
        return self._clock.read()

    @property
    def scheduler(self) -> abc.SchedulerBase:
        """Give this to `debounce` and its kin, so that they run in the update loop and replay exactly."""
        return self._clock

    @property
    def frames(self) -> Observable[float]:
        """The `dt` of each update, after its events. While anything subscribes, a window does not sleep."""
        return self._frames

    @property
    def events(self) -> Observable[Event]:
        """Every event as it is dispatched, whatever its target. Subscribing changes nothing about what happens."""
        return self._emitter.events

    @property
    def tooltip(self) -> str:
        """The `description` of the sensor that the mouse is over or working, or ""."""
        return self._arena.sensing.hint()[1]

    @property
    def tooltip_changed(self) -> Observable[str]:
        return self._tooltips

    @property
    def closed(self) -> bool:
        return self._closed

    @property
    def size(self) -> Vec2:
        return self._window.size

    @size.setter
    def size(self, size: Vector) -> None:
        self._set_window(Window.checked(size, self.pixel_ratio))

    @property
    def pixel_ratio(self) -> float:
        return self._window.pixel_ratio

    @pixel_ratio.setter
    def pixel_ratio(self, pixel_ratio: float) -> None:
        self._set_window(Window.checked(self.size, pixel_ratio))

    @property
    def touch_radius(self) -> float:
        """Logical pixels round a finger within which it hits things."""
        return self._intake.touch_radius

    @touch_radius.setter
    def touch_radius(self, radius: float) -> None:
        self._intake.touch_radius = checks.number("touch_radius", radius, 0)

    @property
    def show_ids(self) -> bool:
        """Draw the ID pass instead of the picture, with a colour for each thing that can be hit."""
        return self._painter.show_ids

    @show_ids.setter
    def show_ids(self, show: bool) -> None:
        self._painter.show_ids = checks.flag("show_ids", show)
        self._wake()

    @property
    def views(self) -> tuple[View, ...]:
        """Bottom first. The first shows the app's own scene."""
        return tuple(self._views)

    def add_view(self, scene: Scene, camera: Camera | None = None, rect: Rect = None) -> View:
        """Show a scene in a rectangle, on top of the views there are. It takes input before them."""
        self._require_open()
        tree = as_scene("scene", scene)._columns()
        shared = (view._stage.assets for view in self._views if view.scene is scene)
        stage = Stage(self._gpu, next(shared, None) or Assets(self._gpu, tree.rows))
        view = View(scene, camera, rect, self._window, stage, self._wake)
        self._views.append(view)
        tree.watch(self._wake)
        return view

    # The loop

    def run(self) -> None:
        """Step in real time until the window is closed, sleeping while nothing happens."""
        self._require_open()
        self._screen.run()

    def step(self, dt: float = 1 / 60) -> None:
        """One frame: pick, update, draw. A tap is judged by the picture that was seen, and shows at once."""
        raise_first(self._step(dt))

    def render(self) -> None:
        """Pick the waiting input, then draw if anything has changed. No handler runs."""
        self._require_open()
        self._screen.poll()
        if not self._closed:
            self._pick(self._input.take())
            self._draw()

    def update(self, dt: float = 1 / 60) -> None:
        """Advance the clock, dispatch what has been picked, and emit `frames`.

        If subscribers raise, the others are served first, and then the first error is raised.
        """
        raise_first(self._update(dt))

    def close(self) -> None:
        """Cancel every press and let go of the window, the sources and the GPU's memory. The scene lives on."""
        if self._closed:
            return
        self._closing = True
        if self._updating or (threading.current_thread() is not self._thread and self._screen.is_running):
            self._wake()  # the frame under way, or the next, finishes the job
        else:
            raise_first(self._finish())

    # Questions, answered at once

    def pick(self, x: float, y: float, radius: float = 0, exclude: Iterable[Node] = ()) -> Hit | None:
        """What a pointer at this position would hit, leaving out the `exclude` nodes and all below them."""
        self._require_open()
        aim = checks.number("x", x), checks.number("y", y), checks.number("radius", radius, 0)
        nodes = [_as_node("exclude", node) for node in ([exclude] if isinstance(exclude, Node) else exclude)]
        return self._picker.pick([aim], nodes)[0][0]

    def pick_all(self, x: float, y: float) -> list[Hit]:
        """A hit for each node or instance at this position, front to back. The first is what `pick` gives."""
        self._require_open()
        return pick_all(self._picker, checks.number("x", x), checks.number("y", y))

    def select(self, polygon: ArrayLike, through: bool = False) -> Selection:
        """Each node with any part inside a lasso, mapped to its sorted indices there, or to None for a plain mesh.

        `polygon` is (n, 2) positions, or two opposite corners of a box. Only what can be seen counts, unless
        the selection goes `through`: that also takes what is covered or faces away.
        """
        self._require_open()
        return select(self._picker, self._window, polygon, checks.flag("through", through))

    def project(self, point: Vector) -> Vec2 | None:
        """Where a world point is drawn in the main view, or None if it is behind the camera."""
        return self._main.project(point)

    def ray(self, x: float, y: float) -> tuple[Vec3, Vec3]:
        """The origin and unit direction of the world ray through a position, in the view that fills it."""
        views = views_at(self._views, checks.number("x", x), checks.number("y", y))
        return (views[-1] if views else self._main).ray(x, y)

    def snapshot(self) -> Array:
        """The picture as it stands: (height, width, 4) sRGB bytes, in physical pixels."""
        self._require_open()
        return checks.read_only(self._painter.read(self._window))

    # Logs

    @contextmanager
    def record(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> Iterator[None]:
        """Within the `with` block, write every input, pick and update to a log, flushed as it goes."""
        self._require_open()
        with LogWriter(path, self.size, self.pixel_ratio, self._clock.time, overwrite) as writer:
            log_presses(writer, self._dispatcher.pointers.values())
            if waiting := [picked.waiting for picked in self._intake.picked if not picked.resting]:
                writer.pick(waiting)
            self._logs.append(writer)
            try:
                yield
            finally:
                self._logs.remove(writer)

    def replay(self, path: str | os.PathLike[str]) -> None:
        """Run a log's frames, at its window size: in real time in a window, and otherwise at full speed."""
        self._require_open()
        for _ in play(self, Log(path)):
            pass

    # Inside

    def _require_open(self) -> None:
        if self._closed:
            raise RuntimeError("this App is closed; its scene can be shown in a new one")

    def _wake(self) -> None:
        self._screen.wake()

    def _write(self, record: Record) -> None:
        for writer in self._logs:
            writer.write(record)

    def _set_window(self, window: Window) -> None:
        resized = window.size != self.size
        self._resize(window)
        if resized:
            self._screen.resize(window.size)

    def _resize(self, window: Window) -> None:
        if window != self._window:
            for view in self._views:
                view._resize(window)
            self._window = window
            self._write(Resize(window.size, window.pixel_ratio))
            self._wake()

    def _step(self, dt: float) -> list[BaseException]:
        self._require_ready(dt)
        self._screen.poll()
        if self._closed:
            return []
        self._pick(self._input.take())
        errors = self._update(dt)
        if not self._closed:
            self._draw()
        return errors

    def _require_ready(self, dt: float) -> None:
        self._require_open()
        checks.number("dt", dt, 0, 1e9)
        if self._updating:
            raise RuntimeError("step() and update() cannot be called from a handler: an update is under way")

    def _pick(self, batch: list[Waiting]) -> None:
        for writer in self._logs:
            writer.pick(batch)
        self._intake.take(batch)

    def _update(self, dt: float) -> list[BaseException]:
        self._require_ready(dt)
        self._write(Update(dt))
        errors: list[BaseException] = []
        # An animation that a handler starts did not live through this `dt`, which may be a long sleep.
        animating = self._frames._observers
        with self._dispatching():
            self._clock.advance(float(dt), errors)
            # What a handler picks by calling render() waits for the next update.
            self._dispatcher.dispatch(self._intake.hand_over(), self.time, errors)
            self._clock.advance(0.0, errors)
            with Cascade(errors):
                self._frames._emit(float(dt), animating)
            self._dispatcher.sweep(errors)
            hand, tooltip = self._arena.sensing.hint()
            if tooltip != self._tooltip:
                self._tooltip = tooltip
                with Cascade(errors):
                    self._tooltips._emit(tooltip)
        self._screen.set_cursor(hand, tooltip)
        return errors + self._finish() if self._closing else errors

    def _draw(self) -> None:
        if self._draws:
            self._screen.present(self._painter.paint(self._window))

    def _show_replay(self) -> None:
        if self._screen.is_watched and not self._closed:
            self._draw()

    def _idle_time(self) -> float | None:
        """Seconds of app time for which no frame is needed, or None for until further input."""
        if (
            self._frames._observers
            or self._intake.picked
            or (self._draws and self._painter.is_stale())
            or self._intake.wants_pick()
        ):
            return 0.0
        dues = [due for due in (self._clock.next_due(), self._dispatcher.next_due()) if due is not None]
        return min(dues) - self._clock.time if dues else None

    @contextmanager
    def _dispatching(self) -> Iterator[None]:
        self._updating = True
        try:
            with self._clock.pinned():
                yield
        finally:
            self._updating = False

    def _end_presses(self) -> list[BaseException]:
        """Dispatch what has been picked, then cancel every press and make every pointer leave."""
        errors: list[BaseException] = []
        self._write(CancelAll())
        self._intake.forget()
        with self._dispatching():
            self._dispatcher.dispatch(self._intake.hand_over(), self.time, errors)
            self._dispatcher.cancel_all(errors)
        return errors

    def _finish(self) -> list[BaseException]:
        with ExitStack() as stack:  # each step is taken even if an earlier one fails
            stack.callback(self._release)
            stack.callback(self._screen.close)
            stack.callback(self._input.close)
            return self._end_presses()

    def _release(self) -> None:
        self._closed = True
        self._screen = Screen()
        self._clock.clear()
        self._clock.follow(None)
        self._input.take()
        for view in self._views:
            view._tree.unwatch(self._wake)
            del view._stage
        del self._picker.id_pass, self._painter
