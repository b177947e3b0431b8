"""Observables whose subscribers run in order and cannot harm each other."""

from collections.abc import Callable
from typing import TypeVar

from reactivex import Observable, abc
from reactivex.disposable import Disposable

from .cascade import deliver, within_cascade

T = TypeVar("T")


class Stream(Observable[T]):
    """An output for a tool of your own: an observable that emits nothing on subscribing.

    Unlike a Subject, it outlives a subscriber's error, and the other subscribers still hear.
    """

    def __init__(self, on_subscribe: Callable[[], None] | None = None) -> None:
        super().__init__()
        self._observers: tuple[abc.ObserverBase[T], ...] = ()
        self._on_subscribe = on_subscribe

    @property
    def observers(self) -> tuple[abc.ObserverBase[T], ...]:
        """The subscribers just now, as a snapshot that `emit` can be given later."""
        return self._observers

    def _subscribe_core(
        self, observer: abc.ObserverBase[T], scheduler: abc.SchedulerBase | None = None
    ) -> abc.DisposableBase:
        def dispose() -> None:
            self._observers = tuple(other for other in self._observers if other is not observer)

        self._observers += (observer,)
        if self._on_subscribe:
            self._on_subscribe()
        return Disposable(dispose)

    def emit(self, value: T, observers: tuple[abc.ObserverBase[T], ...] | None = None) -> None:
        """Send a value to the subscribers, or to those of an earlier moment."""
        receivers = self._observers if observers is None else observers

        def send() -> None:
            for observer in receivers:
                deliver(observer.on_next, value)

        if receivers:
            within_cascade(send)
