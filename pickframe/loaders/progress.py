"""Reports the progress of a load to the caller's callback."""

from collections.abc import Callable, Collection, Iterator
from typing import TypeVar

T = TypeVar("T")

_STEP = 0.005  # the least advance worth a call


class CallbackError(BaseException):
    """Wraps an exception from the progress callback, so that it is not mistaken for a fault in the file."""

    def __init__(self, raised: Exception) -> None:
        self.raised = raised


class Progress:
    """Calls the progress callback, if there is one, with fractions that only rise."""

    def __init__(self, callback: Callable[[float], object] | None) -> None:
        self._callback = callback
        self._reported = -1.0

    def reach(self, fraction: float) -> None:
        if self._callback is not None and (fraction >= self._reported + _STEP or fraction == 1):
            self._reported = fraction
            try:
                self._callback(fraction)
            except Exception as error:
                raise CallbackError(error) from error

    def part(self, start: float, end: float) -> "Progress":
        """Return the progress of one step, whose 0 and 1 are `start` and `end` of this one."""
        return Progress(lambda fraction: self.reach(start + (end - start) * fraction))

    def shares(self, items: Collection[T], start: float, end: float) -> Iterator[tuple[T, "Progress"]]:
        """Yield each item with an equal part of the progress from `start` to `end`."""
        step = (end - start) / max(len(items), 1)
        for number, item in enumerate(self.over(items, start, end)):
            yield item, self.part(start + number * step, start + (number + 1) * step)

    def over(self, items: Collection[T], start: float = 0, end: float = 1) -> Iterator[T]:
        """Yield the items, and advance the progress from `start` to `end` as they are consumed."""
        stride = len(items) // 200 + 1
        for number, item in enumerate(items):
            if number % stride == 0:
                self.reach(start + (end - start) * number / len(items))
            yield item
        self.reach(end)
