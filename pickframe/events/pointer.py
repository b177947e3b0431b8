"""What dispatch remembers about each pointer."""

from dataclasses import dataclass, field

from pickframe.scene import Hit
from pickframe.scene.viewports import Viewport
from pickframe_common.types import Vec2
from pickframe_input import Button, Device, Modifier

from .paths import Path


@dataclass(slots=True)
class Press:
    """One button, from its down to its up."""

    position: Vec2
    hit: Hit | None
    time: float
    """By the input's own stamp, if it has one."""
    since: float
    """By the app's clock."""
    seen: float
    """The app's time in the picture that was pressed."""
    strayed: bool = False
    waited: float = 0.0
    """Its age at the last timer that ran before it strayed, such as that of a hold."""


@dataclass(slots=True, eq=False)
class Pointer:
    """A mouse, finger or pen, as of the last input dispatched."""

    device: Device
    number: int
    view: Viewport  # the one it is in, or was pressed in
    position: Vec2 = (0.0, 0.0)
    modifiers: frozenset[Modifier] = frozenset()
    pressure: float | None = None
    time: float = 0.0
    hit: Hit | None = None
    hover: Path = ()  # of the node that has had `over` and not yet `out`
    entered: Path = ()  # the nodes that have had `enter` and not yet `leave`
    capture: Path = ()
    presses: dict[Button, Press] = field(default_factory=dict)
    size: Vec2 | None = None
    tilt: Vec2 | None = None
    screen: int = 0
    is_palm: bool = False
    """Whether it is a touch that is being cancelled as a palm."""

    def is_within(self, path: Path) -> bool:
        return path == self.hover == self.entered
