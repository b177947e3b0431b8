"""What a gesture needs of a manipulator or a camera control."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, ClassVar

from reactivex import Observable

from pickframe.events.pointer import Pointer
from pickframe.scene.behavior import Behavior
from pickframe_common.types import Vec2
from pickframe_input import Button

if TYPE_CHECKING:
    from .gesture import Gesture


class DragState(ABC):
    """A controller's state for one gesture."""

    @abstractmethod
    def reanchor(self) -> None:
        """A finger has joined or left: take new anchor points where the fingers are, so that nothing jumps."""

    @abstractmethod
    def follow(self) -> None:
        """The fingers have moved."""

    def fling(self, center: Vec2, velocity: Vec2, frames: Observable[float]) -> None:  # noqa: B027 (optional)
        """The last finger has lifted while moving."""


class Controller(Behavior, ABC):
    """It is worked by the drags and the wheel turns that reach its node."""

    _buttons: ClassVar[frozenset[Button]]
    _moves_camera = False

    @abstractmethod
    def _begin_drag(self, gesture: Gesture) -> DragState:
        """The first finger is down. It may yet turn out to be a click."""

    @abstractmethod
    def _wheel(self, pointer: Pointer, notches: Vec2) -> bool:
        """Act on the wheel, or return False to leave it to controllers farther out."""
