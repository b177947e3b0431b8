"""Running an app in real time: stepping by the wall clock, sleeping between frames, and waking."""

import logging
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator

from .screen import HostedEngine, Screen

_log = logging.getLogger("pickframe")

LONGEST_SLEEP = 0.25  # seconds; Python handles Ctrl-C only once a toolkit's wait, or any wait on Windows, has returned
PRESENT_RETRY = 0.1  # seconds between tries to present on an occluded window, since no event says when it can be seen


class Pacer:
    """Steps an engine by the real time that has passed, and says how long its screen may sleep."""

    def __init__(self, engine: HostedEngine) -> None:
        self._engine = engine
        self.frame_thread: int | None = None
        """The id of the thread that is inside `frame`, or None between frames."""
        self.start()

    def start(self) -> None:
        """Count the next frame's `dt` from now."""
        self._last = time.perf_counter()

    def delay(self) -> float | None:
        """Seconds until the next frame is needed, or None if nothing is coming."""
        return self._engine.time_to_next_frame(time.perf_counter() - self._last)

    def lap(self, follow: bool = True) -> float:
        """Seconds since the last frame. With `follow` they are the next `dt`, and the clock runs on from there."""
        now = time.perf_counter()
        dt, self._last = now - self._last, now
        self._engine.follow_clock((lambda: time.perf_counter() - now) if follow else None, dt)
        return dt

    def frame(self) -> None:
        """Step by the time that has really passed. A subscriber's error is logged, and the app goes on."""
        self.frame_thread = threading.get_ident()
        try:
            errors = self._engine.step(self.lap())
        finally:
            self.frame_thread = None
        log_errors(errors)


class LoopScreen(Screen, ABC):
    """A screen that has an event loop of its own, which sleeps while nothing happens.

    A subclass says how its toolkit waits for events, and how another thread ends that wait. A screen in a host's
    event loop does not sleep by itself: it sets one of the host's timers to `Pacer.delay`.
    """

    _engine: HostedEngine
    _pacer: Pacer
    _sleeping = _woken = False

    def wake(self) -> None:
        self._woken = True
        if self._sleeping:
            self._sleeping = False
            self._interrupt_wait()

    def pause(self, seconds: float) -> None:
        for part in waits(seconds):
            if self._engine.closed:
                return
            self._wait(part)

    def run(self) -> None:
        self.is_running = True
        self._pacer.start()
        try:
            while self._is_open():
                delay = self._delay()
                self._sleep(LONGEST_SLEEP if delay is None else min(delay, LONGEST_SLEEP))
                if delay == 0 and self._is_open():
                    self._pacer.frame()
        finally:
            self.is_running = False
            self._end_run()

    @abstractmethod
    def _wait(self, seconds: float) -> None:
        """Wait for an event for at most this long, which may be 0, and take those that have come."""

    @abstractmethod
    def _interrupt_wait(self) -> None:
        """End the `_wait` that is under way, or else the next. Any thread may call this."""

    @abstractmethod
    def _delay(self) -> float | None:
        """Seconds until the next frame is needed, or None if nothing is coming."""

    def _is_open(self) -> bool:
        return not self._engine.closed

    def _end_run(self) -> None:
        self._engine.close()

    def _sleep(self, seconds: float) -> None:
        # Set before `_woken` is read, so that a wake from another thread is seen one way or the other.
        self._sleeping = seconds > 0
        self._wait(0 if self._woken else seconds)
        self._sleeping = self._woken = False


def waits(seconds: float) -> Iterator[float]:
    """How long to wait next, until a pause of `seconds` is over. There is always one wait, so that events are heard."""
    end = time.perf_counter() + seconds
    yield min(max(seconds, 0), LONGEST_SLEEP)
    while (left := end - time.perf_counter()) > 0:
        yield min(left, LONGEST_SLEEP)


def log_errors(errors: list[BaseException]) -> None:
    """Log what subscribers raised in a frame that no caller waits for. An interrupt or an exit is raised."""
    for error in errors:
        if not isinstance(error, Exception):
            raise error
        _log.error("a subscriber raised an error", exc_info=error)
