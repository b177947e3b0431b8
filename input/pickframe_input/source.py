"""What the queue asks of anything that produces input."""

from collections.abc import Callable
from typing import Protocol

from .values import Input


class Source(Protocol):
    """A producer of input, started by `InputQueue.attach`."""

    def start(self, push: Callable[[Input], None]) -> None:
        """Begin to call `push`, from any thread. It raises `InputOverflowError` as the queue's does."""

    def stop(self) -> None:
        """Stop calling `push`. The queue ends the presses and keys that this source still holds."""
