"""What dispatch remembers about each pointer."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from pickframe.constants import SLOP
from pickframe_common.types import Vec2
from pickframe_input import Button, Device, Modifier, PointerInput, QueuedInput

from .paths import Path

if TYPE_CHECKING:
    from pickframe.scene import Hit
    from pickframe.scene.view import View


@dataclass(frozen=True, slots=True)
class Picked:
    """An entry of the input queue, with what the ID pass found at its position."""

    queued: QueuedInput
    hit: Hit | None = None
    view: View | None = None  # None outside every view
    resting: bool = False  # a re-pick under a pointer that has not moved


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
    device: Device
    number: int
    view: View  # the one it is in, or was pressed in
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
