"""Mouse, wheel and keys from any rendercanvas canvas, through its own events."""

import sys
from typing import TYPE_CHECKING, Any

from .mouse import Mouse
from .source import Feed, QueueFeed
from .values import Button, KeyInput, KeyPhase, Modifier

if TYPE_CHECKING:
    from rendercanvas.base import BaseRenderCanvas

BUTTONS = {1: Button.LEFT, 2: Button.RIGHT, 3: Button.MIDDLE, 4: Button.BACK, 5: Button.FORWARD}
BUTTON_NUMBERS = {button: number for number, button in BUTTONS.items()} | {Button.ERASER: 1}
_KEY_PHASES = {"key_down": KeyPhase.DOWN, "key_up": KeyPhase.UP, "char": KeyPhase.CHAR}
_POINTER_EVENTS = ("pointer_down", "pointer_move", "pointer_up", "pointer_enter", "pointer_leave", "wheel")
_EVENTS = (*_POINTER_EVENTS, *_KEY_PHASES, "close")


class Echo(dict[str, Any]):
    """An event that is made of the app's own input, for the canvas's other handlers. The app ignores it."""


class FocusLoss(dict[str, Any]):
    """A canvas event for the loss of focus, which rendercanvas lacks. It cancels the presses that came before it."""

    def __init__(self) -> None:
        super().__init__(event_type="pointer_leave")


class CanvasSource:
    """Input from a canvas's event handlers, unstamped: a desktop canvas's `time_stamp` is when Python heard the event.

    rendercanvas merges moves before they get here and reports no touch and no loss of focus, so prefer
    `GlfwSource` for a glfw window.
    """

    def __init__(self, canvas: "BaseRenderCanvas", order: float = 0) -> None:
        """`order` is its place among the canvas's handlers, of which the lowest runs first."""
        self._canvas, self._order = canvas, order
        # rendercanvas passes on the wheel unit of Qt and wx, 120 a notch.
        modules = {kind.__module__ for kind in type(canvas).__mro__}
        self._notch = 120 if modules & {"rendercanvas.qt", "rendercanvas.wx"} else 100
        self._is_mac_qt = sys.platform == "darwin" and "rendercanvas.qt" in modules
        self._right_is_left = False

    def start(self, push: Feed) -> None:
        """Listen to the canvas."""
        assert isinstance(push, QueueFeed)
        self._push = push.send
        self._mouse = Mouse(push)
        self._canvas.add_event_handler(self._on_event, *_EVENTS, order=self._order)

    def stop(self) -> None:
        """Stop listening."""
        self._canvas.remove_event_handler(self._on_event, *_EVENTS)

    def _on_event(self, event: dict[str, Any]) -> None:
        if isinstance(event, Echo):
            return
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
