"""The app's clock, and the Rx scheduler that runs on it."""

import heapq
import itertools
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any

from reactivex import abc, typing
from reactivex.disposable import CompositeDisposable, Disposable, SingleAssignmentDisposable
from reactivex.scheduler.periodicscheduler import PeriodicScheduler

from pickframe.constants import TIME_TOLERANCE
from pickframe_input import Handover

from .cascade import Cascade, deliver
from .handovers import HandoverGate
from .reactivex_adapter import mailbox_of, name_of
from .timer import Timer

_CHAIN_LIMIT = 1000  # timers in a row that each ask for no delay; the rest wait for the next update


class Clock(PeriodicScheduler):
    """Time moves only in `advance`, so timers run in the update loop and replay exactly.

    Any thread may schedule; that makes `observe_on(app.scheduler)` the way onto the app's thread. When such work
    comes is not up to the app, so `on_handover` is told as it runs, and whether it came from another thread.
    """

    def __init__(self, wake: Callable[[], None], on_handover: Callable[[Handover, bool], None]) -> None:
        self.time = 0.0
        self._wake, self._on_handover = wake, on_handover
        self._timers: list[Timer] = []
        self._running: Timer | None = None
        self._gate: HandoverGate | None = None
        self._thread = threading.get_ident()  # the app's: the one that ran the last update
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
        self._thread = self._pinned_thread = threading.get_ident()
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

        mailbox, from_thread = mailbox_of(action), threading.get_ident() != self._thread
        if mailbox and (running := self._running) and running.mailbox is mailbox:
            from_thread |= running.from_thread  # after each value, `observe_on` schedules the next from here
        # Whether `observe_on` is fed from another thread can be chance: a future that is done calls back at once.
        name = name_of(action) if from_thread or mailbox else None
        with self._lock:
            chain = 0 if delay else self._chain + 1
            timer = Timer(self.read() + delay, next(self._numbers), chain, run, name, from_thread, mailbox)
            if not (self._gate and self._gate.hold(timer)):
                heapq.heappush(self._timers, timer)
        self._wake()
        return CompositeDisposable(Disposable(cancel), result)

    def next_due(self) -> float | None:
        with self._lock:
            while self._timers and self._timers[0].action is None:
                heapq.heappop(self._timers)
            return self._timers[0].due if self._timers else None

    def advance(self, dt: float, errors: list[BaseException], after_events: bool = False) -> None:
        """Move on by `dt`, running each timer on the way at its own time. An update does so again `after_events`."""
        end = self.time + dt
        postponed = []
        turn = 0  # ordinary timers so far
        while True:
            if (due := self.next_due()) is not None and due > end + TIME_TOLERANCE:
                due = None
            if self._gate and (logged := self._gate.next_before(due, turn, after_events)):
                if timer := self._gate.wait_for(logged):
                    self._run(timer, min(logged.time, end), errors, turn, after_events)
                continue
            if due is None:
                break
            with self._lock:
                timer = heapq.heappop(self._timers)
            if timer.chain > _CHAIN_LIMIT:
                timer.chain = 0
                postponed.append(timer)
            elif timer.has_work():
                self._run(timer, min(timer.due, end), errors, turn, after_events)
                turn += timer.name is None
        self.time, self._chain = end, 0
        with self._lock:
            for timer in postponed:
                heapq.heappush(self._timers, timer)

    def hold_handovers(self, gate: HandoverGate | None) -> None:
        """Give the gate all that it holds, now and later, to run when it says. What the last gate held is let go."""
        with self._lock:
            timers = sorted(self._timers + (self._gate.empty() if self._gate else []))
            self._gate = gate
            self._timers = [timer for timer in timers if not (gate and gate.hold(timer))]  # sorted, and so a heap
        self._wake()

    def _run(self, timer: Timer, time: float, errors: list[BaseException], turn: int, after_events: bool) -> None:
        if (action := timer.action) is None:
            return
        self.time, self._chain, self._running = max(self.time, time), timer.chain, timer
        if timer.name is not None:
            self._on_handover(Handover(timer.name, self.time, after_events, turn), timer.from_thread)
        with Cascade(errors):
            deliver(action, None)
        self._running = None

    def clear(self) -> None:
        with self._lock:
            self._timers.clear()
            self._gate = None
        self._real = None
