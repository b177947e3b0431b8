"""What all of pickframe's streams share: their subscribers, and a default scheduler for all that is chained on."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from reactivex import ConnectableObservable, Observable, abc

T = TypeVar("T")


class Subscribers(Generic[T]):
    """Subscriptions, in order. Adding or removing one costs the same however many there are."""

    def __init__(self) -> None:
        self._all: dict[T, None] = {}

    def __len__(self) -> int:
        return len(self._all)

    def __iter__(self) -> Iterator[T]:
        """Those that there are now, since one may subscribe or dispose of another."""
        return iter(tuple(self._all))

    def add(self, subscriber: T) -> None:
        self._all[subscriber] = None

    def remove(self, subscriber: T) -> None:
        del self._all[subscriber]


class AppObservable(Observable[T]):
    """Stands for `source`. A scheduler that the user gives wins over `scheduler`."""

    def __init__(self, source: Observable[T], scheduler: abc.SchedulerBase) -> None:
        Observable.__init__(self)
        self._wrapped, self._default_scheduler = source, scheduler

    def subscribe(
        self,
        on_next: abc.ObserverBase[T] | abc.OnNext[T] | None = None,
        on_error: abc.OnError | None = None,
        on_completed: abc.OnCompleted | None = None,
        *,
        scheduler: abc.SchedulerBase | None = None,
    ) -> abc.DisposableBase:
        return self._wrapped.subscribe(on_next, on_error, on_completed, scheduler=scheduler or self._default_scheduler)

    if not TYPE_CHECKING:  # a type checker goes on seeing Rx's overloads

        def pipe(self, *steps):
            result = self
            for step in steps:
                result = self._adopt(step(result))
            return result

    # Rx's methods all call `pipe`, except for these.

    def ref_count(self) -> Any:
        return self._adopt(super().ref_count())

    def exclusive(self) -> Any:
        return self._adopt(super().exclusive())

    def __add__(self, other: Observable[T]) -> Any:
        return self._adopt(super().__add__(other))

    def __iadd__(self, other: Observable[T]) -> Any:
        return self + other

    def _adopt(self, result: Any) -> Any:
        """An operator's result, with this default. One of any other class is left as it is, to keep its methods."""
        if type(result) is ConnectableObservable:
            return _Connectable(result, self._default_scheduler)
        return AppObservable(result, self._default_scheduler) if type(result) is Observable else result


class _Connectable(AppObservable[T], ConnectableObservable[T]):
    """What `publish` and its kin give."""

    def __init__(self, source: ConnectableObservable[T], scheduler: abc.SchedulerBase) -> None:
        super().__init__(source, scheduler)
        self._connectable, self.source, self.subject = source, source.source, source.subject

    def connect(self, scheduler: abc.SchedulerBase | None = None) -> abc.DisposableBase | None:
        return self._connectable.connect(scheduler or self._default_scheduler)

    def auto_connect(self, subscriber_count: int = 1) -> Any:
        return self._adopt(super().auto_connect(subscriber_count))
