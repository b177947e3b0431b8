"""The app's clock, the Rx scheduler that runs on it, and the gate that replays other threads' work in order."""

import heapq
import itertools
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Set
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from reactivex import abc, typing
from reactivex.disposable import CompositeDisposable, Disposable, SingleAssignmentDisposable
from reactivex.scheduler.periodicscheduler import PeriodicScheduler

from pickframe.constants import TIME_TOLERANCE
from pickframe.scene.reactivex_adapter import Mailbox, close_if_empty, mailbox_of, name_of
from pickframe_input import Handover

from .cascade import Cascade, deliver
from .causes import Cause, Causes

_CHAIN_LIMIT = 1000  # timers in a row that each ask for no delay; the rest wait for the next update


@dataclass(order=True, slots=True)
class Timer:
    """A scheduled action. `chain` counts the timers before it that each asked for the next with no delay."""

    due: float
    number: int
    chain: int = field(compare=False)
    action: Callable[[None], None] | None = field(compare=False)  # None once cancelled
    name: str | None = field(compare=False)
    """The name under which a log lists it, if it is a handover: work from another thread or from `observe_on`."""
    from_thread: bool = field(compare=False)
    """Whether it came from a thread other than the app's."""
    mailbox: Mailbox | None = field(compare=False)
    """The `observe_on` whose next value it delivers, if that is what it does."""
    cause: Cause = field(compare=False)

    def has_work(self) -> bool:
        """Whether running it would do anything. If not, it is now cancelled, and the caller must drop it."""
        if self.action is not None and self.mailbox is not None and close_if_empty(self.mailbox):
            self.action = None
        return self.action is not None


class Clock(PeriodicScheduler):
    """Time moves only in `advance`, so timers run in the update loop and replay exactly.

    Any thread may schedule; that makes `observe_on(app.scheduler)` the way onto the app's thread. When such work
    comes is not up to the app, so `on_handover` is told as it runs, and whether it came from another thread.
    """

    def __init__(self, wake: Callable[[], None], on_handover: Callable[[Handover, bool], None]) -> None:
        self.time = 0.0
        self.causes = Causes()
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
        """Within this block, the calling thread reads `time` exactly, with no real time added."""
        self._thread = self._pinned_thread = threading.get_ident()
        try:
            yield
        finally:
            self._pinned_thread = None

    def is_pinned_here(self) -> bool:
        """Whether the calling thread is in an update."""
        return self._pinned_thread == threading.get_ident()

    def is_own_thread(self) -> bool:
        """Whether the calling thread is the app's."""
        return self._thread == threading.get_ident()

    def read(self) -> float:
        """The present time: `time`, plus the real time since the last frame if the app runs in real time."""
        if (real := self._real) is None or self.is_pinned_here():
            return self.time
        return max(self.time, real[0] + real[1]())

    @property
    def is_handing_over(self) -> bool:
        """Whether the timer that is running is a handover."""
        return self._running is not None and self._running.name is not None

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

        mailbox, from_thread = mailbox_of(action), not self.is_own_thread()
        if mailbox and (running := self._running) and running.mailbox is mailbox:
            from_thread |= running.from_thread  # after each value, `observe_on` schedules the next from here
        # Whether `observe_on` is fed from another thread can be chance: a future that is done calls back at once.
        name = name_of(action) if from_thread or mailbox else None
        cause = Cause.SET_OFF if self.causes.is_input and not from_thread else Cause.ALONE
        with self._lock:
            chain = 0 if delay else self._chain + 1
            timer = Timer(self.read() + delay, next(self._numbers), chain, run, name, from_thread, mailbox, cause)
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

    def hold_handovers(self, gate: "HandoverGate | None") -> None:
        """Let `gate` hold back the handovers, queued and future, and release those that the previous gate held."""
        with self._lock:
            timers = sorted(self._timers + (self._gate.empty() if self._gate else []))
            self._gate = gate
            self._timers = [timer for timer in timers if not (gate and gate.hold(timer))]  # sorted, and so a heap
        self._wake()

    def _run(self, timer: Timer, time: float, errors: list[BaseException], turn: int, after_events: bool) -> None:
        if (action := timer.action) is None:
            return
        self.causes.switch(timer.cause)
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


class HandoverGate:
    """Holds work that comes sooner than a log says, and waits up to `timeout` seconds for work that comes later.

    `names` are those in the log. Work of one name runs in the order in which it comes.
    """

    def __init__(self, names: Set[str], timeout: float) -> None:
        self.timeout = timeout
        self._names = names
        self._arrived = threading.Condition()
        self._held: dict[str, deque[Timer]] = {}
        self._expected: deque[Handover] = deque()
        self._given_up: set[str] = set()  # names that are not waited for a second time
        self._overdue: list[str] = []
        self._first_mailboxes: dict[str, object] = {}
        self.shared: set[str] = set()
        """The names that several subscriptions share. Their work may arrive in another order than was recorded."""

    def wait_anew(self) -> None:
        """Wait again for the names whose work has failed to come."""
        self._given_up.clear()

    def expect(self, handovers: Iterable[Handover]) -> None:
        """Say what the next update runs, with times on the app's clock."""
        self._expected = deque(handovers)

    def take_overdue(self) -> list[str]:
        """The names of the work that has failed to come since this was last asked."""
        overdue, self._overdue = self._overdue, []
        return overdue

    # For the clock

    def hold(self, timer: Timer) -> bool:
        """Keep a timer if it is a handover, and say whether it was. Any thread may call this."""
        if timer.name is None or not (timer.from_thread or timer.name in self._names):
            return False
        with self._arrived:
            if self._first_mailboxes.setdefault(timer.name, timer.mailbox) is not timer.mailbox:
                self.shared.add(timer.name)
            self._held.setdefault(timer.name, deque()).append(timer)
            self._arrived.notify()
        return True

    def empty(self) -> list[Timer]:
        """Remove and return all the timers that are held."""
        with self._arrived:
            held, self._held = self._held, {}
        return [timer for timers in held.values() for timer in timers]

    def next_before(self, due: float | None, turn: int, after_events: bool) -> Handover | None:
        """The handover to run ahead of the timer that is `due`, or of the end of this part of the update."""
        if self._expected and (after_events or not self._expected[0].after_events):
            first = self._expected[0]
            tied = due is not None and abs(first.time - due) <= TIME_TOLERANCE
            if due is None or (first.turn <= turn if tied else first.time < due):
                return self._expected.popleft()
        if due is None:
            with self._arrived:  # drop the timer of an `observe_on` whose queue is empty, as the recording did
                for timers in self._held.values():
                    while timers and not timers[-1].has_work():
                        timers.pop()
        return None

    def wait_for(self, handover: Handover) -> Timer | None:
        """The oldest work of this name, or None if none comes in time."""
        name = handover.name
        with self._arrived:
            patience = 0 if name in self._given_up else min(self.timeout, threading.TIMEOUT_MAX)
            if self._arrived.wait_for(lambda: self._has(name), patience):
                return self._held[name].popleft()
            if name not in self._given_up:
                self._given_up.add(name)
                self._overdue.append(name)
            # The function may have been renamed since, and then it is one that the log does not know.
            other = next((each for each in self._held if each not in self._names and self._has(each)), None)
            return None if other is None else self._held[other].popleft()

    def _has(self, name: str) -> bool:
        timers = self._held.get(name)
        while timers and not timers[0].has_work():
            timers.popleft()
        return bool(timers)
