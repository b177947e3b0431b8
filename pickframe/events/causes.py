"""Why the code that is running runs, so that a log can tell what input did from what moves by itself."""

from collections.abc import Callable
from enum import Enum, auto
from weakref import WeakSet


class Cause(Enum):
    """What is editing the scene."""

    OUTSIDE = auto()  # the program or its host, between updates
    INPUT = auto()  # an event or a signal
    SET_OFF = auto()  # a timer, tween, animation or subscriber of `frames` that input started, or that one such did
    ALONE = auto()  # any other of those
    LAYOUT = auto()  # an answer to the update's other edits

    @property
    def is_input(self) -> bool:
        return self in (Cause.INPUT, Cause.SET_OFF)


class Causes:
    """One app's present cause. Its `watchers` are called with the next, just before that takes over."""

    def __init__(self) -> None:
        self.current = Cause.OUTSIDE
        self.watchers: list[Callable[[Cause], None]] = []
        self.last_animation: str | None = None
        """The name of the last that input started."""
        self._set_off = WeakSet[object]()

    @property
    def is_input(self) -> bool:
        """Whether what starts now is set off by input."""
        return self.current.is_input

    def switch(self, cause: Cause) -> None:
        if cause is not self.current:
            for watcher in tuple(self.watchers):
                watcher(cause)
            self.current = cause

    def start(self, motion: object) -> None:
        """Note something that starts now, and will run in later updates."""
        if self.is_input:
            self._set_off.add(motion)

    def resume(self, *motions: object) -> None:
        """Those things are about to run."""
        self.switch(Cause.SET_OFF if self._set_off and any(x in self._set_off for x in motions) else Cause.ALONE)
