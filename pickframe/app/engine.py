"""The stages of a frame, wired together. `App` is the public face of this."""

import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import partial
from typing import Any, Literal, Protocol

import wgpu

from pickframe.animating.mixer import Mixer
from pickframe.animating.playing import Playing
from pickframe.animating.tweens import Easing, Tweens
from pickframe.constants import FRAME_TIME
from pickframe.events.cascade import Cascade, raise_first
from pickframe.events.causes import Cause
from pickframe.events.clock import Clock
from pickframe.events.dispatcher import Dispatcher
from pickframe.events.emitter import Emitter
from pickframe.events.listener_index import ListenerIndex
from pickframe.events.streams import Stream
from pickframe.gestures.focus import Focus
from pickframe.gestures.keyboard import Keyboard
from pickframe.gestures.recognizer import Recognizer
from pickframe.gestures.responders import PressResponders
from pickframe.gestures.stage import Gestures
from pickframe.gestures.text_fields import Verdict
from pickframe.picking.backend import PickBackend
from pickframe.picking.gpu_views import GpuViews, Stats
from pickframe.picking.host_backend import HostBackend
from pickframe.picking.id_backend import IdPassBackend
from pickframe.picking.id_keeper import IdKeeper
from pickframe.picking.pick_point import PickPoint
from pickframe.picking.pick_stage import PickStage, Radii
from pickframe.picking.picker import Picker
from pickframe.picking.shown import ShownFrame
from pickframe.scene import Animation, Camera, Hit, Scene
from pickframe.scene.app_scheduler import TimerHost
from pickframe.scene.core.tree import tree_of
from pickframe.scene.view import Rect, View, Window
from pickframe.scene.viewports import Viewport, Views
from pickframe_common import checks
from pickframe_common.types import Array, Vec2
from pickframe_input import (
    CancelAll,
    DrawnOver,
    GuiInput,
    Handover,
    Input,
    InputQueue,
    KeyInput,
    KeyPhase,
    Pick,
    PointerId,
    QueuedInput,
    Record,
    Resize,
    Signal,
    Update,
)
from pickframe_renderer.passes.host_pass import HostPass
from pickframe_renderer.passes.id_pass import IdPass
from pickframe_renderer.resources.device import Gpu

from . import tickers
from .interfaces import InProgress, Replay
from .lead_in import History
from .painter import Painter
from .screen import FrameChange, Host, Screen
from .signals import Signals
from .tickers import Step, Ticker

Errors = list[BaseException]
"""What subscribers raised. Whoever asked for the frame decides whether to raise or to log them."""


class Recorder(Protocol):
    """Hears what the engine is about to do, in order to log it."""

    def take(self, batch: list[QueuedInput]) -> None: ...

    def write(self, record: Record) -> None: ...

    def expect(self, pushed: list[Verdict]) -> None: ...


