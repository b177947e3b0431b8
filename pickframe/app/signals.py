"""Input that is no pointer or key, such as the value of a host's slider."""

from collections import deque
from collections.abc import Callable
from typing import Any

from reactivex import Observable

from pickframe.events.cascade import Cascade
from pickframe.events.causes import Cause, Causes
from pickframe.events.streams import Stream
from pickframe_input import Signal
from pickframe_input.log.records import json_value

from .tickers import Step, Ticker


class Signals:
    """Queues signals from any thread, and delivers them in the next update, before its events."""

    def __init__(self, owner: object, causes: Causes, wake: Callable[[], None]) -> None:
        self._waiting: deque[tuple[Signal, bool]] = deque()
        self.due: list[Signal] = []
        """Those of the update that is about to run, or has just run."""
        self.from_outside: list[Signal] = []
        """Those of them that no handler or timer sent."""
        self._stream, self._causes, self._wake = Stream[Signal](owner=owner), causes, wake
        self.ticker = Ticker(self._tick, lambda: bool(self._waiting))

    def push(self, signal: Signal, is_from_outside: bool) -> None:
        self._waiting.append((signal, is_from_outside))
        self._wake()

    def named(self, name: str) -> Observable[Any]:
        """Each subscriber gets a copy of the value, since a log may still be holding the signal back."""
        return self._stream.filter(lambda signal: signal.name == name).map(lambda x: json_value("value", x.value))

    def take(self, replayed: list[Signal] | None) -> list[Signal]:
        """Choose those of the next update. In a replay they are the log's, and live ones go on waiting."""
        live = [self._waiting.popleft() for _ in range(len(self._waiting))] if replayed is None else []
        self.due = replayed or [signal for signal, _ in live]
        self.from_outside = [signal for signal, is_from_outside in live if is_from_outside]
        return self.due

    def _tick(self, step: Step) -> None:
        for signal in self.due:
            self._causes.switch(Cause.INPUT)
            with Cascade(step.errors):
                self._stream.emit(signal)
