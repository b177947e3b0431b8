"""The things that tick in each update. `Engine` lists them in the order in which they run."""

from collections.abc import Callable
from typing import NamedTuple

from pickframe.animating.mixer import Mixer
from pickframe.animating.tweens import Tweens
from pickframe.events.cascade import Cascade, deliver
from pickframe.events.causes import Cause, Causes
from pickframe.events.clock import Clock
from pickframe.events.dispatcher import Dispatcher
from pickframe.events.streams import Stream
from pickframe.gestures.drops import Drops
from pickframe.gestures.stage import Gestures
from pickframe.picking.pick_stage import PickStage
from pickframe.scene.app_scheduler import TimerHost
from pickframe.scene.core.tree import Tree
from pickframe.scene.systems.layout import Layout
from pickframe.scene.viewports import Views
from pickframe_common.types import Vec2


class Step(NamedTuple):
    """What each ticker is given in one update."""

    dt: float
    errors: list[BaseException]
    """Collects what subscribers raise."""
    release_waiting: bool = False
    """Whether a release is still in the input queue, so that no press may become long yet."""


class Ticker(NamedTuple):
    """One part of every update. The app sleeps while no ticker needs a frame and none is due."""

    tick: Callable[[Step], None]
    needs_frame: Callable[[], bool] = lambda: False
    """Says whether it has work for the next frame, even if no input arrives."""
    next_due: Callable[[], float | None] = lambda: None
    """Gives the time on the app's clock at which it will have work, if there is one."""
    begin: Callable[[], None] = lambda: None
    """Is called at the start of an update, before any ticker has ticked."""
    cause: Cause | None = None
    """What a log puts its edits down to, unless it says so itself."""


def resizing(views: Views, resized: Stream[Vec2]) -> Ticker:
    """Emits the window's size when it has changed."""
    size = views.window.size

    def tick(step: Step) -> None:
        nonlocal size
        if views.window.size != size:
            size = views.window.size
            with Cascade(step.errors):
                resized.emit(size)

    return Ticker(tick, lambda: views.window.size != size, cause=Cause.ALONE)


def timers(clock: Clock, host: TimerHost) -> Ticker:
    """Advances the clock, and runs the timers that fall due on the way. It first takes up those that awaited an app."""
    return Ticker(
        lambda step: clock.advance(step.dt, step.errors),
        needs_frame=lambda: bool(host.arrivals()),
        next_due=clock.next_due,
        begin=host.begin_update,
    )


def dispatch(picks: PickStage, dispatcher: Dispatcher, gestures: Gestures, clock: Clock) -> Ticker:
    """Dispatches the picked input, and then runs the timers that its handlers have set with no delay."""

    def tick(step: Step) -> None:
        # What a handler picks by calling render() waits for the next update.
        dispatcher.dispatch(picks.hand_over(), clock.time, step.errors, step.release_waiting)
        clock.advance(0.0, step.errors, after_events=True)

    return Ticker(
        tick, lambda: bool(picks.picked) or picks.wants_pick(), gestures.next_due, gestures.begin_update, Cause.INPUT
    )


def motion(mixer: Mixer, tweens: Tweens, gestures: Gestures, views: Views, clock: Clock) -> Ticker:
    """Advances the animations and then the tweens, in one cascade. Tweens give way to the hand."""
    gestures.context.on_press = lambda contact: tweens.hold(contact, clock.time)
    gestures.context.on_camera_move = tweens.stop_those_of

    def tick(step: Step) -> None:
        if mixer.plays or tweens.running:
            with Cascade(step.errors):
                if mixer.plays:
                    clock.causes.resume(*(play.handle for play in mixer.plays))
                deliver(mixer.advance, clock.time)
                tweens.advance(clock.time, clock.causes.resume)

    def next_due() -> float | None:
        return min(mixer.ends() + tweens.ends(), default=None)

    return Ticker(tick, lambda: mixer.needs_frame(view.camera for view in views) or tweens.needs_frame(), next_due)


def frames(stream: Stream[float], causes: Causes) -> Ticker:
    """Emits `app.frames`. A subscriber that joins during an update skips its `dt`, which may be a long sleep."""
    observers = stream.observers

    def begin() -> None:
        nonlocal observers
        observers = stream.observers

    def tick(step: Step) -> None:
        nonlocal observers
        with Cascade(step.errors):
            for observer in observers:
                causes.resume(observer)
                stream.emit(step.dt, (observer,))
        observers = ()  # so that a subscriber which is disposed can be freed

    return Ticker(tick, lambda: bool(stream.observers), begin=begin)


def layout(views: Views) -> Ticker:
    """Runs the scenes' layout callbacks. A draw would run them too, but a replay does not draw."""

    def tick(step: Step) -> None:
        for view in views:
            if view.tree.members(Layout):
                with Cascade(step.errors):
                    deliver(Tree.flush, view.tree)

    return Ticker(tick, cause=Cause.LAYOUT)


def sweep(dispatcher: Dispatcher) -> Ticker:
    """Ends the presses, hovers and focus of the nodes that have been removed."""
    return Ticker(lambda step: dispatcher.sweep(step.errors), dispatcher.needs_sweep, cause=Cause.INPUT)


def drop_targets(drops: Drops, dispatcher: Dispatcher, clock: Clock) -> Ticker:
    """Finds the target under each dragged node, and sweeps again, since a target's handlers may remove nodes."""

    def tick(step: Step) -> None:
        if drops.carries:
            drops.follow(clock.time, step.errors)
            dispatcher.sweep(step.errors)

    return Ticker(tick, drops.needs_update)


def animation_cleanup(mixer: Mixer) -> Ticker:
    """Ends the animations whose nodes have all been removed or freed."""

    def tick(step: Step) -> None:
        if mixer.plays:
            with Cascade(step.errors):
                mixer.end_abandoned()

    return Ticker(tick)


def cursor(gestures: Gestures, tooltips: Stream[str], show: Callable[[bool, str], None]) -> Ticker:
    """Shows the cursor and the tooltip of the sensor under the mouse, and emits the tooltip when it changes."""
    emitted = ""

    def tick(step: Step) -> None:
        nonlocal emitted
        hand, tooltip = gestures.hint()
        if tooltip != emitted:
            emitted = tooltip
            with Cascade(step.errors):
                tooltips.emit(tooltip)
        show(hand, tooltip)

    return Ticker(tick)
