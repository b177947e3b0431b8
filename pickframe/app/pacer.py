"""Running an app in real time. This is the only place where a frame reads the wall clock."""

import logging
import time

from pickframe.constants import FRAME_TIME

from .engine import Engine

_log = logging.getLogger("pickframe")


class Pacer:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self.start()

    def start(self) -> None:
        self._last = time.perf_counter()

    def delay(self) -> float | None:
        """Seconds until the next frame is needed, or None if nothing is coming."""
        engine = self._engine
        if len(engine.input) or engine.closing:
            return 0.0
        wait = engine.idle_time()
        return None if wait is None else max(max(wait, FRAME_TIME) - (time.perf_counter() - self._last), 0.0)

    def lap(self, follow: bool = True) -> float:
        """Seconds since the last frame. With `follow` they are the next `dt`, and the clock runs on from there."""
        now = time.perf_counter()
        dt, self._last = now - self._last, now
        self._engine.clock.follow((lambda: time.perf_counter() - now) if follow else None, dt)
        return dt

    def frame(self) -> None:
        """Step by the time that has really passed. A subscriber's error is logged, and the app goes on."""
        for error in self._engine.step(self.lap()):
            if not isinstance(error, Exception):
                raise error
            _log.error("a subscriber raised an error", exc_info=error)