class Engine:
    """Owns the stages, and runs them in order: pick, update, draw. It is the `HostedEngine` of its screen."""

    def __init__(self, gpu: Gpu, window: Window, radii: Radii, draws: bool, palm_rejection: bool) -> None:
        self.gpu = gpu
        self.device, self.is_opengl = gpu.device, gpu.is_opengl
        self.draws = draws
        self.screen = Screen()
        self.host: Host | None = None
        self.closed = self.closing = self.updating = False
        self.updates = 0  # begun so far
        self.update_errors: Errors = []  # what subscribers have raised in the update under way
        self._time_in_steps = 0.0  # real seconds
        self._is_driven = False  # by a `Driver`, for which real time must change nothing
        self.logs: list[Recorder] = []
        self.replays: list[Replay] = []
        self.gui_watchers: list[Callable[[Input], None]] = []
        self.history = History()
        self.views = Views(window.limited_to(gpu.frame_side), self.wake)
        self.input = InputQueue(
            self.wake,
            size=lambda: self.window.size,
            time=lambda: self.clock.read(),
            idle_time=lambda: 0.0 if self._is_driven else time.perf_counter() - self._time_in_steps,
            backlog=lambda: self.pick_stage.backlog,
            pushed=self._note_pushed,
            palm_rejection=palm_rejection,
        )
        self.clock = Clock(self.wake, self._write_handover)
        self._timer_host = TimerHost(self.clock, self.clock.read, self.views.shows_owner, self.clock.is_pinned_here)
        self.causes = self.clock.causes
        self.signals = Signals(self.views, self.causes, self.wake)
        self.watches: dict[str, Callable[[], object]] = {}
        self.frames = Stream[float](self._note_frames_subscriber, owner=self.views)
        self.mixer = Mixer(self.require_own_thread)
        self.tweens = Tweens(self.require_own_thread, self.mixer)
        self.tooltips = Stream[str](owner=self.views)
        self.resized = Stream[Vec2](owner=self.views)
        self.stats = Stats()
        self._gpu_views, self._listeners = GpuViews(gpu), ListenerIndex(self.views)
        with gpu.working():
            id_pass = IdPass(gpu)
        host_backend = partial(HostBackend, HostPass(gpu, id_pass.targets, self.stats), self.views)
        id_backend = IdPassBackend(self._gpu_views, id_pass, self.stats)
        self.picker = Picker(self.views, id_backend, host_backend, PressResponders(self._listeners))
        self._ids = IdKeeper(self.picker, self._gpu_views)
        self.pick_stage = PickStage(self.picker, self._ids, radii, lambda: bool(self._listeners.hovering))
        self.emitter = Emitter(self.views)
        self.events = self.emitter.events
        self.gestures = Gestures(self.views, self.emitter, self._listeners, self.frames, self._pick_for_gesture)
        self.focus = Focus(self.views, self.emitter, self.clock.read)
        self.keyboard = Keyboard(self.views, self.emitter, self._listeners, self.focus, lambda: self.clock.time)
        self.dispatcher = Dispatcher(self.views, self.emitter, self.gestures, self.keyboard)
        self.painter = Painter(self.picker, self._gpu_views, id_pass, self.stats)
        self.run_here()
        self._resizing = tickers.resizing(self.views, self.resized)
        self._tickers = self._tickers_in_order()
        self._pass_errors: Errors = []  # of picks and draws; the next update reports them

    def _tickers_in_order(self) -> list[Ticker]:
        """The parts of an update. Logs replay only as long as this order holds."""
        return [
            self._resizing,
            tickers.timers(self.clock, self._timer_host),
            self.signals.ticker,
            tickers.dispatch(self.pick_stage, self.dispatcher, self.gestures, self.clock),
            tickers.motion(self.mixer, self.tweens, self.gestures, self.views, self.clock),
            tickers.frames(self.frames, self.causes),  # after the motion, so that its subscribers can adjust a pose
            tickers.layout(self.views),
            tickers.sweep(self.dispatcher),
            tickers.drop_targets(self.gestures.drops, self.dispatcher, self.clock),  # once everything has moved
            tickers.animation_cleanup(self.mixer),
            tickers.cursor(self.gestures, self.tooltips, lambda *hint: self.screen.set_cursor(*hint)),
        ]

    @property
    def window(self) -> Window:
        return self.views.window

    @property
    def wanted_text(self) -> Literal["none", "text", "password"]:
        return self.keyboard.wanted_text

    @property
    def is_recording(self) -> bool:
        return bool(self.logs)

    def require_open(self) -> None:
        if self.closed:
            raise RuntimeError("this App is closed; its scene can be shown in a new one")

    def require_own_thread(self, edited: object = None) -> None:
        """Raise unless this thread may edit the app. The error names `edited`, or else the scene."""
        scene = self.views.main.scene
        tree_of(scene).guard.refuse_stranger(scene if edited is None else edited)

    def querying(self) -> AbstractContextManager[None]:
        """Lock the scenes for a query. The caller becomes the app's thread, unless an update or loop is running."""
        self.require_open()
        return self.views.reading(claim=not (self.updating or self.screen.is_running))

    def wake(self) -> None:
        self.screen.wake()

    def write(self, record: Record) -> None:
        for writer in self.logs:
            writer.write(record)

    def note_gui_input(self, item: Input) -> None:
        self.write(GuiInput(item))
        for watcher in self.gui_watchers:
            watcher(item)

    def add_view(self, scene: Scene, camera: Camera | None, rect: Rect) -> View:
        with self.gpu.working():
            view = self.views.add(scene, camera, rect)
        view.start_tween = self.start_tween
        self._listeners.follow(view.tree)
        self.mixer.show(each.tree for each in self.views)
        return view

    def remove_view(self, view: View) -> None:
        self.views.remove(view)
        self._gpu_views.release(view)
        self._listeners.follow(tree_of(view.scene))
        self.mixer.show(each.tree for each in self.views)
        self.wake()

    def start_tween(self, target: object, seconds: float, easing: Easing, fields: dict[str, Any]) -> Playing:
        handle = self.tweens.start(target, self.clock.read(), seconds, easing, fields)
        self.causes.start(handle)
        if fields.keys() & {"translation", "matrix"}:
            self.gestures.catch([target])
        self.wake()
        return handle

    def play(self, animation: Animation, loop: bool, speed: float, fade: float) -> Playing:
        self.gestures.catch(track.node for track in animation.tracks if track.field == "translation")
        handle = self.mixer.play(animation, self.clock.read(), loop, speed, fade)
        self.causes.start(handle)
        if self.causes.is_input:
            self.causes.last_animation = animation.name
        self.wake()
        return handle

    def embed(self, host: Host, fallback: Recognizer, watcher: Callable[[Input | None], None]) -> None:
        self.host, self.gestures.fallback = host, fallback
        self.watch_input(watcher)

    def add_backend(self, backend: PickBackend, scene: Scene) -> None:
        self.picker.add_backend(backend, scene)

    def follows_hover(self) -> bool:
        return self.pick_stage.follows_hover()

    def watch_input(self, watcher: Callable[[Input | None], None]) -> None:
        """Call `watcher` with each input before its dispatch, and with None after it and after recognizers' moves."""
        self.dispatcher.watchers.append(watcher)

    def watch_gui_input(self, watcher: Callable[[Input], None]) -> None:
        self.gui_watchers.append(watcher)

    def due_signals(self) -> Sequence[Signal]:
        """Those that the update under way delivers."""
        return self.signals.due

    def has_had_secret(self) -> bool:
        return self.keyboard.has_had_secret

    def last_animation(self) -> str | None:
        """The name of the last one that input started."""
        return self.causes.last_animation

    def read_watches(self, names: Iterable[str]) -> dict[str, object]:
        """The present values of those of these watches that exist."""
        return {name: self.watches[name]() for name in names if name in self.watches}

    def in_progress(self) -> InProgress:
        return InProgress(dict(self.dispatcher.pointers), self.gestures.open_drags(), self.gestures.drops.entered())

    def ask_for_window(self, window: Window) -> None:
        """Take this size, and ask the screen to follow."""
        resized = window.size != self.window.size
        self.resize(window)
        if resized:
            self.screen.resize(window.size)

    def resize(self, window: Window) -> None:
        if window != self.window:
            self.views.resize(window.limited_to(self.window.longest_side))
            self.write(Resize(window.size, window.pixel_ratio, self.host.frames_begun if self.host else 0))
            if self.host:
                self.host.resize(self.window)
            self.wake()

    def note_drawn_over(self) -> None:
        """From now on, the app's own nodes cover what a `HostLayer` draws."""
        if not self.views.are_drawn_over:
            self.write(DrawnOver())
            self.views.note_drawn_over()

    def step(self, dt: float) -> Errors:
        self._require_ready(dt)
        self.screen.poll()
        if self.closed:
            return []
        began = time.perf_counter()
        self.pick(self.input.take(until=self.clock.time + float(dt)))
        errors = [] if self.closed else self.update(dt)
        if not self.closed:
            self.draw()
        self._time_in_steps += time.perf_counter() - began
        return errors + self._take_pass_errors()

    def step_for_driver(self, dt: float) -> Errors:
        """As `step`, but it draws only if there is a window to see the frame in."""
        self._is_driven = True
        if self.screen.is_watched:
            errors = self.step(dt)
        else:
            self.pick(self.input.take())
            errors = [] if self.closed else self.update(dt)
        if self.host and not self.closed:
            self.host.pass_time(dt)
        return errors

    def pick(self, batch: list[QueuedInput], replayed: Pick | None = None) -> None:
        """Find what is under a batch of input. A replay passes the log's record, and its picks never wait."""
        may_wait, record = replayed is None, self.host.choose_picture(replayed, bool(batch)) if self.host else Pick()
        if self.closed:  # by the host's draw function
            return
        if self.logs:
            with self._passing():
                logged = list(map(self._ids.settled, batch))
            for writer in self.logs:
                writer.take(logged)
        with self._passing(), self._gpu_views.going_on(self._pass_errors):
            self.pick_stage.take(batch, self._pass_errors, may_wait)
        if self.logs and not self.pick_stage.is_waiting:  # a pick that was put off is logged when it is made
            self.write(record)

    def update(self, dt: float, release_waiting: bool | None = None, signals: list[Signal] | None = None) -> Errors:
        """Run each ticker once. A replay passes what was logged, since the queues hold only live input."""
        self._require_ready(dt)
        if release_waiting is None:
            release_waiting = self._must_hold_press_timers()
        for signal in self.signals.take(signals):
            self.write(signal)
        self.write(Update(dt, release_waiting))
        self.history.add_update(float(dt), bool(self.frames.observers))
        errors = self.update_errors = self._take_pass_errors()
        step = Step(float(dt), errors, release_waiting)
        with self._dispatching():
            for ticker in self._tickers:
                ticker.begin()
            for ticker in self._tickers:
                if ticker.cause:
                    self.causes.switch(ticker.cause)
                ticker.tick(step)
            self.causes.switch(Cause.OUTSIDE)
        return errors + self._finish() if self.closing else errors

    def draw(self) -> None:
        clear = False if self.screen.is_watched else None  # headless, the frame is for the host's next `App.draw`
        with self.gpu.working():
            errors = self._pass_errors
            with self._passing(), self._gpu_views.going_on(errors), self.picker.going_on(errors):
                changed = self.draws and not self.host and self.painter.paint(clear)
            self.screen.present(changed)

    @property
    def frame_number(self) -> int:
        return (self.host or self.painter).frame_number

    def snapshot(self) -> Array:
        self.require_open()
        if self.host:  # it runs the program's draw function, which may edit the scenes
            return self.host.snapshot()
        with self.querying():
            return self.painter.read()

    def copy_frame(self, target: Callable[[], wgpu.GPUTexture]) -> None:
        with self.gpu.working():
            self.painter.copy_to(target())

    def read_frame(self, shown: int) -> FrameChange:
        if self.host:
            return self.host.read_frame(shown)
        with self._passing(), self.picker.going_on(self._pass_errors):
            self.painter.paint(clear=False)
            parts = {box: self.painter.read(box) for box in self.painter.changed_since(shown)}
            return FrameChange(self.frame_number, self.window.pixels, parts)

    @contextmanager
    def keeping_ids(self, is_new_picture: bool) -> Iterator[ShownFrame]:
        errors = self._pass_errors
        with (
            self._passing(),
            self._gpu_views.going_on(errors),
            self.picker.going_on(errors),
            self._ids.keeping(self.clock.time, is_new_picture) as frame,
        ):
            yield frame

    def watch_scenes(self) -> object:
        return self.views.versions().looks  # this flushes, and a scene reports only its first edit after each flush

    def dispatch_now(self, dt: float) -> Errors:
        """Pick and update, for a host that must learn at once whose a press is. No press becomes long meanwhile."""
        self.pick(self.input.take(until=self.clock.time + dt))
        return self.update(dt, release_waiting=True)  # after a stall, the release may be next in the host's queue

    def holds(self, pointer: PointerId) -> bool:
        """Whether a node wants this pointer's press, so that the host should not have it."""
        return self.gestures.holds(pointer)

    def keeps_tab(self, backwards: bool) -> bool:
        """Whether Tab would move the focus to another node, and not out of the scene."""
        return self.focus.next_stop(backwards, wrap=False) is not None

    def run_here(self) -> None:
        """Say that this thread is about to run the event loop, and so is the one that may finish a close."""
        self._thread = threading.current_thread()

    def follow_clock(self, elapsed: Callable[[], float] | None, dt: float) -> None:
        self.clock.follow(elapsed, dt)

    def time_to_next_frame(self, elapsed: float) -> float | None:
        if len(self.input) or self.closing:
            return 0.0
        is_stale = self.draws and not self.host and self.painter.is_stale()
        if is_stale or any(ticker.needs_frame() for ticker in self._tickers):
            return max(FRAME_TIME - elapsed, 0.0)
        waits = [due - self.clock.time - elapsed for ticker in self._tickers if (due := ticker.next_due()) is not None]
        waits += [self.host.time_to_next_frame()] if self.draws and self.host else []
        return max(min(waits), FRAME_TIME - elapsed, 0.0) if waits else None

    def press_timer_is_due(self) -> bool:
        return (due := self.gestures.next_due()) is not None and due <= self.clock.read()

    def end_presses(self) -> Errors:
        """Dispatch what has been picked, then cancel every press and make every pointer leave."""
        errors: Errors = []
        self.write(CancelAll())
        self.pick_stage.forget()
        with self._dispatching():
            self.dispatcher.dispatch(self.pick_stage.hand_over(), self.clock.time, errors)
            self.dispatcher.cancel_all(errors)
            with Cascade(errors):
                self.keyboard.release_all()
        return errors

    def close(self) -> None:
        if self.closed:
            return
        self.closing = True
        if self.updating or (threading.current_thread() is not self._thread and self.screen.is_running):
            self.wake()  # the frame under way, or the next, finishes the job
        else:
            raise_first(self._finish())

    def _pick_for_gesture(self, points: Sequence[PickPoint]) -> list[tuple[Hit | None, Viewport | None]]:
        """If any backend fails, every point is a miss, because that backend's things might have covered the hit."""
        errors = self._pass_errors
        with self._passing(), self._gpu_views.going_on(errors), self.picker.going_on(errors) as failed:
            answers = self.picker.pick(points)
        return [(None, None)] * len(points) if failed else answers

    def lay_out(self) -> Errors:
        """Emit `resized` now if the size has changed, without waiting for the next update."""
        errors: Errors = []
        with self.views.dispatching():
            self._resizing.tick(Step(0.0, errors))
        return errors

    def _must_hold_press_timers(self) -> bool:
        """Whether a release may be waiting for a press that has a timer, even one that is yet to be dispatched."""
        may_wait = self.input.release_waiting or self.screen.may_be_behind
        return may_wait and (self.gestures.next_due() is not None or bool(self.pick_stage.picked))

    def _note_frames_subscriber(self) -> None:
        if self.clock.is_pinned_here():
            self.causes.start(self.frames.observers[-1])
        self.wake()

    def _note_pushed(self, inputs: tuple[Input, ...]) -> None:
        """Keys that the app's own handlers push may be those of a keypad in the scene, and so may a thread's text."""
        pushed = [item for item in inputs if isinstance(item, KeyInput)]
        if not self.clock.is_pinned_here():
            edits = [key for key in pushed if key.phase is KeyPhase.CHAR or key.key == "Backspace"]
            pushed = [] if self.clock.is_own_thread() else edits
        if keys := self.keyboard.expect(pushed):
            for writer in list(self.logs):
                writer.expect(keys)

    def _write_handover(self, handover: Handover, from_thread: bool) -> None:
        self.write(handover)
        if from_thread or not handover.after_events:  # others are caused by input, which a lead-in lacks
            self.history.add_handover(handover)

    def _take_pass_errors(self) -> Errors:
        errors, self._pass_errors = self._pass_errors, []
        return errors

    def _require_ready(self, dt: float) -> None:
        self.require_open()
        checks.number("dt", dt, 0, 1e9)
        if self.updating:
            raise RuntimeError("a handler cannot step, update or replay the app: an update is under way")

    def _passing(self) -> AbstractContextManager[None]:
        """Hold the scenes for a frame's pick or draw."""
        return self.views.reading(claim=not self.updating)

    @contextmanager
    def _dispatching(self) -> Iterator[None]:
        self.updating = True
        self.updates += 1
        try:
            with self.views.dispatching(), self.clock.pinned():
                yield
        finally:
            self.updating, self.update_errors = False, []

    def _finish(self) -> Errors:
        with ExitStack() as stack:  # each step is taken even if an earlier one fails
            stack.callback(self.tweens.stop_all)
            stack.callback(self.gestures.stop_flings)
            stack.callback(self.mixer.stop_all)
            stack.callback(self._release)
            stack.callback(self.input.close)
            return self.end_presses()

    def _release(self) -> None:
        self.closed = True
        screen, self.screen = self.screen, Screen()
        self._timer_host.close()
        self.clock.clear()
        self.input.take()
        self.views.close()
        self.painter.release()
        self.picker.release()
        self._ids.release()
        del self._gpu_views, self.gpu  # on a host's device, the pipelines were this app's alone
        screen.close()
        if self.host:
            self.host.close()
