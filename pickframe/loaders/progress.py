"""How far a load has come, told to the caller's callback."""

from collections.abc import Callable, Collection, Iterator
from typing import TypeVar

T = TypeVar("T")

_STEP = 0.005  # the least advance worth a call


class CallbackError(Exception):
    """Carries what the callback raised past the handlers that would blame the file for it."""

    def __init__(self, raised: Exception) -> None:
        self.raised = raised


class Progress:
    """Passes on fractions that only rise."""

    def __init__(self, callback: Callable[[float], object] | None) -> None:
        self._callback = callback
        self._told = -1.0

    def reach(self, fraction: float) -> None:
        if self._callback is not None and (fraction >= self._told + _STEP or fraction == 1):
            self._told = fraction
            try:
                self._callback(fraction)
            except Exception as error:
                raise CallbackError(error) from error

    def over(self, items: Collection[T], start: float, end: float) -> Iterator[T]:
        """The items, whose handling takes the load from `start` to `end`."""
        stride = len(items) // 200 + 1
        for number, item in enumerate(items):
            if number % stride == 0:
                self.reach(start + (end - start) * number / len(items))
            yield item
        self.reach(end)
