"""The input that a GUI on a renderer's canvas, such as ImGui, takes before the app can hear it."""

import math
from collections.abc import Callable
from typing import Any

from pickframe_input import Input, KeyInput, KeyPhase, Modifier, Phase, PointerInput, WheelInput
from pickframe_input import rendercanvas_adapter as adapter
from pickframe_input.canvas_source import BUTTONS, Echo
from pickframe_input.log.secrets import KeyMask
from pickframe_input.values import clamped

KEY_EVENTS = {KeyPhase.DOWN: "key_down", KeyPhase.UP: "key_up", KeyPhase.CHAR: "char"}
POINTER_EVENTS = {Phase.DOWN: "pointer_down", Phase.MOVE: "pointer_move", Phase.UP: "pointer_up"}
INPUT_EVENTS = *POINTER_EVENTS.values(), "wheel", *KEY_EVENTS.values()

_ORDER = -3  # among the canvas's handlers: after ImGui's, and just before the app's
_FOCUS_FRAMES = 3  # that ImGui may take after a click to say that a text field has the keyboard


class Forwarded(Echo):
    """A canvas event for input that the app has dispatched already."""


class ForGui(Forwarded):
    """A canvas event that only the GUI hears."""


class GuiListener:
    """Listens before the GUI and after it. What it hears only the first time, the GUI has taken.

    Any text field of the GUI may hold a password, so the keys that are typed into one are masked. ImGui lets some of
    those keys pass, and they are kept from the app here.
    """

    def __init__(self, canvas: Any, frames: Callable[[], int]) -> None:
        self._canvas, self._frames = canvas, frames
        self._mask = KeyMask()
        self._taken: list[Input] = []
        self._passing: object = None  # the event that is the app's, unless the GUI stops it
        self._held: set[object] = set()  # the buttons and keys whose down the GUI has taken
        self._lines_before = 0  # that had been taken before that event
        self._focus_frame = 0  # by which the GUI will have said whether its last click began any typing
        self._has_passed = False
        canvas.add_event_handler(self._before_gui, *INPUT_EVENTS, order=-math.inf)
        canvas.add_event_handler(self._after_gui, *INPUT_EVENTS, order=_ORDER)

    def take(self) -> list[Input]:
        """What the GUI has taken since the last call."""
        taken, self._taken = self._taken, []
        return taken

    def may_be_typing(self) -> bool:
        return self._frames() < self._focus_frame or self._is_typing()

    def close(self) -> None:
        self._canvas.remove_event_handler(self._before_gui, *INPUT_EVENTS)
        self._canvas.remove_event_handler(self._after_gui, *INPUT_EVENTS)

    def _is_typing(self) -> bool:
        """Whether a text field of the GUI has the keyboard. If so, it takes even an empty text."""
        self._has_passed = False
        adapter.emit_event(self._canvas, ForGui(event_type="char", data="", char_str="", modifiers=()))
        return not (self._has_passed or self._canvas.get_closed())

    def _before_gui(self, event: dict[str, Any]) -> None:
        kind, is_forwarded = event["event_type"], isinstance(event, Forwarded)
        if kind == "pointer_down" or (kind == "pointer_up" and not is_forwarded):
            # Forwarded input gets a frame at once, so the `Driver` has had enough by the end of its click.
            self._focus_frame = self._frames() + _FOCUS_FRAMES - is_forwarded
        if is_forwarded or (item := _input_of(event)) is None:
            return
        logged = self._mask.key(item, self.may_be_typing()) if isinstance(item, KeyInput) else [item]
        is_typed = logged != [item] and self._is_typing()
        # The app would drop an up whose down it has not had, and the GUI of a replay would then never hear it.
        is_guis = kind.endswith("_up") and _held_by(event) in self._held
        self._passing, self._lines_before = None if is_typed or is_guis else event, len(self._taken)
        if is_guis:
            self._held.remove(_held_by(event))
        elif kind.endswith("_down"):
            self._held.add(_held_by(event))
        self._taken += map(self._mask.other, logged)

    def _after_gui(self, event: dict[str, Any]) -> None:
        self._has_passed = True
        if event["event_type"] == "pointer_down" or (event["event_type"] == "pointer_up" and event is self._passing):
            self._focus_frame = 0
        if event is self._passing:
            del self._taken[self._lines_before :]
            self._held.discard(_held_by(event))
        elif isinstance(event, ForGui) or (not isinstance(event, Forwarded) and _input_of(event)):
            event["stop_propagation"] = True


def _held_by(event: dict[str, Any]) -> object:
    return event.get("button") or event.get("key", "").lower()


def _input_of(event: dict[str, Any]) -> Input | None:
    kind, names = event["event_type"], {name.lower() for name in event.get("modifiers") or ()}
    modifiers = [modifier for modifier in Modifier if modifier in names]
    if kind in KEY_EVENTS.values():
        key = event.get("data") if kind == "char" else event["key"] or "Unidentified"
        return KeyInput(kind.removeprefix("key_"), key, modifiers) if key else None
    x, y = clamped(event["x"]), clamped(event["y"])
    if kind == "wheel":
        return WheelInput(x, y, clamped(event["dx"]), clamped(event["dy"]), modifiers=modifiers)
    button = BUTTONS.get(1 if kind == "pointer_move" else event["button"])
    return PointerInput(kind.removeprefix("pointer_"), x, y, button=button, modifiers=modifiers) if button else None
