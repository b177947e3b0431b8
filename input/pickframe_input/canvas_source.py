"""Mouse, wheel and keys from any rendercanvas canvas, through its own events."""

import sys
from itertools import takewhile
from typing import TYPE_CHECKING, Any

from . import rendercanvas_adapter as adapter
from .mouse import Mouse
from .source import Feed, QueueFeed
from .stamps import MillisecondClock
from .values import Button, KeyInput, KeyPhase, Modifier

if TYPE_CHECKING:
    from rendercanvas.base import BaseRenderCanvas

BUTTONS = {1: Button.LEFT, 2: Button.RIGHT, 3: Button.MIDDLE, 4: Button.BACK, 5: Button.FORWARD}
BUTTON_NUMBERS = {button: number for number, button in BUTTONS.items()} | {Button.ERASER: 1}
_KEY_PHASES = {"key_down": KeyPhase.DOWN, "key_up": KeyPhase.UP, "char": KeyPhase.CHAR}
_POINTER_EVENTS = ("pointer_down", "pointer_move", "pointer_up", "pointer_enter", "pointer_leave", "wheel")
_EVENTS = (*_POINTER_EVENTS, *_KEY_PHASES, "close")
_MAX_SUBMITTED = 10_000  # events that are remembered while another handler stops them all

_Submitted = tuple[dict[str, Any], float | None]  # an event and its stamp


class Echo(dict[str, Any]):
    """An event that is made of the app's own input, for the canvas's other handlers. The app ignores it."""


class FocusLoss(dict[str, Any]):
    """A canvas event for the loss of focus, which rendercanvas lacks. It cancels the presses that came before it."""

    def __init__(self) -> None:
        super().__init__(event_type="pointer_leave")


class CanvasSource:
    """Input from a canvas's event handlers. Each event is seen as it is submitted too, which gives its time and the
    moves that rendercanvas merges into it.

    rendercanvas reports no touch and no loss of focus, so prefer `GlfwSource` for a glfw window.
    """

    def __init__(self, canvas: "BaseRenderCanvas", order: float = 0) -> None:
        """`order` is its place among the canvas's handlers, of which the lowest runs first."""
        self._canvas, self._order = canvas, order
        # rendercanvas passes on the wheel unit of Qt and wx, 120 a notch.
        modules = {kind.__module__ for kind in type(canvas).__mro__}
        self._notch = 120 if modules & {"rendercanvas.qt", "rendercanvas.wx"} else 100
        self._is_mac_qt = sys.platform == "darwin" and "rendercanvas.qt" in modules
        self._right_is_left = False
        self._next_time = 0
        self._submitted: list[_Submitted] = []

    def start(self, push: Feed) -> None:
        """Listen to the canvas."""
        assert isinstance(push, QueueFeed)
        self._feed, self._push, self._mouse = push, push.send, Mouse(push)
        self._clock = MillisecondClock(push.time)
        push.stamp_by(self._clock)
        self._stop_watching = adapter.watch_submissions(self._canvas, self._on_submit)
        self._canvas.add_event_handler(self._on_event, *_EVENTS, order=self._order)

    def stop(self) -> None:
        """Stop listening."""
        self._canvas.remove_event_handler(self._on_event, *_EVENTS)
        self._stop_watching()

    def time_next_event(self, milliseconds: int) -> None:
        """Give the toolkit's time, or 0, for the mouse event that a desktop canvas is about to submit."""
        self._next_time = milliseconds

    def _on_submit(self, event: dict[str, Any]) -> None:
        if isinstance(event, Echo):
            return
        milliseconds = round(1000 * (event.get("time_stamp") or 0))  # so far, only a browser's events have one
        if "x" in event and self._next_time:
            milliseconds, self._next_time = self._next_time, 0
        self._submitted.append((event, self._clock.stamp(milliseconds)))
        del self._submitted[:-_MAX_SUBMITTED]

    def _on_event(self, event: dict[str, Any]) -> None:
        if not isinstance(event, Echo):
            for each, stamp in self._unmerged(event):
                self._feed.stamp = stamp
                self._take(each)

    def _unmerged(self, event: dict[str, Any]) -> list[_Submitted]:
        """The moves that were merged into an event, and then that event."""
        place = next((place for place, (each, _) in enumerate(self._submitted) if each is event), None)
        if place is None:
            return [(event, None)]
        *unheard, own = self._submitted[: place + 1]
        del self._submitted[: place + 1]
        return [own, *takewhile(_was_merged, reversed(unheard))][::-1]

    def _take(self, event: dict[str, Any]) -> None:
        if isinstance(event, FocusLoss):
            self._mouse.cancel()
            return
        kind, mouse = event["event_type"], self._mouse
        if event.get("modifiers") is not None:
            names = {name.lower() for name in event["modifiers"]}
            if self._is_mac_qt:  # there, Qt calls the Command key Control and the Control key Meta
                names = {{"control": "meta", "meta": "control"}.get(name, name) for name in names}
            mouse.modifiers = frozenset(modifier for modifier in Modifier if modifier in names)
        if "x" in event:
            mouse.position = event["x"], event["y"]
        button = BUTTONS.get(event.get("button", 0))
        if button is Button.RIGHT and self._is_mac_qt:  # and it reports a left press under Control as a right one
            if kind == "pointer_down":
                self._right_is_left = Modifier.CONTROL in mouse.modifiers
            button = Button.LEFT if self._right_is_left else button
        match kind:
            case "pointer_move":
                mouse.move()
            case "pointer_down" if button is not None:
                mouse.press(button)
            case "pointer_up" if button is not None:
                mouse.release(button)
            case "pointer_enter" | "pointer_leave":
                mouse.cross(inside=kind == "pointer_enter")
            case "wheel":
                mouse.scroll(event["dx"] * 100 / self._notch, event["dy"] * 100 / self._notch, self._notch)
            case "key_down" | "key_up":
                self._push(KeyInput(_KEY_PHASES[kind], event["key"] or "Unidentified", mouse.modifiers))
            case "char" if event["data"]:  # Qt sends an empty one for keys that type nothing.
                self._push(KeyInput(KeyPhase.CHAR, event["data"], mouse.modifiers))
            case "close":
                mouse.cancel()


def _was_merged(unheard: _Submitted) -> bool:
    """A move is unheard if it was merged into the next, or else if an earlier handler stopped it."""
    event, _ = unheard
    return event.get("event_type") == "pointer_move" and not event.get("stop_propagation")
