"""Replays the presses that a remote screen made on an earlier frame."""

from collections import Counter, deque
from collections.abc import Iterable

from pickframe.constants import TIME_TOLERANCE
from pickframe.picking.shown import ShownFrame

from .engine import Engine


class FrameTrack:
    """Keeps the ids of each frame that a log's inputs name, from when the clock reaches it until they are picked."""

    def __init__(self, engine: Engine, start: float, times: Iterable[float]) -> None:
        """`times` has each input's `shown`, which counts from `start`."""
        self._engine, self._start = engine, start
        self._inputs_left = Counter(times)
        self._coming = deque(sorted(self._inputs_left))
        self._frames: dict[float, ShownFrame] = {}

    def keep_due(self) -> None:
        engine = self._engine
        while (
            self._coming and not engine.closed and self._start + self._coming[0] <= engine.clock.time + TIME_TOLERANCE
        ):
            with engine.keeping_ids(is_new_picture=True) as frame:
                self._frames[self._coming.popleft()] = frame

    def take(self, shown: float) -> float | None:
        """The `shown` to give an input that the log gives this one. It is None for a time that has yet to come."""
        self._inputs_left[shown] -= 1
        return self._frames[shown].time if shown in self._frames else None

    def drop_used(self) -> None:
        self._frames = {shown: frame for shown, frame in self._frames.items() if self._inputs_left[shown]}
