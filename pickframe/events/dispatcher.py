"""The event rules, in the order of W3C Pointer Events."""

from collections import deque
from collections.abc import Callable, Sequence
from functools import partial
from typing import Protocol

from pickframe.picking.pick_stage import Picked
from pickframe.scene.events import EventType
from pickframe.scene.viewports import Views
from pickframe_common.types import Vec2
from pickframe_input import Button, Device, Input, KeyInput, Phase, PointerId, PointerInput, WheelInput

from .cascade import Cascade, deliver_once
from .emitter import Emitter
from .paths import Link, Path, is_alive, is_present, path_of
from .pointer import Pointer, Press

_SWEEPS = 4  # rounds in a row; handlers that keep moving what is hovered get the rest later


class GestureStage(Protocol):
    """Hears what each pointer does, right after the nodes' own subscribers have."""

    def press(self, pointer: Pointer, button: Button) -> None: ...
    def move(self, pointer: Pointer, resting: bool) -> None: ...
    def release(self, pointer: Pointer, button: Button) -> None: ...
    def cancel(self, pointer: Pointer) -> None: ...
    def wheel(self, pointer: Pointer, delta: Vec2) -> None: ...

    def is_held_by_pen(self, pointer: Pointer, path: Path) -> bool:
        """Whether a press along this path is a touch on what a pen holds, which does not move the focus."""

    def is_in_use(self, touch: Pointer, pen: Path) -> bool:
        """Whether a touch is in a pinch, or is dragging a node that is not on a pen's path and is no scene."""

    def track(self, pointer: Pointer, samples: Sequence[PointerInput], time: float) -> None:
        """An input of a pointer that is down, and the moves merged into it, are about to be dispatched."""

    def follow(self, pointer: Pointer) -> None:
        """The tree has changed, or the pointer has left."""

    def take_steps(self) -> list[Callable[[], None]]:
        """The calls to make after a run of moves. They are deferred so that fingers which move together act as one."""

    def first_touch_move(self) -> float | None:
        """The earliest timestamp among the fingers whose moves are waiting for `take_steps`."""

    def take_timers(self, now: float, device: Device | None = None) -> list[Callable[[], None]]:
        """The work that runs the timers of all presses, or of one device's, up to this time on the app's clock."""


class KeyStage(Protocol):
    """Keeps the focus, and sends each key to whoever should hear it."""

    def key(self, item: KeyInput, time: float) -> None: ...

    def press(self, path: Path, time: float) -> None:
        """A pointer is about to go down along this path, which moves the focus."""

    def sweep(self) -> None:
        """Nodes may have been removed or hidden."""


