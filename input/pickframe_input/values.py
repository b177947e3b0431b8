"""The immutable values that every source speaks.

Positions are logical pixels from the top left. `time` is seconds on the app's clock; None means "the
time of the update that dispatches it". `screen` says which pointers can make one gesture, and whose drags an Escape
cancels. It is 0 for the app's own window and all that is attached or pushed beside it, and each web viewer has a number
of its own.
"""

import math
import reprlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import SupportsFloat, SupportsIndex, TypeAlias

from pickframe_common.checks import choice, flag, strict_integer, strict_number, strict_pair, text

MAX_KEY_LENGTH = 16_384
"""Characters in one key input: room for composed or pasted text, and it still fits a line of a log."""

MAX_PIXELS = 1e9
"""The largest position or turn of the wheel. It is far beyond any screen, and arithmetic on it stays finite."""

MAX_TIME = 1e15
"""The largest time of an input, in seconds."""


class Phase(StrEnum):
    """What a pointer did. A cancel ends every button the pointer holds.

    The queue adds a `palm` for a touch that a pen has come near. That cancels the touch, unless it is in a pinch or is
    dragging a node other than the pen's.
    """

    DOWN = "down"
    MOVE = "move"
    UP = "up"
    CANCEL = "cancel"
    LEAVE = "leave"
    PALM = "palm"


class Device(StrEnum):
    """The kind of thing that points."""

    MOUSE = "mouse"
    TOUCH = "touch"
    PEN = "pen"
    KEYBOARD = "keyboard"
    """Only of the click that Enter or Space makes. No input has it."""


class Button(StrEnum):
    """A mouse button. A finger or a pen's tip is the left one, and a pen's other end is the eraser."""

    LEFT = "left"
    RIGHT = "right"
    MIDDLE = "middle"
    BACK = "back"
    FORWARD = "forward"
    ERASER = "eraser"


class Modifier(StrEnum):
    """A held modifier key. Meta is the Command or Windows key."""

    SHIFT = "shift"
    CONTROL = "control"
    ALT = "alt"
    META = "meta"


class KeyPhase(StrEnum):
    """What a key did; `char` is the text that typing produced."""

    DOWN = "down"
    UP = "up"
    CHAR = "char"


PointerId: TypeAlias = tuple[Device, int]

_PHASES = {member.value: member for member in Phase}
_DEVICES = {member.value: member for member in Device if member is not Device.KEYBOARD}
_BUTTONS = {member.value: member for member in Button}
_KEY_PHASES = {member.value: member for member in KeyPhase}
_MODIFIERS = {member.value: member for member in Modifier} | {"ctrl": Modifier.CONTROL}
_NO_MODIFIERS: frozenset[Modifier] = frozenset()

# The constructors are written out because they accept wider types than the fields hold.
_set = object.__setattr__


def pixels(field: str, value: object) -> float:
    """A checked coordinate, or turn of the wheel."""
    return strict_number(field, value, -MAX_PIXELS, MAX_PIXELS)


def clamped(value: float, limit: float = MAX_PIXELS) -> float:
    """The nearest number that an input accepts, for a platform's report, which must not be lost. NaN gives 0."""
    if -limit <= value <= limit:
        return value
    return limit if value > 0 else -limit if value < 0 else 0.0


def tilt_from_degrees(x: float, y: float) -> tuple[float, float]:
    """The `tilt` for a platform's report of two angles."""
    return math.radians(clamped(x, 90)), math.radians(clamped(y, 90))


def _pair(field: str, value: object, low: float, high: float) -> tuple[float, float] | None:
    if value is None:
        return None
    first, second = strict_pair(field, value)
    return strict_number(field, first, low, high), strict_number(field, second, low, high)


def _time(time: SupportsFloat | None, field: str = "time") -> float | None:
    return None if time is None else strict_number(field, time, -MAX_TIME, MAX_TIME)


def _modifiers(names: str | Iterable[str]) -> frozenset[Modifier]:
    if isinstance(names, str):
        names = (names,) if names else ()
    # A mapping such as {"shift": False} would read as shift held.
    elif type(names) is not tuple and (isinstance(names, Mapping) or not isinstance(names, Iterable)):
        raise TypeError(f"modifiers must be a name or a list of names, not {reprlib.repr(names)}")
    members = [choice("modifiers", text("modifiers", name).lower(), _MODIFIERS) for name in names]
    return frozenset(members) if members else _NO_MODIFIERS


