"""The app's clock, and the Rx scheduler that runs on it."""

import heapq
import itertools
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from reactivex import abc, typing
from reactivex.disposable import CompositeDisposable, Disposable, SingleAssignmentDisposable
from reactivex.scheduler.periodicscheduler import PeriodicScheduler

from pickframe.constants import TIME_TOLERANCE

from .cascade import Cascade, deliver

_CHAIN_LIMIT = 1000  # timers in a row that each ask for no delay; the rest wait for the next update


@dataclass(order=True, slots=True)
class _Timer:
    """A scheduled action. `chain` counts the timers before it that each asked for the next with no delay."""

    due: float
    number: int
    chain: int = field(compare=False)
    action: Callable[[None], None] | None = field(compare=False)  # None once cancelled


class Clock(PeriodicScheduler):
    """Time moves only in `advance`, so timers run in the update loop and replay exactly.

    Any thread may schedule; that makes `observe_on(app.scheduler)` the way onto the app's thread.
    """

    def __init__(self, wake: Callable[[], None]) -> None:
        self.time = 0.0
        self._wake = wake
        self._timers: list[_Timer] = []
        self._numbers = itertools.count()
        self._lock = threading.Lock()
        self._chain = 0
        self._pinned_thread: int | None = None  # the thread that is in an update
        self._real: tuple[float, Callable[[], float]] | None = None

    def follow(self, elapsed: Callable[[], float] | None, dt: float = 0) -> None:
        """Say that the app runs in real time, and that `elapsed` counts from the end of the coming `dt`."""
        self._real = elapsed and (self.time + dt, elapsed)

    @contextmanager
    def pinned(self) -> Iterator[None]:
        """Within an update, its thread sees `time` alone."""
        self._pinned_thread = threading.get_ident()
        try:
            yield
        finally:
            self._pinned_thread = None

    def read(self) -> float:
        """`time`; but between real-time frames, which may be far apart, what it would be if one ran now."""
        if (real := self._real) is None or self._pinned_thread == threading.get_ident():
            return self.time
        return max(self.time, real[0] + real[1]())

    @property
    def now(self) -> datetime:
        return self.to_datetime(self.read())

    def schedule(self, action: typing.ScheduledAction[Any], state: Any = None) -> abc.DisposableBase:
        return self.schedule_relative(0.0, action, state)

    def schedule_absolute(
        self, duetime: typing.AbsoluteTime, action: typing.ScheduledAction[Any], state: Any = None
    ) -> abc.DisposableBase:
        return self.schedule_relative(self.to_seconds(duetime) - self.read(), action, state)

    def schedule_relative(
        self, duetime: typing.RelativeTime, action: typing.ScheduledAction[Any], state: Any = None
    ) -> abc.DisposableBase:
        delay = max(self.to_seconds(duetime), 0.0)
        result = SingleAssignmentDisposable()

        def run(_: None) -> None:
            result.disposable = self.invoke_action(action, state)

        def cancel() -> None:
            timer.action = None

        with self._lock:
            timer = _Timer(self.read() + delay, next(self._numbers), 0 if delay else self._chain + 1, run)
            heapq.heappush(self._timers, timer)
        self._wake()
        return CompositeDisposable(Disposable(cancel), result)

    def next_due(self) -> float | None:
        with self._lock:
            while self._timers and self._timers[0].action is None:
                heapq.heappop(self._timers)
            return self._timers[0].due if self._timers else None

    def advance(self, dt: float, errors: list[BaseException]) -> None:
        """Move on by `dt`, running each timer on the way at its own time."""
        end = self.time + dt
        postponed = []
        while (due := self.next_due()) is not None and due <= end + TIME_TOLERANCE:
            with self._lock:
                timer = heapq.heappop(self._timers)
            if timer.chain > _CHAIN_LIMIT:
                timer.chain = 0
                postponed.append(timer)
            elif timer.action is not None:
                self.time, self._chain = min(max(self.time, timer.due), end), timer.chain
                with Cascade(errors):
                    deliver(timer.action, None)
        self.time, self._chain = end, 0
        with self._lock:
            for timer in postponed:
                heapq.heappush(self._timers, timer)

    def clear(self) -> None:
        with self._lock:
            self._timers.clear()
        self._real = None
