"""The event rules, in the order of W3C Pointer Events."""

from collections import deque
from collections.abc import Callable
from functools import partial

from pickframe.constants import LONG_PRESS_TIME
from pickframe.picking.pick_stage import Picked
from pickframe.scene.events import EventType, KeyEvent
from pickframe.scene.views import Views
from pickframe_input import Button, Device, KeyInput, KeyPhase, Phase, PointerId, PointerInput, WheelInput

from .cascade import Cascade, deliver_once
from .clicks import Clicks
from .emitter import Emitter
from .gesture_stage import GestureStage
from .paths import Link, Path, common_path, is_alive, is_present, path_of, present_part
from .pointer import Pointer, Press

_KEY_TYPES = {KeyPhase.DOWN: EventType.KEY_DOWN, KeyPhase.UP: EventType.KEY_UP, KeyPhase.CHAR: EventType.CHAR}
_SWEEPS = 4  # rounds in a row; handlers that keep moving what is hovered get the rest later


class Dispatcher:
    """Turns picked input into pointer and key events, and passes each pointer on to the gestures."""

    def __init__(self, views: Views, emitter: Emitter, arena: GestureStage) -> None:
        self.pointers: dict[PointerId, Pointer] = {}
        self._views = views
        self._emitter = emitter
        self._arena = arena
        self._clicks = Clicks(emitter)
        self._swept: object = None
        self._now = self._before = 0.0

    def dispatch(
        self, batch: deque[Picked], now: float, errors: list[BaseException], release_waiting: bool = False
    ) -> None:
        """Empty the batch. Each input is a cascade of its own. With a release waiting, press timers wait too."""
        self._before, self._now = self._now, now
        self.sweep(errors)
        while batch:
            picked = batch.popleft()
            if not (picked.queued.coalesced or picked.resting):
                self._settle(self._arena.take_steps(), errors)
            with Cascade(errors):
                self._take(picked)
            self.sweep(errors)
        self._settle(self._arena.take_steps(final=True), errors)
        for pointer in list(self.pointers.values()):
            if pointer.presses and not release_waiting:
                with Cascade(errors):
                    self._clicks.long_press(pointer, now)
                self.sweep(errors)

    def next_due(self) -> float | None:
        """When a press that is held now becomes a long press."""
        presses = (press for pointer in self.pointers.values() for press in pointer.presses.values())
        return min((press.since + LONG_PRESS_TIME for press in presses if press.may_long_press), default=None)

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
                self._arena.forget_removed()
            for pointer in list(self.pointers.values()):
                with Cascade(errors):
                    self._follow(pointer)

    def _settle(self, steps: list[Callable[[], None]], errors: list[BaseException]) -> None:
        """Let gestures follow a run of moves. Fingers that moved together then count as one step."""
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
        self._arena.follow(pointer)

    def _take(self, picked: Picked) -> None:
        item = picked.queued.input
        time = self._now if item.time is None else item.time
        if isinstance(item, KeyInput):
            scene = self._views.main.scene
            event = KeyEvent(
                type=_KEY_TYPES[item.phase], target=scene, modifiers=item.modifiers, time=time, key=item.key
            )
            self._emitter.send(event, path_of(scene))
            self._arena.key(event)
            return

        pointer = self.pointers.get(item.id)
        phase = item.phase if isinstance(item, PointerInput) else None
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
            pointer.track((*picked.queued.strays, *picked.queued.coalesced, item))
            if item.time is not None:
                self._clicks.long_press(pointer, time)
            pointer.pressure = item.pressure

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
                self._arena.wheel(pointer, (item.dx, item.dy))
        elif phase is Phase.DOWN:
            if not stale or pointer.capture:
                self._down(pointer, item, under)
        elif phase is Phase.MOVE:
            self._emitter.hover(pointer, under)
            if not picked.resting:
                target = pointer.capture or under or path_of(pointer.view.scene)
                self._emitter.emit(EventType.POINTER_MOVE, pointer, target, coalesced=picked.queued.coalesced)
            self._arena.move(pointer, picked.resting, picked.queued.coalesced)
        elif phase is Phase.UP:
            self._up(pointer, item.button, under, stale)
        elif phase is Phase.CANCEL:
            self._cancel(pointer)
        else:
            self._emitter.hover(pointer, ())
            self._arena.follow(pointer)
        if not pointer.presses and (pointer.device is Device.TOUCH or not pointer.hover):
            self._cancel(pointer)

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
        if not self._emitter.is_shown(target):  # a hover handler removed it
            return
        # A stamp from before the last update, which may be on another clock, must not make an instant long press.
        pointer.presses[item.button] = Press(pointer.position, max(pointer.time, self._before))
        pointer.capture = path_of(*target[0])
        self._emitter.emit(EventType.POINTER_DOWN, pointer, target, item.button)
        # After the routes that the down set off, since they may switch a claimant on or off.
        deliver_once(pointer, partial(self._claim, pointer), item.button)

    def _claim(self, pointer: Pointer, button: Button) -> None:
        if button in pointer.presses and self._emitter.is_shown(pointer.capture):
            self._arena.press(pointer, button)

    def _up(self, pointer: Pointer, button: Button, under: Path, stale: bool) -> None:
        self._emitter.hover(pointer, under)
        target = pointer.capture
        if not self._emitter.is_shown(target):
            return  # the sweep cancels it
        press = pointer.presses.pop(button)
        if not pointer.presses:
            pointer.capture = ()
        self._emitter.emit(EventType.POINTER_UP, pointer, target, button)
        self._arena.release(pointer, button, press)
        if press.may_click and not stale and self._emitter.is_shown(target):
            self._clicks.click(
                pointer, button, common_path(path_of(*target[0]), present_part(under) or path_of(pointer.view.scene))
            )

    def _cancel(self, pointer: Pointer, stays: bool = False) -> None:
        """End every press. Unless the pointer `stays`, it then leaves and is forgotten."""
        target, pointer.capture = pointer.capture, ()
        for button in list(pointer.presses):
            del pointer.presses[button]
            self._emitter.emit(EventType.POINTER_CANCEL, pointer, target, button, closing=True)
        self._arena.cancel(pointer)
        if not stays:
            pointer.hit = None
            self._emitter.hover(pointer, ())
            self._arena.follow(pointer)
            self.pointers.pop((pointer.device, pointer.number), None)
