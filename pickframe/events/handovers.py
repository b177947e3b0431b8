"""Making work from other threads run, in a replay, where it ran when it was recorded."""

import threading
from collections import deque
from collections.abc import Iterable, Set

from pickframe.constants import TIME_TOLERANCE
from pickframe_input import Handover

from .timer import Timer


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
        """The names that several subscriptions go by, whose work may come in another order than it did."""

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
        """Give up all that is held."""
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
            with self._arrived:  # an `observe_on` that has run dry loses its place in the line, as in the recording
                for timers in self._held.values():
                    while timers and not timers[-1].has_work():
                        timers.pop()
        return None

    def wait_for(self, handover: Handover) -> Timer | None:
        """The oldest work of this name, or None if none comes in time."""
        name = handover.name
        with self._arrived:
            if self._arrived.wait_for(lambda: self._has(name), 0 if name in self._given_up else self._patience()):
                return self._held[name].popleft()
            if name not in self._given_up:
                self._given_up.add(name)
                self._overdue.append(name)
            # The function may have been renamed since, and then it is one that the log does not know.
            other = next((each for each in self._held if each not in self._names and self._has(each)), None)
            return None if other is None else self._held[other].popleft()

    def _patience(self) -> float:
        return min(self.timeout, threading.TIMEOUT_MAX)

    def _has(self, name: str) -> bool:
        timers = self._held.get(name)
        while timers and not timers[0].has_work():
            timers.popleft()
        return bool(timers)
