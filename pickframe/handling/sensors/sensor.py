"""What all six sensors have."""

from typing import Any

from reactivex import Observable

from pickframe.events.behavior import Behavior
from pickframe.events.streams import Stream
from pickframe_renderer.fields import Field, instance_of


class Switch(Stream[bool]):
    """An output that emits only when it changes. It starts as False."""

    _state = False

    def _set(self, state: bool) -> None:
        if state != self._state:
            self._state = state
            self._emit(state)


class Sensor(Behavior):
    """Outputs are observables that emit nothing on subscribing. `description` is for tooltips."""

    description = Field("", instance_of(str))

    def __init__(self, **fields: Any) -> None:
        self._is_active = Switch()
        super().__init__(**fields)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}{f' {self.description!r}' if self.description else ''}>"

    @property
    def is_active(self) -> Observable[bool]:
        return self._is_active
