"""The scheduler that a stream gives to Rx operators that have none. It finds the app when a timer needs one.

A stream is usually subscribed to before any app exists, and may outlive several, so it cannot hold an app's clock.
"""

import itertools
import threading
import weakref
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from functools import wraps
from typing import Any

from reactivex import abc, typing
from reactivex.disposable import CompositeDisposable, Disposable, SingleAssignmentDisposable
from reactivex.scheduler import CurrentThreadScheduler
from reactivex.scheduler.periodicscheduler import PeriodicScheduler

from .reactivex_adapter import IMMEDIATE_MODULES, TIMED_MODULES

_Timer = Callable[..., None]
_lock = threading.RLock()  # over all of this module's state; no action runs under it
_hosts: weakref.WeakSet["TimerHost"] = weakref.WeakSet()
_waiting: weakref.WeakKeyDictionary["AppScheduler", None] = weakref.WeakKeyDictionary()  # ordered, for replays
_turns = itertools.count()


@dataclass(eq=False)
class TimerHost:
    """An open app, as streams see it. `shows` says whether a stream's owner is the app or is in one of its scenes."""

    clock: abc.SchedulerBase
    time: Callable[[], float]
    shows: Callable[[object], bool]
    is_updating_here: Callable[[], bool]
    guests: weakref.WeakKeyDictionary["AppScheduler", None] = field(default_factory=weakref.WeakKeyDictionary)
    bookings: dict[_Timer, abc.DisposableBase] = field(default_factory=dict)
    """Each cancels a timer on the clock. They refer to the app, so a scene must not hold them."""
    turn: int = field(default_factory=lambda: next(_turns))
    """Is highest for the app that was made, or began an update, most recently."""

    def __post_init__(self) -> None:
        with _lock:
            _hosts.add(self)

    def arrivals(self) -> list["AppScheduler"]:
        """The schedulers whose timers are waiting for an app, and could run on this one."""
        with _lock:
            return [each for each in _waiting if each.suits(self)]

    def begin_update(self) -> None:
        with _lock:
            self.turn = next(_turns)
            for scheduler in self.arrivals():
                scheduler.move_to(self)

    def close(self) -> None:
        """Pause the timers, so that another app can finish them."""
        with _lock:
            _hosts.discard(self)
            for scheduler in list(self.guests):
                scheduler.move_to(None)


class AppScheduler(PeriodicScheduler):
    """Runs timed work on the clock of the app that shows `owner`, and other work as Rx does with no scheduler.

    With no owner, any app will do. Its time is that of its first app, and goes on without a jump in a later one.
    """

    def __init__(self, owner: object = None) -> None:
        self._owner = owner
        self._host: Callable[[], TimerHost | None] = lambda: None  # weak, since a scene does not keep its app alive
        self._timers: dict[_Timer, float] = {}  # when each is due
        self._time = 0.0  # as it was last read
        self._offset: float | None = None  # from the host's time to this one's; None before the first host

    @property
    def now(self) -> datetime:
        with _lock:
            self._find_host()
            return self.to_datetime(self._read())

    def schedule(self, action: typing.ScheduledAction[Any], state: Any = None) -> abc.DisposableBase:
        if (module := getattr(action, "__module__", None)) in TIMED_MODULES:
            return self.schedule_relative(0.0, action, state)
        if module in IMMEDIATE_MODULES:
            return _Immediate(self).invoke_action(action, state)
        return CurrentThreadScheduler.singleton().schedule(lambda *_: self.invoke_action(action, state))

    def schedule_absolute(
        self, duetime: typing.AbsoluteTime, action: typing.ScheduledAction[Any], state: Any = None
    ) -> abc.DisposableBase:
        return self.schedule_relative(self.to_datetime(duetime) - self.now, action, state)

    def schedule_relative(
        self, duetime: typing.RelativeTime, action: typing.ScheduledAction[Any], state: Any = None
    ) -> abc.DisposableBase:
        delay, result = max(self.to_seconds(duetime), 0.0), SingleAssignmentDisposable()

        @wraps(action)  # a log names the work of other threads by its function
        def timer(*_: object) -> None:
            if self._forget(timer):
                result.disposable = self.invoke_action(action, state)

        def cancel() -> None:
            self._forget(timer)

        with _lock:
            self._find_host()
            self._book(timer, delay)
        return CompositeDisposable(Disposable(cancel), result)

    def follow_caller(self) -> None:
        """Note that the stream is emitting. If a second app is the cause, the timers go to it."""
        if self._timers:
            with _lock:
                self._find_host()

    def suits(self, host: TimerHost) -> bool:
        return self._owner is None or host.shows(self._owner)

    def move_to(self, host: TimerHost | None) -> None:
        """Give the timers to another app, or pause them. Each keeps the time that it has left."""
        before = self._read()
        timers = {timer: due - before for timer, due in self._timers.items()}
        for timer in timers:
            self._forget(timer)
        if old := self._host():
            del old.guests[self]
        self._host = weakref.ref(host) if host else lambda: None
        if host:
            host.guests[self] = None
            self._offset = 0.0 if self._offset is None else before - host.time()
        for timer, left in timers.items():
            self._book(timer, left)
        if self._owner is None:  # the next app may have nothing to do with this stream
            _waiting.pop(self, None)

    def _find_host(self) -> None:
        """Prefer the app that is calling, then the present one, and then the one that was last active."""
        if (present := self._host()) and present.is_updating_here():
            return
        hosts = [host for host in _hosts if self.suits(host)]
        hosts = hosts or [host for host in _hosts if host is present or host.is_updating_here()]  # a removed node
        best = max(hosts, key=lambda host: (host.is_updating_here(), host is present, host.turn), default=None)
        if best is not present:
            self.move_to(best)

    def _read(self) -> float:
        if host := self._host():
            self._time = host.time() + (self._offset or 0.0)
        return self._time

    def _book(self, timer: _Timer, delay: float) -> None:
        self._timers[timer] = self._read() + delay
        if host := self._host():
            host.bookings[timer] = host.clock.schedule_relative(delay, timer)
        else:
            _waiting[self] = None

    def _forget(self, timer: _Timer) -> bool:
        """Take a timer off the books, and say whether it was on them."""
        with _lock:
            if self._timers.pop(timer, None) is None:
                return False
            if host := self._host():
                host.bookings.pop(timer).dispose()
            if not self._timers:
                _waiting.pop(self, None)
            return True


class _Immediate(PeriodicScheduler):
    """Runs work that has no delay at once, and leaves the rest to `timed`. `expand` hands it on to its sources."""

    def __init__(self, timed: AppScheduler) -> None:
        self._timed = timed

    @property
    def now(self) -> datetime:
        return self._timed.now

    def schedule(self, action: typing.ScheduledAction[Any], state: Any = None) -> abc.DisposableBase:
        is_timed = getattr(action, "__module__", None) in TIMED_MODULES
        return self._timed.schedule(action, state) if is_timed else self.invoke_action(action, state)

    def schedule_absolute(self, *args: Any, **keywords: Any) -> abc.DisposableBase:
        return self._timed.schedule_absolute(*args, **keywords)

    def schedule_relative(self, *args: Any, **keywords: Any) -> abc.DisposableBase:
        return self._timed.schedule_relative(*args, **keywords)
