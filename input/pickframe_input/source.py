"""What the queue asks of anything that produces input, and what it gives in return."""

import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Protocol

from .palms import Palms
from .stamps import SourceClock
from .values import Button, Input, Phase, PointerId, PointerInput, WheelInput

_log = logging.getLogger("pickframe")


class InputOverflowError(RuntimeError):
    """Input was refused because too much of it is waiting."""


@dataclass(eq=False, repr=False)
class Feed:
    """A source's way into an app: call it with one input to push it. Any thread may use it.

    A push wakes a sleeping window. It raises `InputOverflowError` as `InputQueue.push` does, and does nothing
    once the source is detached.
    """

    _push: Callable[[Input], None]
    _size: Callable[[], tuple[float, float]]
    _time: Callable[[], float]
    _pointers: Iterator[int]

    def __call__(self, item: Input, /) -> None:
        self._push(item)

    @property
    def size(self) -> tuple[float, float]:
        """The window's width and height just now, in logical pixels."""
        return self._size()

    @property
    def time(self) -> float:
        """Seconds on the app's clock, to stamp input with."""
        return self._time()

    def new_pointer(self) -> int:
        """A number for a new contact that this app gives to nobody else. It is above any 32-bit id."""
        return next(self._pointers)


@dataclass(eq=False, repr=False)
class QueueFeed(Feed):
    """The feed that a queue gives out. The built-in sources use its further members, and push by `send`."""

    held_buttons: Callable[[PointerId], set[Button]]
    """The buttons of a pointer that this source pressed and has yet to release, those refused on overflow included."""
    stamp_by: Callable[[SourceClock], None]
    """Say that the `time` of all that this source pushes is on this clock, and not yet on the app's."""
    palms: Palms
    """The pens of this source's screen. A source that scales its positions says here how large that screen is."""
    is_palm: Callable[[PointerInput], bool]
    """Whether the queue would drop this input as a palm's. A source that shares its input with a host asks first."""
    screen: int = 0
    """The `screen` that `send` gives to pointers and keys."""
    stamp: float | None = None
    """The time that `send` gives to input. A source sets it for each event that it handles."""
    shown: float | None = None
    """The `shown` that `send` gives to downs and ups."""
    _has_overflowed: bool = False

    def send(self, item: Input) -> None:
        """Push an input. If the queue is full, that is logged once and not raised.

        An exception would end a listener's thread or a toolkit's poll, and so lose the releases that follow.
        """
        if self.screen and not isinstance(item, WheelInput):
            item = replace(item, screen=self.screen)
        if self.shown is not None and isinstance(item, PointerInput) and item.phase in (Phase.DOWN, Phase.UP):
            item = replace(item, shown=self.shown)
        try:
            self(item if self.stamp is None else replace(item, time=self.stamp))
        except InputOverflowError as error:
            if not self._has_overflowed:
                self._has_overflowed = True
                _log.warning("input was lost: %s (reported only once)", error)


class Source(Protocol):
    """A producer of input, started by `app.input.attach(source)` and stopped by `detach` or by closing the app."""

    def start(self, push: Feed, /) -> None:
        """Return at once, and from now on call `push` with each input. If this raises, `stop` is not called."""

    def stop(self) -> None:
        """Stop pushing and free what `start` took. The queue ends the presses and keys that are still held."""
