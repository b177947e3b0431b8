"""What dispatch remembers about each pointer."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field

from pickframe.constants import SLOP
from pickframe.scene import Hit
from pickframe.scene.views import Viewport
from pickframe_common.types import Vec2
from pickframe_input import Button, Device, Modifier, PointerInput

from .paths import Path


@dataclass(slots=True)
class Press:
    """One button, from its down to its up."""

    position: Vec2
    since: float
    strayed: bool = False
    may_click: bool = True
    may_long_press: bool = True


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

    def is_within(self, path: Path) -> bool:
        return path == self.hover == self.entered

    def track(self, samples: Iterable[PointerInput]) -> None:
        """Note every position that the pointer passed through."""
        slop = SLOP[self.device]
        for press in self.presses.values():
            if not press.strayed and any(math.dist((s.x, s.y), press.position) > slop for s in samples):
                press.strayed = True
                press.may_click = press.may_long_press = False
