"""A second opinion on the event rules, formed from the events alone."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from pickframe.app import App, engine_of
from pickframe.events.paths import Link, is_present
from pickframe.scene.events import DragEvent, DropEvent, Event, EventType, PointerEvent
from pickframe_input import Button, Device, PointerId

_CLOSING = (
    EventType.POINTER_CANCEL,
    EventType.POINTER_OUT,
    EventType.POINTER_LEAVE,
    EventType.DRAG_END,
    EventType.DROP_LEAVE,
)


@dataclass(slots=True)
class _Seen:
    """What the events so far say of one pointer."""

    held: set[Button] = field(default_factory=set)
    capture: Link | None = None
    over: Link | None = None
    entered: set[Link] = field(default_factory=set)
    last: tuple[EventType, Button | None] | None = None  # leaving out hover


class RuleChecker:
    """Watches an app. An event that breaks a rule raises AssertionError from the update that dispatched it.

    - Every down ends in exactly one up or cancel, and until then the pointer's events go to the pressed node.
    - Enter and leave alternate on each node, and over and out for each pointer.
    - A pointer's click directly follows its up, so there is none after a cancel. A double click follows a click.
    - A drag runs from one `drag_start` to one `drag_end`.
    - Every `drop_enter` ends in exactly one `drop_leave` or `drop`, before its drag does.
      A drag is over one target at a time.
    - A removed node hears only the events that close something.
    """

    def __init__(self, app: App) -> None:
        self._app = app
        self._pointers: defaultdict[PointerId, _Seen] = defaultdict(_Seen)
        begun = engine_of(app).in_progress()
        self._drags, self._entered = begun.drags, Counter(begun.drops)
        for key, pointer in begun.pointers.items():
            capture, over = (path[0] if path else None for path in (pointer.capture, pointer.hover))
            self._pointers[key] = _Seen(set(pointer.presses), capture, over, set(pointer.entered))
        app.events.subscribe(self.check)

    def check(self, event: Event) -> None:
        """Judge the next event. The checker calls this itself for each of its app's."""
        if not isinstance(event, PointerEvent | DragEvent | DropEvent):
            return
        link = Link(event.target, event.instance)
        shown = any(is_present(link, view.scene) for view in self._app.views)
        _require(shown or event.type in _CLOSING, event, "it was removed")
        if isinstance(event, DropEvent):
            self._check_drop(event, link)
            return
        if isinstance(event, DragEvent):
            key = link, event.view, event.device
            _require((key in self._drags) != (event.type is EventType.DRAG_START), event, "drags start and end once")
            (self._drags.discard if event.type is EventType.DRAG_END else self._drags.add)(key)
            _require(self._spare_drags(link) >= 0, event, "a target that it entered has had no leave or drop")
            return
        if event.device is Device.KEYBOARD:
            return
        seen = self._pointers[event.device, event.pointer]
        if not _check_hover(event, link, seen):
            _check_press(event, link, seen)
            seen.last = event.type, event.button
        _require(event.buttons == seen.held, event, f"its buttons are not those held, {sorted(seen.held)}")
        if event.type is EventType.POINTER_LEAVE and not (seen.held or seen.entered):
            del self._pointers[event.device, event.pointer]

    def assert_at_rest(self) -> None:
        """Fail if anything is still pressed, captured or dragged; or hovered, by a finger or in a closed app."""
        for (device, number), seen in self._pointers.items():
            who = f"{device} {number}"
            if seen.capture is not None:
                raise AssertionError(f"{who} still holds {seen.capture.node!r} with {', '.join(sorted(seen.held))}")
            if seen.entered and (device is Device.TOUCH or self._app.closed):
                raise AssertionError(f"{who} never left {', '.join(sorted(repr(link.node) for link in seen.entered))}")
        if self._drags:
            raise AssertionError(f"the drag on {next(iter(self._drags))[0].node!r} never ended")

    def _check_drop(self, event: DropEvent, link: Link) -> None:
        dragged = Link(event.dragged, event.dragged_instance)
        if event.type is EventType.DROP_ENTER:
            _require(self._spare_drags(dragged) > 0, event, "that node is not dragged, or is over a target already")
            self._entered[dragged, link] += 1
        else:
            _require(self._entered[dragged, link] > 0, event, "it was not entered")
            self._entered -= Counter([(dragged, link)])

    def _spare_drags(self, dragged: Link) -> int:
        """How many of a node's drags are over no target. It may have one for each view and device."""
        entered = sum(count for (link, _), count in self._entered.items() if link == dragged)
        return sum(link == dragged for link, *_ in self._drags) - entered


def _check_hover(event: PointerEvent, link: Link, seen: _Seen) -> bool:
    """Check an enter, leave, over or out, and return whether the event was one of those."""
    match event.type:
        case EventType.POINTER_ENTER:
            _require(link not in seen.entered, event, "it was entered already")
            seen.entered.add(link)
        case EventType.POINTER_LEAVE:
            _require(link in seen.entered, event, "it was not entered")
            seen.entered.remove(link)
        case EventType.POINTER_OVER:
            _require(seen.over is None, event, "the last over has had no out")
            seen.over = link
        case EventType.POINTER_OUT:
            _require(seen.over == link, event, "it did not have the last over")
            seen.over = None
        case _:
            return False
    return True


def _check_press(event: PointerEvent, link: Link, seen: _Seen) -> None:
    kind, button = event.type, event.button
    if kind is EventType.CLICK:
        _require(seen.last == (EventType.POINTER_UP, button), event, "it does not follow an up of that button")
    elif kind is EventType.DOUBLE_CLICK:
        _require(seen.last == (EventType.CLICK, button), event, "it does not follow a click")
    elif kind is not EventType.WHEEL:
        _require(seen.capture in (None, link), event, "another node has captured the pointer")
    if kind is EventType.POINTER_DOWN and button:
        _require(button not in seen.held, event, "that button is down already")
        seen.held.add(button)
        seen.capture = link
    elif kind in (EventType.POINTER_UP, EventType.POINTER_CANCEL, EventType.LONG_PRESS):
        _require(button in seen.held, event, "that button is not down")
        if kind is not EventType.LONG_PRESS and button:
            seen.held.remove(button)
            seen.capture = seen.capture if seen.held else None


def _require(holds: bool, event: Event, cause: str) -> None:
    if not holds:
        raise AssertionError(f"{event.type} on {event.target!r} at {event.time:g} s breaks an event rule: {cause}")