@dataclass(frozen=True, slots=True, init=False)
class PointerInput:
    """One thing a mouse, finger or pen did. `button` matters for a down or an up; `pressure` is 0 to 1.

    `size` is a contact's width and height. `tilt` is how far a pen's top leans to the right and towards the bottom of
    the screen, in radians from upright. Each is None where the platform has none. `shown` is the app's time in the
    frame that a browser was showing at a down or an up. `palm` says that a cancel is of a touch that has proved to be a
    palm.
    """

    phase: Phase
    x: float
    y: float
    pointer: int = 0
    device: Device = Device.MOUSE
    button: Button = Button.LEFT
    modifiers: frozenset[Modifier] = _NO_MODIFIERS
    pressure: float | None = None
    time: float | None = None
    size: tuple[float, float] | None = None
    tilt: tuple[float, float] | None = None
    screen: int = 0
    shown: float | None = None
    palm: bool = False

    def __init__(
        self,
        phase: str,
        x: SupportsFloat,
        y: SupportsFloat,
        pointer: SupportsIndex = 0,
        device: str = "mouse",
        button: str = "left",
        modifiers: str | Iterable[str] = (),
        pressure: SupportsFloat | None = None,
        time: SupportsFloat | None = None,
        size: Iterable[SupportsFloat] | None = None,
        tilt: Iterable[SupportsFloat] | None = None,
        screen: SupportsIndex = 0,
        shown: SupportsFloat | None = None,
        palm: bool = False,
    ) -> None:
        _set(self, "phase", choice("phase", phase, _PHASES))
        _set(self, "x", pixels("x", x))
        _set(self, "y", pixels("y", y))
        _set(self, "pointer", strict_integer("pointer", pointer))
        _set(self, "device", choice("device", device, _DEVICES))
        _set(self, "button", choice("button", button, _BUTTONS))
        _set(self, "modifiers", _modifiers(modifiers))
        _set(self, "pressure", None if pressure is None else strict_number("pressure", pressure, 0, 1))
        _set(self, "time", _time(time))
        _set(self, "size", _pair("size", size, 0, MAX_PIXELS))
        _set(self, "tilt", _pair("tilt in radians", tilt, -math.pi / 2, math.pi / 2))
        _set(self, "screen", strict_integer("screen", screen))
        _set(self, "shown", _time(shown, "shown"))
        _set(self, "palm", flag("palm", palm))

    @property
    def id(self) -> PointerId:
        """Which pointer this is: mouse 0 and finger 0 are different pointers."""
        return self.device, self.pointer

    @property
    def position(self) -> tuple[float, float]:
        """(x, y), as an event has it."""
        return self.x, self.y


@dataclass(frozen=True, slots=True, init=False)
class WheelInput:
    """A turn of the wheel at a position. A notch is 100; positive `dy` scrolls down and `dx` right.

    `notch` is what a host's canvas counts for one, such as Qt's 120, so that a replay gives the host the same turn.
    """

    x: float
    y: float
    dx: float = 0.0
    dy: float = 0.0
    pointer: int = 0
    device: Device = Device.MOUSE
    modifiers: frozenset[Modifier] = _NO_MODIFIERS
    time: float | None = None
    notch: float = 100.0

    def __init__(
        self,
        x: SupportsFloat,
        y: SupportsFloat,
        dx: SupportsFloat = 0.0,
        dy: SupportsFloat = 0.0,
        pointer: SupportsIndex = 0,
        device: str = "mouse",
        modifiers: str | Iterable[str] = (),
        time: SupportsFloat | None = None,
        notch: SupportsFloat = 100.0,
    ) -> None:
        for field, value in (("x", x), ("y", y), ("dx", dx), ("dy", dy), ("notch", notch)):
            _set(self, field, pixels(field, value))
        _set(self, "pointer", strict_integer("pointer", pointer))
        _set(self, "device", choice("device", device, _DEVICES))
        _set(self, "modifiers", _modifiers(modifiers))
        _set(self, "time", _time(time))

    @property
    def id(self) -> PointerId:
        """The pointer that the wheel belongs to."""
        return self.device, self.pointer


@dataclass(frozen=True, slots=True, init=False)
class KeyInput:
    """A key by its DOM name ("a", "Enter", "ArrowLeft"), or for `char` the text typed."""

    phase: KeyPhase
    key: str
    modifiers: frozenset[Modifier] = _NO_MODIFIERS
    time: float | None = None
    screen: int = 0

    def __init__(
        self,
        phase: str,
        key: str,
        modifiers: str | Iterable[str] = (),
        time: SupportsFloat | None = None,
        screen: SupportsIndex = 0,
    ) -> None:
        _set(self, "phase", choice("phase", phase, _KEY_PHASES))
        if not 0 < len(text("key", key)) <= MAX_KEY_LENGTH:
            raise ValueError(f"key must have from 1 to {MAX_KEY_LENGTH:,} characters, not {len(key):,}")
        _set(self, "key", key)
        _set(self, "modifiers", _modifiers(modifiers))
        _set(self, "time", _time(time))
        _set(self, "screen", strict_integer("screen", screen))


Input: TypeAlias = PointerInput | WheelInput | KeyInput
