"""The events that nodes emit."""

from __future__ import annotations

import difflib
from dataclasses import dataclass, field
from enum import StrEnum
from typing import TYPE_CHECKING

from pickframe_common.types import Vec2
from pickframe_input import Button, Device, Modifier, PointerInput

if TYPE_CHECKING:
    from .hit import Hit
    from .nodes.node import Node
    from .view import View


class EventType(StrEnum):
    """The names that `Node.on` takes."""

    POINTER_DOWN = "pointer_down"
    POINTER_MOVE = "pointer_move"
    POINTER_UP = "pointer_up"
    POINTER_CANCEL = "pointer_cancel"
    POINTER_OUT = "pointer_out"
    POINTER_LEAVE = "pointer_leave"
    POINTER_OVER = "pointer_over"
    POINTER_ENTER = "pointer_enter"
    CLICK = "click"
    DOUBLE_CLICK = "double_click"
    LONG_PRESS = "long_press"
    WHEEL = "wheel"
    KEY_DOWN = "key_down"
    KEY_UP = "key_up"
    CHAR = "char"
    DRAG_START = "drag_start"
    DRAG = "drag"
    DRAG_END = "drag_end"
    DROP_ENTER = "drop_enter"
    DROP_LEAVE = "drop_leave"
    DROP = "drop"
    FOCUS = "focus"
    BLUR = "blur"

    def __repr__(self) -> str:
        return repr(self.value)


HOVER_TYPES = frozenset(
    (EventType.POINTER_OUT, EventType.POINTER_LEAVE, EventType.POINTER_OVER, EventType.POINTER_ENTER)
)
DRAG_TYPES = frozenset((EventType.DRAG_START, EventType.DRAG, EventType.DRAG_END))


def event_type(name: str) -> EventType:
    try:
        return EventType(name)
    except ValueError:
        if callable(name):
            raise TypeError("on takes only event types; give the function to node.on(...).subscribe") from None
        near = difflib.get_close_matches(str(name), list(EventType), n=1)
        hint = f"did you mean {near[0]!r}?" if near else f"the types are {', '.join(EventType)}"
        raise ValueError(f"unknown event type {name!r}: {hint}") from None


@dataclass(frozen=True, slots=True, kw_only=True)
class Event:
    """What every event has. `time` is seconds on the app's clock."""

    type: EventType
    target: Node
    modifiers: frozenset[Modifier]
    time: float
    _stopped: bool = field(default=False, init=False, repr=False, compare=False)

    def stop_propagation(self) -> None:
        """Keep the event from the ancestors. This node's other subscribers still get it."""
        object.__setattr__(self, "_stopped", True)


def is_stopped(event: Event) -> bool:
    """Whether a subscriber has called `stop_propagation`."""
    return event._stopped  # noqa: SLF001


@dataclass(frozen=True, slots=True, kw_only=True)
class PointerEvent(Event):
    """Something a mouse, finger or pen did. `position` is logical pixels from the window's top left.

    While a press holds the pointer, `target` stays the pressed node and `hit` goes on telling what is
    really under it. A click has the press's hit. `buttons` are those held once the event has happened.
    """

    instance: int | None
    hit: Hit | None
    position: Vec2
    pointer: int
    device: Device
    button: Button | None
    buttons: frozenset[Button]
    pressure: float
    size: Vec2 | None = None
    """A contact's width and height in logical pixels, or None where the platform has none."""
    tilt: Vec2 | None = None
    """How far a pen's top leans to the right and towards the bottom of the screen, in radians, or None likewise."""
    view: View = field(repr=False, compare=False)
    coalesced: tuple[PointerInput, ...] = field(default=(), repr=False)
    """Of a move: the last 256 moves that were merged into it, oldest first, itself included."""
    delta: Vec2 = (0.0, 0.0)
    """Of a wheel: 100 a notch, positive to the right and down."""


@dataclass(frozen=True, slots=True, kw_only=True)
class KeyEvent(Event):
    """`key` is the DOM's name for it ("a", "Enter", "ArrowLeft"), or for `char`, the text typed."""

    key: str
    screen: int = 0
    """0 for the app's own window and for pushed keys. Each web viewer has a number of its own."""


@dataclass(frozen=True, slots=True, kw_only=True)
class DragEvent(Event):
    """Any number of fingers, or a mouse, moving on one node. Amounts count from the first press.

    `translation` is logical pixels, and `rotation` radians clockwise on the screen. `center` starts midway between
    the fingers and moves by `translation`, so it does not jump when a finger joins or leaves. `pivot` is midway
    between those that are down now. On `drag_end`, `velocity` is the centre's, in logical pixels a second.
    """

    instance: int | None
    translation: Vec2
    scale: float
    rotation: float
    center: Vec2
    pivot: Vec2
    fingers: int
    device: Device
    button: Button
    view: View = field(repr=False, compare=False)
    velocity: Vec2 = (0.0, 0.0)
    cancelled: bool = False
    dropped_on: Node | None = None
    """On `drag_end`: the node that has just had this drag's `drop`, or None if no `DropTarget` took it."""


@dataclass(frozen=True, slots=True, kw_only=True)
class DropEvent(Event):
    """A dragged node has come over a `DropTarget`, left it, or been dropped on it. `target` is the target's node.

    `hit` is what is seen at `position`, the drag's `center`, through what is dragged. It is None over the
    background. `view` is the target's, which need not be the one that the drag began in.
    """

    instance: int | None
    """Of the target's own node. Each instance, point or segment has its own enter, leave and drop."""
    dragged: Node
    dragged_instance: int | None
    hit: Hit | None
    position: Vec2
    device: Device
    view: View = field(repr=False, compare=False)