class Dispatcher:
    """Turns picked input into pointer events, and passes pointers on to the gestures and keys to the keyboard."""

    def __init__(self, views: Views, emitter: Emitter, gestures: GestureStage, keys: KeyStage) -> None:
        self.pointers: dict[PointerId, Pointer] = {}
        self.watchers: list[Callable[[Input | None], None]] = []
        """Each is called with an input just before its dispatch, and with None just after it.

        Recognizers hear moves later, and a further None follows that.
        """
        self._views, self._emitter, self._gestures, self._keys = views, emitter, gestures, keys
        self._swept: object = None
        self._now = self._before = 0.0
        self._last_pen: PointerId | None = None

    def dispatch(
        self, batch: deque[Picked], now: float, errors: list[BaseException], release_waiting: bool = False
    ) -> None:
        """Empty the batch, and then run the presses' timers. Each input is a cascade of its own.

        Input without a stamp may have waited all through a slow frame, so no timer runs ahead of it. If a release
        is still waiting to be picked, the timers wait for that too.
        """
        self._before, self._now = self._now, now
        self.sweep(errors)
        while batch:
            picked = batch.popleft()
            if not (picked.queued.coalesced or picked.resting):
                self._finish_moves(errors)
                if isinstance(item := picked.queued.input, PointerInput) and item.device is Device.TOUCH:
                    self._run_touch_timers(item.time, errors)
            if self.watchers and not picked.resting:
                self._announce(picked.queued.input, errors)
            with Cascade(errors):
                self._take(picked)
            if self.watchers and not picked.resting:
                self._announce(None, errors)
            self.sweep(errors)
        self._finish_moves(errors)
        if not release_waiting:
            self._run(self._gestures.take_timers(now), errors)

    def needs_sweep(self) -> bool:
        """Whether an edit outside the update may have ended a press, a gesture or the focus."""
        return self._structure() != self._swept

    def cancel_all(self, errors: list[BaseException]) -> None:
        for pointer in list(self.pointers.values()):
            with Cascade(errors):
                pointer.time = max(pointer.time, self._now)
                self._cancel(pointer)

    def sweep(self, errors: list[BaseException]) -> None:
        """Close whatever was open on nodes that have been removed, and follow those that have moved."""
        for _ in range(_SWEEPS):
            structure = self._structure()
            if structure == self._swept:
                return
            self._swept = structure
            with Cascade(errors):
                self._keys.sweep()
            for pointer in list(self.pointers.values()):
                with Cascade(errors):
                    self._follow(pointer)

    def _announce(self, item: Input | None, errors: list[BaseException]) -> None:
        with Cascade(errors):
            for watcher in list(self.watchers):
                watcher(item)

    def _finish_moves(self, errors: list[BaseException]) -> None:
        self._run_touch_timers(self._gestures.first_touch_move(), errors)
        self._run(self._gestures.take_steps(), errors)
        if self.watchers:
            self._announce(None, errors)

    def _run_touch_timers(self, stamp: float | None, errors: list[BaseException]) -> None:
        """Run the touches' timers up to a finger's timestamp. Other devices' timestamps may be out of order with it."""
        if stamp is not None:
            self._run(self._gestures.take_timers(min(stamp, self._now), Device.TOUCH), errors)

    def _run(self, steps: list[Callable[[], None]], errors: list[BaseException]) -> None:
        for step in steps:
            with Cascade(errors):
                step()
            self.sweep(errors)

    def _structure(self) -> object:
        return [(view, view.tree.structure_version) for view in self._views]

    def _follow(self, pointer: Pointer) -> None:
        if not is_alive(pointer.hover):
            pointer.hit = None
        if pointer.capture and not self._emitter.is_shown(pointer.capture):
            pointer.time = max(pointer.time, self._now)
            self._cancel(pointer, stays=pointer.device is not Device.TOUCH)
        elif pointer.capture:
            pointer.capture = path_of(*pointer.capture[0])
        path = self._emitter.shown_part(pointer.hover)
        if not pointer.is_within(path):
            pointer.time = max(pointer.time, self._now)
            self._emitter.hover(pointer, path)
        self._gestures.follow(pointer)

    def _take(self, picked: Picked) -> None:
        item = picked.queued.input
        time = self._now if item.time is None else item.time
        if isinstance(item, KeyInput):
            self._keys.key(item, time)
            return

        pointer = self.pointers.get(item.id)
        phase = item.phase if isinstance(item, PointerInput) else None
        if phase is Phase.PALM:
            if pointer:
                self._cancel_if_palm(pointer, time)
            return
        if isinstance(item, PointerInput) and pointer and phase is Phase.DOWN and item.button in pointer.presses:
            pointer.time = time
            self._cancel(pointer)  # its release was lost
            pointer = None
        if pointer is None:
            hovers = phase is Phase.MOVE and item.device is not Device.TOUCH
            if not (hovers or phase in (Phase.DOWN, None)):
                return
            pointer = self.pointers[item.id] = Pointer(item.device, item.pointer, self._views.main)
        if isinstance(item, PointerInput):
            if phase is Phase.UP and item.button not in pointer.presses:
                return
            if pointer.presses and not picked.resting:
                self._gestures.track(pointer, picked.queued.strays + picked.queued.coalesced or (item,), time)
            if not picked.resting:
                pointer.pressure, pointer.size, pointer.tilt = item.pressure, item.size, item.tilt
                pointer.screen = item.screen
                self._last_pen = item.id if item.device is Device.PEN else self._last_pen

        under, stale = self._locate(pointer, picked)
        pointer.position, pointer.time = (item.x, item.y), time
        if not picked.resting:
            pointer.modifiers = item.modifiers
        if isinstance(item, WheelInput):
            self._emitter.hover(pointer, under)
            if not stale:
                self._emitter.emit(
                    EventType.WHEEL, pointer, under or path_of(pointer.view.scene), delta=(item.dx, item.dy)
                )
                self._gestures.wheel(pointer, (item.dx, item.dy))
        elif phase is Phase.DOWN:
            if not stale or pointer.capture:
                self._down(pointer, item, under)
        elif phase is Phase.MOVE:
            self._emitter.hover(pointer, under)
            if not picked.resting:
                target = pointer.capture or under or path_of(pointer.view.scene)
                self._emitter.emit(EventType.POINTER_MOVE, pointer, target, coalesced=picked.queued.coalesced)
            self._gestures.move(pointer, picked.resting)
        elif phase is Phase.UP:
            self._up(pointer, item.button, under)
        elif phase is Phase.CANCEL:
            pointer.is_palm = item.palm
            self._cancel(pointer)
        else:
            self._emitter.hover(pointer, ())
            self._gestures.follow(pointer)
        if not pointer.presses and (pointer.device is Device.TOUCH or not pointer.hover):
            self._cancel(pointer)

    def _cancel_if_palm(self, touch: Pointer, time: float) -> None:
        """The pen that moved last has come near a touch. Whatever is still to come of a cancelled touch is ignored."""
        pen = self._last_pen and self.pointers.get(self._last_pen)
        if not self._gestures.is_in_use(touch, (pen.capture or pen.hover) if pen else ()):
            touch.time, touch.is_palm = max(touch.time, time), True
            self._cancel(touch)

    def _locate(self, pointer: Pointer, picked: Picked) -> tuple[Path, bool]:
        """What the pointer is over now, and whether what was picked has been removed since."""
        hit, view = picked.hit, picked.view
        pointer.hit = None
        if not pointer.capture and pointer.view not in self._views:
            pointer.view = self._views.main
        if view is None or view not in self._views:
            return (), view is not None
        if not pointer.capture:
            pointer.view = view
        if hit is None or not is_present(Link(hit.node, hit.instance), view.scene):
            return path_of(view.scene), hit is not None
        pointer.hit = hit
        return path_of(hit.node, hit.instance), False

    def _down(self, pointer: Pointer, item: PointerInput, under: Path) -> None:
        self._emitter.hover(pointer, under)
        target = pointer.capture or under or path_of(pointer.view.scene)
        if not (pointer.capture or self._gestures.is_held_by_pen(pointer, target)):
            self._keys.press(target, pointer.time)
        if not self._emitter.is_shown(target):  # a hover or focus handler removed it
            return
        hit = pointer.hit if pointer.hit and (pointer.hit.node, pointer.hit.instance) == target[0] else None
        # A timestamp from before the last update may be from another clock, and must not make the press long at once.
        since, seen = max(pointer.time, self._before), self._before if item.shown is None else item.shown
        pointer.presses[item.button] = Press(pointer.position, hit, pointer.time, since, seen)
        pointer.capture = path_of(*target[0])
        self._emitter.emit(EventType.POINTER_DOWN, pointer, target, item.button)
        # After the routes that the down set off, since they may switch a recognizer on or off.
        deliver_once(pointer, partial(self._claim, pointer), item.button)

    def _claim(self, pointer: Pointer, button: Button) -> None:
        if button in pointer.presses and self._emitter.is_shown(pointer.capture):
            self._gestures.press(pointer, button)

    def _up(self, pointer: Pointer, button: Button, under: Path) -> None:
        self._emitter.hover(pointer, under)
        target = pointer.capture
        if not self._emitter.is_shown(target):
            return  # the sweep cancels it
        del pointer.presses[button]
        if not pointer.presses:
            pointer.capture = ()
        self._emitter.emit(EventType.POINTER_UP, pointer, target, button)
        self._gestures.release(pointer, button)

    def _cancel(self, pointer: Pointer, stays: bool = False) -> None:
        """End every press. Unless the pointer `stays`, it then leaves and is forgotten."""
        target, pointer.capture = pointer.capture, ()
        for button in list(pointer.presses):
            del pointer.presses[button]
            self._emitter.emit(EventType.POINTER_CANCEL, pointer, target, button, closing=True)
        self._gestures.cancel(pointer)
        if not stays:
            pointer.hit = None
            self._emitter.hover(pointer, ())
            self._gestures.follow(pointer)
            self.pointers.pop((pointer.device, pointer.number), None)
