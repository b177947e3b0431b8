"""What dispatch asks of the two stages after it."""

from collections.abc import Callable, Sequence
from typing import Protocol

from pickframe_common.types import Vec2
from pickframe_input import Button, Device, KeyInput, PointerInput

from .paths import Path
from .pointer import Pointer


class GestureStage(Protocol):
    """Hears what each pointer does, right after the nodes' own subscribers have."""

    def press(self, pointer: Pointer, button: Button) -> None: ...
    def move(self, pointer: Pointer, resting: bool) -> None: ...
    def release(self, pointer: Pointer, button: Button) -> None: ...
    def cancel(self, pointer: Pointer) -> None: ...
    def wheel(self, pointer: Pointer, delta: Vec2) -> None: ...

    def is_palm(self, pointer: Pointer, path: Path) -> bool:
        """Whether a press along this path is to do nothing, beyond its pointer events."""

    def track(self, pointer: Pointer, samples: Sequence[PointerInput], time: float) -> None:
        """An input of a pointer that is down, and the moves merged into it, are about to be dispatched."""

    def follow(self, pointer: Pointer) -> None:
        """The tree has changed, or the pointer has left."""

    def take_steps(self) -> list[Callable[[], None]]:
        """The work that waits for the end of a run of moves. Fingers that moved together then count as one step."""

    def first_touch_move(self) -> float | None:
        """The stamp up to which every finger's moves are known, of those that wait for `take_steps`."""

    def take_timers(self, now: float, device: Device | None = None) -> list[Callable[[], None]]:
        """The work that runs the timers of all presses, or of one device's, up to this time on the app's clock."""

    def next_due(self) -> float | None:
        """When the next of those timers is due."""


class KeyStage(Protocol):
    """Keeps the focus, and sends each key to whoever should hear it."""

    def key(self, item: KeyInput, time: float) -> None: ...

    def press(self, path: Path, time: float) -> None:
        """A pointer is about to go down along this path, which moves the focus."""

    def sweep(self) -> None:
        """Nodes may have been removed or hidden."""
