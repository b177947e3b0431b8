"""The event rules, in the order of W3C Pointer Events."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from pickframe.constants import DOUBLE_CLICK_DISTANCE, DOUBLE_CLICK_TIME, LONG_PRESS_TIME, TIME_TOLERANCE
from pickframe_input import Button, Device, KeyInput, KeyPhase, Phase, PointerId, PointerInput, WheelInput
from pickframe_renderer.checks import Vec2

from .cascade import Cascade
from .paths import Link, Path, common_path, is_alive, is_heard, is_present, path_of, present_part, send
from .pointer import Picked, Pointer, Press
from .streams import Stream
from .values import Event, EventType, KeyEvent, PointerEvent

if TYPE_CHECKING:
    from pickframe.picking.view import View

_KEY_TYPES = {KeyPhase.DOWN: EventType.KEY_DOWN, KeyPhase.UP: EventType.KEY_UP, KeyPhase.CHAR: EventType.CHAR}
_SWEEPS = 4  # rounds in a row; handlers that keep moving what is hovered get the rest later
_RECENT_CLICKS = 32  # enough for every hand at a table to be in mid double tap


class _Click(NamedTuple):
    target: Link
    device: Device
    button: Button
    position: Vec2
    time: float


class Dispatcher:
    """Turns picked input into events. `views` is the app's own list, whose first is the main view."""

    def __init__(self, views: Sequence[View]) -> None:
        self.events = Stream[Event]()
        self.pointers: dict[PointerId, Pointer] = {}
        self._views = views
        self._clicks: deque[_Click] = deque(maxlen=_RECENT_CLICKS)
        self._swept: object = None
        self._now = self._before = 0.0

    def dispatch(self, batch: deque[Picked], now: float, errors: list[BaseException]) -> None:
        """Empty the batch. Each input is a cascade of its own."""
        self._before, self._now = self._now, now
        self.sweep(errors)
        while batch:
            with Cascade(errors):
                self._take(batch.popleft())
            self.sweep(errors)
        for pointer in list(self.pointers.values()):
            if pointer.presses:
                with Cascade(errors):
                    self._long_press(pointer, now)
                self.sweep(errors)

    def next_due(self) -> float | None:
        """When a press that is held now becomes a long press."""
        presses = (press for pointer in self.pointers.values() for press in pointer.presses.values())
        return min((press.since + LONG_PRESS_TIME for press in presses if press.may_long_press), default=None)

    def cancel_all(self, errors: list[BaseException]) -> None:
        for pointer in list(self.pointers.values()):
            with Cascade(errors):
                pointer.time = self._now
                self._cancel(pointer)
        self._clicks.clear()

    def sweep(self, errors: list[BaseException]) -> None:
        """Close whatever was open on nodes that have been removed, and follow those that have moved."""
        for _ in range(_SWEEPS):
            structure = self._structure()
            if structure == self._swept:
                return
            self._swept = structure
            for pointer in list(self.pointers.values()):
                with Cascade(errors):
                    self._follow(pointer)

    def _structure(self) -> object:
        return [view._structure() for view in self._views]

    def _follow(self, pointer: Pointer) -> None:
        if not is_alive(pointer.hover):
            pointer.hit = None
        if pointer.capture and not self._is_shown(pointer.capture):
            pointer.time = max(pointer.time, self._now)
            self._cancel(pointer, stays=pointer.device is not Device.TOUCH)
        elif pointer.capture:
            pointer.capture = path_of(*pointer.capture[0])
        path = present_part(pointer.hover) if self._is_shown(pointer.hover[-1:]) else ()
        if not pointer.is_within(path):
            pointer.time = max(pointer.time, self._now)
            self._hover(pointer, path)

    def _is_shown(self, path: Path) -> bool:
        return is_alive(path) and any(view.scene is path[-1].node for view in self._views)

    def _take(self, picked: Picked) -> None:
        item = picked.waiting.input
        time = self._now if item.time is None else item.time
        if isinstance(item, KeyInput):
            scene = self._views[0].scene
            event = KeyEvent(
                type=_KEY_TYPES[item.phase], target=scene, modifiers=item.modifiers, time=time, key=item.key
            )
            self.send(event, path_of(scene))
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
            pointer = self.pointers[item.id] = Pointer(item.device, item.pointer, self._views[0])
        if isinstance(item, PointerInput) and phase is Phase.UP and item.button not in pointer.presses:
            return
        if isinstance(item, PointerInput):
            pointer.track((*picked.waiting.strays, *picked.waiting.coalesced, item))
            if not picked.resting:
                self._long_press(pointer, time)
            pointer.pressure = item.pressure

        under, stale = self._locate(pointer, picked)
        pointer.position, pointer.time = (item.x, item.y), time
        if not picked.resting:
            pointer.modifiers = item.modifiers
        if isinstance(item, WheelInput):
            self._hover(pointer, under)
            if not stale:
                self._emit(EventType.WHEEL, pointer, under or path_of(pointer.view.scene), delta=(item.dx, item.dy))
        elif phase is Phase.DOWN:
            if not stale or pointer.capture:
                self._down(pointer, item, under)
        elif phase is Phase.MOVE:
            self._hover(pointer, under)
            if not picked.resting:
                target = pointer.capture or under or path_of(pointer.view.scene)
                self._emit(EventType.POINTER_MOVE, pointer, target, coalesced=picked.waiting.coalesced)
        elif phase is Phase.UP:
            self._up(pointer, item.button, under, stale)
        elif phase is Phase.CANCEL:
            self._cancel(pointer)
        else:
            self._hover(pointer, ())
        if not pointer.presses and (pointer.device is Device.TOUCH or not pointer.hover):
            self._cancel(pointer)

    def _locate(self, pointer: Pointer, picked: Picked) -> tuple[Path, bool]:
        """What the pointer is over now, and whether what was picked has been removed since."""
        hit, view = picked.hit, picked.view
        pointer.hit = None
        if view is None or view not in self._views:
            return (), view is not None
        if not pointer.capture:
            pointer.view = view
        if hit is None or not is_present(Link(hit.node, hit.instance), view.scene):
            return path_of(view.scene), hit is not None
        pointer.hit = hit
        return path_of(hit.node, hit.instance), False

    def _down(self, pointer: Pointer, item: PointerInput, under: Path) -> None:
        self._hover(pointer, under)
        target = pointer.capture or under or path_of(pointer.view.scene)
        if not is_alive(target):  # a hover handler removed it
            return
        # A stamp from before the last update, which may be on another clock, must not make an instant long press.
        pointer.presses[item.button] = Press(pointer.position, max(pointer.time, self._before))
        pointer.capture = path_of(*target[0])
        self._emit(EventType.POINTER_DOWN, pointer, target, item.button)

    def _up(self, pointer: Pointer, button: Button, under: Path, stale: bool) -> None:
        self._hover(pointer, under)
        target = pointer.capture
        if not is_alive(target):
            return  # the sweep cancels it
        press = pointer.presses.pop(button)
        if not pointer.presses:
            pointer.capture = ()
        self._emit(EventType.POINTER_UP, pointer, target, button)
        if press.may_click and not stale and is_alive(target):
            self._click(
                pointer, button, common_path(path_of(*target[0]), present_part(under) or path_of(pointer.view.scene))
            )

    def _click(self, pointer: Pointer, button: Button, path: Path) -> None:
        if not is_alive(path):
            return
        click = _Click(path[0], pointer.device, button, pointer.position, pointer.time)
        self._emit(EventType.CLICK, pointer, path, button)
        # Each tap is a new pointer, so clicks are matched by place. A mouse's must also be consecutive.
        first = next((old for old in reversed(self._clicks) if _is_double(old, click)), None)
        if pointer.device is not Device.TOUCH:
            self._clicks = deque((old for old in self._clicks if old.device is not click.device), _RECENT_CLICKS)
        elif first:
            self._clicks.remove(first)
        if first:
            self._emit(EventType.DOUBLE_CLICK, pointer, path, button)
        else:
            self._clicks.append(click)

    def _long_press(self, pointer: Pointer, now: float) -> None:
        for button, press in pointer.presses.items():
            due = press.since + LONG_PRESS_TIME
            if press.may_long_press and now >= due - TIME_TOLERANCE:
                press.may_long_press = False
                if is_heard(EventType.LONG_PRESS, pointer.capture):
                    press.may_click = False
                pointer.time = max(pointer.time, min(due, now))
                self._emit(EventType.LONG_PRESS, pointer, pointer.capture, button)

    def _cancel(self, pointer: Pointer, stays: bool = False) -> None:
        """End every press. Unless the pointer `stays`, it then leaves and is forgotten."""
        target, pointer.capture = pointer.capture, ()
        for button in list(pointer.presses):
            del pointer.presses[button]
            self._emit(EventType.POINTER_CANCEL, pointer, target, button, closing=True)
        if not stays:
            pointer.hit = None
            self._hover(pointer, ())
            self.pointers.pop((pointer.device, pointer.number), None)

    def _hover(self, pointer: Pointer, path: Path) -> None:
        """Handlers may edit the tree at any step, so the path is looked at again after each stage."""
        if pointer.is_within(path):
            return
        while True:
            if pointer.hover[:1] != path[:1] and pointer.hover:
                old, pointer.hover = pointer.hover, ()
                self._emit(EventType.POINTER_OUT, pointer, old, closing=True)
            staying = set(path)
            gone = [link for link in pointer.entered if link not in staying]
            pointer.entered = tuple(link for link in pointer.entered if link in staying)
            for link in gone:
                self._emit(EventType.POINTER_LEAVE, pointer, (link,), closing=True)
            before, path = path, present_part(path)
            if path == before:
                break
        arrives, pointer.hover = path and not pointer.hover, path
        if arrives:
            self._emit(EventType.POINTER_OVER, pointer, path)
        entered = set(pointer.entered)
        for link in reversed(path):
            if link not in entered and is_present(link, path[-1].node):
                entered.add(link)
                self._emit(EventType.POINTER_ENTER, pointer, (link,), closing=True)
        pointer.entered = tuple(link for link in path if link in entered)

    def _emit(
        self,
        kind: EventType,
        pointer: Pointer,
        path: Path,
        button: Button | None = None,
        closing: bool = False,
        **details: Any,
    ) -> None:
        """A removed node hears only the `closing` events, which keep every down and enter paired."""
        if not closing:
            if not is_alive(path):
                return
            path = path_of(*path[0])  # an earlier handler may have moved it
        held = 0.5 if pointer.presses else 0.0  # W3C's figures for hardware that measures no pressure
        event = PointerEvent(
            type=kind,
            target=path[0].node,
            instance=path[0].instance,
            hit=pointer.hit,
            position=pointer.position,
            pointer=pointer.number,
            device=pointer.device,
            button=button,
            buttons=frozenset(pointer.presses),
            modifiers=pointer.modifiers,
            pressure=held if pointer.pressure is None else pointer.pressure,
            time=pointer.time,
            view=pointer.view,
            **details,
        )
        self.send(event, path)

    def send(self, event: Event, path: Path, by_name: int | None = None) -> None:
        self.events._emit(event)
        send(event, path, by_name)


def _is_double(first: _Click, second: _Click) -> bool:
    return (
        first[:3] == second[:3]
        and -TIME_TOLERANCE <= second.time - first.time <= DOUBLE_CLICK_TIME + TIME_TOLERANCE
        and math.dist(first.position, second.position) <= DOUBLE_CLICK_DISTANCE[second.device]
    )
