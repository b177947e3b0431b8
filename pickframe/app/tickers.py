"""The steps of an update. `Engine` lists them in the order in which they run."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from pickframe.animating.mixer import Mixer
from pickframe.animating.tweens import Tweens
from pickframe.events.cascade import Cascade, deliver
from pickframe.events.clock import Clock
from pickframe.events.dispatcher import Dispatcher
from pickframe.events.streams import Stream
from pickframe.gestures.drops import Drops
from pickframe.gestures.stage import Gestures
from pickframe.picking.pick_stage import PickStage
from pickframe.scene.core.tree import Tree
from pickframe.scene.viewports import Views
from pickframe_common.types import Vec2


class Tick(NamedTuple):
    """What the steps of one update are given."""

    dt: float
    errors: list[BaseException]
    """Collects what subscribers raise."""
    release_waiting: bool = False
    """Whether a release is still in the input queue, so that no press may become long yet."""


class Ticker:
    """One step of every update. The app sleeps while no ticker needs a frame and none is due."""

    def begin(self) -> None:
        """Prepare for an update, before any ticker has ticked."""

    def tick(self, tick: Tick) -> None:
        raise NotImplementedError

    def needs_frame(self) -> bool:
        """Whether it has work for the next frame, even if no input arrives."""
        return False

    def next_due(self) -> float | None:
        """The time on the app's clock at which it will have work, if there is one."""
        return None


class Resizing(Ticker):
    """Emits the window's size when it has changed."""

    def __init__(self, views: Views, resized: Stream[Vec2]) -> None:
        self._views, self._resized, self._size = views, resized, views.window.size

    def tick(self, tick: Tick) -> None:
        if self.needs_frame():
            self._size = self._views.window.size
            with Cascade(tick.errors):
                self._resized.emit(self._size)

    def needs_frame(self) -> bool:
        return self._views.window.size != self._size


@dataclass
class Timers(Ticker):
    """Advances the clock and runs the timers that fall due. `after_events`, it runs only what has just been set."""

    clock: Clock
    after_events: bool = False

    def tick(self, tick: Tick) -> None:
        self.clock.advance(0.0 if self.after_events else tick.dt, tick.errors, self.after_events)

    def next_due(self) -> float | None:
        return self.clock.next_due()


@dataclass
class Dispatch(Ticker):
    """Dispatches the input that has been picked. What a handler picks by calling `render` waits for the next update."""

    pick_stage: PickStage
    dispatcher: Dispatcher
    gestures: Gestures
    clock: Clock

    def begin(self) -> None:
        self.gestures.begin_update()

    def tick(self, tick: Tick) -> None:
        self.dispatcher.dispatch(self.pick_stage.hand_over(), self.clock.time, tick.errors, tick.release_waiting)

    def needs_frame(self) -> bool:
        return bool(self.pick_stage.picked) or self.pick_stage.wants_pick()

    def next_due(self) -> float | None:
        return self.dispatcher.next_due()


@dataclass
class Motion(Ticker):
    """Advances the animations and then the tweens, in one cascade."""

    mixer: Mixer
    tweens: Tweens
    clock: Clock

    def tick(self, tick: Tick) -> None:
        if self.mixer.plays or self.tweens.running:
            with Cascade(tick.errors):
                deliver(self.mixer.advance, self.clock.time)
                self.tweens.advance(self.clock.time)

    def needs_frame(self) -> bool:
        return self.mixer.needs_frame() or self.tweens.needs_frame()

    def next_due(self) -> float | None:
        return min(self.mixer.ends() + self.tweens.ends(), default=None)


@dataclass
class Frames(Ticker):
    """Emits `app.frames`. A subscriber that joins during an update skips its `dt`, which may be a long sleep."""

    frames: Stream[float]

    def begin(self) -> None:
        self._observers = self.frames.observers

    def tick(self, tick: Tick) -> None:
        observers, self._observers = self._observers, ()
        with Cascade(tick.errors):
            self.frames.emit(tick.dt, observers)

    def needs_frame(self) -> bool:
        return bool(self.frames.observers)


@dataclass
class Layout(Ticker):
    """Runs the scenes' layout callbacks. A draw would run them too, but a replay does not draw."""

    views: Views

    def tick(self, tick: Tick) -> None:
        for view in self.views:
            if view.tree.bounds_watchers.rows:
                with Cascade(tick.errors):
                    deliver(Tree.flush, view.tree)


@dataclass
class Sweep(Ticker):
    """Ends the presses, hovers and focus of the nodes that have been removed."""

    dispatcher: Dispatcher

    def tick(self, tick: Tick) -> None:
        self.dispatcher.sweep(tick.errors)

    def needs_frame(self) -> bool:
        return self.dispatcher.needs_sweep()


@dataclass
class DropTargets(Ticker):
    """Finds the target under each dragged node, and sweeps again, since a target's handlers may remove nodes."""

    drops: Drops
    dispatcher: Dispatcher
    clock: Clock

    def tick(self, tick: Tick) -> None:
        if self.drops.carries:
            self.drops.follow(self.clock.time, tick.errors)
            self.dispatcher.sweep(tick.errors)

    def needs_frame(self) -> bool:
        return self.drops.needs_update()


@dataclass
class AnimationCleanup(Ticker):
    """Ends the animations whose nodes have all been removed or freed."""

    mixer: Mixer

    def tick(self, tick: Tick) -> None:
        if self.mixer.plays:
            with Cascade(tick.errors):
                self.mixer.end_abandoned()


@dataclass
class Cursor(Ticker):
    """Shows the cursor and the tooltip of the sensor under the mouse, and emits the tooltip when it changes."""

    gestures: Gestures
    tooltips: Stream[str]
    show: Callable[[bool, str], None]
    _tooltip: str = ""

    def tick(self, tick: Tick) -> None:
        hand, tooltip = self.gestures.hint()
        if tooltip != self._tooltip:
            self._tooltip = tooltip
            with Cascade(tick.errors):
                self.tooltips.emit(tooltip)
        self.show(hand, tooltip)
