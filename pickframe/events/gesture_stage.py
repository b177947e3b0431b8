"""What dispatch asks of the stage after it."""

from collections.abc import Callable, Sequence
from typing import Protocol

from pickframe.scene.events import KeyEvent
from pickframe_common.types import Vec2
from pickframe_input import Button, PointerInput

from .pointer import Pointer, Press


class GestureStage(Protocol):
    """Hears what each pointer and key does, right after the node's own subscribers have."""

    def press(self, pointer: Pointer, button: Button) -> None: ...
    def move(self, pointer: Pointer, resting: bool, passed: Sequence[PointerInput]) -> None: ...
    def release(self, pointer: Pointer, button: Button, press: Press) -> None: ...
    def cancel(self, pointer: Pointer) -> None: ...
    def wheel(self, pointer: Pointer, delta: Vec2) -> None: ...
    def key(self, event: KeyEvent) -> None: ...

    def follow(self, pointer: Pointer) -> None:
        """The tree has changed, or the pointer has left."""

    def forget_removed(self) -> None:
        """Nodes may have left the scene."""

    def take_steps(self, final: bool = False) -> list[Callable[[], None]]:
        """The work that waited for the end of a run of moves, or with `final`, of the update."""
