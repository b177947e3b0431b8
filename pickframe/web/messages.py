"""What the browser's script and Python say to each other.

The page sends JSON lists of `Report`s. It is sent a `Hint` as JSON, and each frame as one binary message,
whose numbers are big-endian and of 32 bits: the frame's number, that of the frame it is drawn over (0 for none), the
width and the height. Patches follow, to be drawn in order: each is a left, a top, a length and an image file.

In reports, positions and sizes are CSS pixels of the element, and times are milliseconds on the page's clock.
"""

from typing import Annotated, Literal, TypeAlias

import msgspec
from msgspec import Meta

from pickframe_input import Button, Modifier, Phase

MAX_MESSAGE = 65_536
"""Bytes in one message from a page. The script splits what it has to say well below this."""

_Distance: TypeAlias = Annotated[float, Meta(ge=-1e6, le=1e6)]
_Side: TypeAlias = Annotated[float, Meta(ge=1, le=100_000)]
_Length: TypeAlias = Annotated[float, Meta(ge=0, le=1e6)]
_Name: TypeAlias = Annotated[str, Meta(min_length=1, max_length=64)]


class Stamped(msgspec.Struct, kw_only=True, tag=str.lower):
    """What every report of a DOM event has. A time of 0 means that it is unknown."""

    time: Annotated[int, Meta(ge=0, le=1 << 50)] = 0
    modifiers: frozenset[Modifier] = frozenset()


class Pointer(Stamped):
    """A pointer event. A button that changes while another is held is a down or an up too."""

    phase: Phase
    x: _Distance
    y: _Distance
    device: Literal["mouse", "pen", "touch"] = "mouse"
    id: int = 0
    button: Button = Button.LEFT
    pressure: Annotated[float, Meta(ge=0, le=1)] | None = None
    size: tuple[_Length, _Length] | None = None
    tilt: tuple[float, float] | None = None
    """In degrees."""
    frame: int = 0
    """The number of the frame that the page was showing."""


class Wheel(Stamped):
    """A wheel event, whose `mode` is the DOM's: pixels, lines or pages. A trackpad's `pinch` also comes as one."""

    x: _Distance
    y: _Distance
    dx: _Distance
    dy: _Distance
    mode: Literal[0, 1, 2] = 0
    pinch: bool = False


class Key(Stamped):
    """A key going down, repeating or coming up. Its `code` stays the same when Shift changes its name."""

    down: bool
    key: _Name
    code: _Name


class Text(Stamped):
    """Text that was typed, composed or pasted."""

    text: Annotated[str, Meta(min_length=1, max_length=1024)]


class Blur(msgspec.Struct, tag="blur"):
    """The element has lost the keyboard focus. With `pointers`, its presses are cancelled too."""

    pointers: bool = False


class Watching(msgspec.Struct, tag="watching"):
    """The element can be seen, at this size. The page repeats this every second, and is answered with a hint."""

    width: _Side
    height: _Side
    ratio: Annotated[float, Meta(ge=0.05, le=100)]


class Hidden(msgspec.Struct, tag="hidden"):
    """The element can no longer be seen."""


class Shown(msgspec.Struct, tag="shown"):
    """The page has shown a frame, and so has room for another."""


class Hint(msgspec.Struct, frozen=True):
    """What a page shows beside the frame: the cursor, the tooltip, and which on-screen keyboard, if any."""

    hand: bool = False
    tooltip: str = ""
    keyboard: Literal["none", "text", "password"] = "none"
    borrowed: tuple[float, float] | None = None
    """The size of the viewer that the app follows, if that is another one."""


InputReport: TypeAlias = Pointer | Wheel | Key | Text | Blur
Report: TypeAlias = InputReport | Watching | Hidden | Shown

decode = msgspec.json.Decoder(list[Report]).decode
