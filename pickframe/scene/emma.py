"""Emma's `pickEvent` strings, as a translation of pointer events."""

from pickframe_input import Button

from .events import EventType, PointerEvent

TYPES = (
    EventType.POINTER_ENTER,
    EventType.POINTER_LEAVE,
    EventType.POINTER_MOVE,
    EventType.POINTER_DOWN,
    EventType.POINTER_UP,
)

_LETTERS = {Button.LEFT: "", Button.MIDDLE: "M", Button.RIGHT: "R"}


def pick_string(event: PointerEvent) -> str:
    """The string for an event of one of `TYPES`, or "" for a button that Emma does not have."""
    if event.type is EventType.POINTER_ENTER:
        return "ENTERED"
    if event.type is EventType.POINTER_LEAVE:
        return "EXITED"
    if event.type is EventType.POINTER_MOVE:
        return "OVERBUTTONDOWNMOVED" if event.buttons else "OVERMOVED"
    if event.button not in _LETTERS:
        return ""
    return f"OVER{_LETTERS[event.button]}BUTTON{'DOWN' if event.type is EventType.POINTER_DOWN else 'UP'}"
