"""Observables whose subscribers run in order and cannot harm each other."""

from collections.abc import Callable
from typing import TypeVar

from reactivex import Observable, abc
from reactivex.disposable import Disposable

from pickframe.scene.app_observable import AppObservable, Subscribers
from pickframe.scene.app_scheduler import AppScheduler
from pickframe.scene.behavior import Behavior
from pickframe.scene.core.tree_node import TreeNode
from pickframe.scene.viewports import Views

from .cascade import deliver, within_cascade

T = TypeVar("T")


class Stream(AppObservable[T]):
    """An output for a tool of your own: an observable that emits nothing on subscribing.

    Unlike a Subject, it outlives a subscriber's error, and the other subscribers still hear. Its timed operators run
    on the clock of the app that shows `owner`, a node or what is attached to one; with none, of the app that emits.
    """

    def __init__(self, on_subscribe: Callable[[], None] | None = None, *, owner: object = None) -> None:
        if not isinstance(owner, TreeNode | Behavior | Views | None):
            raise TypeError(f"owner must be a node or what is attached to one, not {type(owner).__name__}")
        observers = self._observers = Subscribers[abc.ObserverBase[T]]()

        def subscribe(observer: abc.ObserverBase[T], _: abc.SchedulerBase | None = None) -> abc.DisposableBase:
            observers.add(observer)
            if on_subscribe:
                on_subscribe()
            return Disposable(lambda: observers.remove(observer))

        self._stream_scheduler = AppScheduler(owner)
        super().__init__(Observable(subscribe), self._stream_scheduler)

    @property
    def observers(self) -> tuple[abc.ObserverBase[T], ...]:
        """The subscribers just now, as a snapshot that `emit` can be given later."""
        return tuple(self._observers)

    def emit(self, value: T, observers: tuple[abc.ObserverBase[T], ...] | None = None) -> None:
        """Send a value to the subscribers, or to those of an earlier moment."""
        receivers = self.observers if observers is None else observers

        def send() -> None:
            for observer in receivers:
                deliver(observer.on_next, value)

        if receivers:
            self._stream_scheduler.follow_caller()
            within_cascade(send)
