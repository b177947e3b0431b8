"""Running an app in real time. This is the only place where a frame reads the wall clock."""

import logging
import threading
import time

from .screen import HostedEngine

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


def log_errors(errors: list[BaseException]) -> None:
    """Log what subscribers raised in a frame that no caller waits for. An interrupt or an exit is raised."""
    for error in errors:
        if not isinstance(error, Exception):
            raise error
        _log.error("a subscriber raised an error", exc_info=error)
