"""The input that a GUI on a renderer's canvas, such as ImGui, takes before the app can hear it."""

import math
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


class Forwarded(Echo):
    """A canvas event for input that the app has dispatched already."""


class ForGui(Forwarded):
    """A canvas event that only the GUI hears."""


class GuiListener:
    """Listens before the GUI and after it. What it hears only the first time, the GUI has taken.

    Any text field of the GUI may hold a password, so the keys that are typed into one are masked. ImGui lets some of
    those keys pass, and they are kept from the app here.
    """

    def __init__(self, canvas: Any) -> None:
        self._canvas = canvas
        self._mask = KeyMask()
        self._taken: list[Input] = []
        self._passing: object = None  # the event that is the app's, unless the GUI stops it
        self._held: set[object] = set()  # the buttons and keys whose down the GUI has taken
        self._has_passed = False
        canvas.add_event_handler(self._before_gui, *INPUT_EVENTS, order=-math.inf)
        canvas.add_event_handler(self._after_gui, *INPUT_EVENTS, order=_ORDER)

    def take(self) -> list[Input]:
        """What the GUI has taken since the last call."""
        taken, self._taken = self._taken, []
        return taken

    def is_typing(self) -> bool:
        """Whether a text field of the GUI has the keyboard. If so, it takes even an empty text."""
        self._has_passed = False
        adapter.emit_event(self._canvas, ForGui(event_type="char", data="", char_str="", modifiers=()))
        return not (self._has_passed or self._canvas.get_closed())

    def close(self) -> None:
        self._canvas.remove_event_handler(self._before_gui, *INPUT_EVENTS)
        self._canvas.remove_event_handler(self._after_gui, *INPUT_EVENTS)

    def _before_gui(self, event: dict[str, Any]) -> None:
        if isinstance(event, Forwarded) or (item := _input_of(event)) is None:
            return
        logged = self._mask.key(item, self.is_typing()) if isinstance(item, KeyInput) else [item]
        is_secret = logged != [item]
        # The app would drop an up whose down it has not had, and the GUI of a replay would then never hear it.
        is_guis = event["event_type"].endswith("_up") and _held_by(event) in self._held
        self._passing = None if is_secret or is_guis else event
        if is_guis:
            self._held.remove(_held_by(event))
        elif event["event_type"].endswith("_down") and not is_secret:
            self._held.add(_held_by(event))
        self._taken += map(self._mask.other, logged)

    def _after_gui(self, event: dict[str, Any]) -> None:
        self._has_passed = True
        if event is self._passing:
            del self._taken[-1:]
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
