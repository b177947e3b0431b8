"""What all six sensors have."""

from collections import deque
from collections.abc import Callable
from functools import cached_property, partial
from typing import Any, TypeVar

from reactivex import Observable

from pickframe.events.cascade import within_cascade
from pickframe.events.streams import Stream
from pickframe.scene.behavior import Behavior
from pickframe_common.fields import Field, instance_of

T = TypeVar("T")


class Outbox(deque[Callable[[], None]]):
    """The emissions that one sensor has yet to finish."""

    def __init__(self, sensor: Behavior) -> None:
        super().__init__()
        self.sensor = sensor


class Output(Stream[T]):
    """Everyone hears a sensor's values in the order they arose, even if a subscriber's reply causes more."""

    def __init__(self, outbox: Outbox) -> None:
        """All of one sensor's outputs share an `outbox`."""
        super().__init__(owner=outbox.sensor)
        self._outbox = outbox

    def send(self, value: T) -> None:
        self._outbox.append(partial(self.emit, value))
        if len(self._outbox) == 1:
            within_cascade(self._drain)

    def _drain(self) -> None:
        while self._outbox:
            self._outbox[0]()  # it stays in the queue meanwhile, so that what it causes waits
            self._outbox.popleft()


class Switch(Output[bool]):
    """An output that emits only when it changes. It starts as False."""

    _state = False

    def set(self, state: bool) -> None:
        if state != self._state:
            self._state = state
            self.send(state)


class Sensor(Behavior):
    """Outputs are observables that emit nothing on subscribing. `description` is for tooltips."""

    description = Field("", instance_of(str))

    def __init__(self, **fields: Any) -> None:
        self._is_active = Switch(self._outbox)
        super().__init__(**fields)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}{f' {self.description!r}' if self.description else ''}>"

    @property
    def is_active(self) -> Observable[bool]:
        return self._is_active

    @cached_property
    def _outbox(self) -> Outbox:
        return Outbox(self)

    def _changed(self, affects: int = 0) -> None:
        within_cascade(super()._changed)  # a subscriber's error must not leave it half stopped
