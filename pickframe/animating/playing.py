"""The handle of something that runs on an app's clock."""

from collections.abc import Callable
from typing import Any

import reactivex
from reactivex import Observable

from pickframe.events.streams import Stream
from pickframe_common.attributes import Strict


class Playing(Strict):
    """What `app.play` and `app.tween` return. The motion goes on whether or not this is kept."""

    def __init__(self, stop: Callable[[], None]) -> None:
        self._stop: Callable[[], None] | None = stop
        self._reached_end = False
        self._ending = Stream[bool]()

    @property
    def running(self) -> bool:
        """False once it has finished, been stopped or been replaced."""
        return self._stop is not None

    @property
    def finished(self) -> Observable["Playing"]:
        """Emits this handle if it reaches its end, and completes when it ends for any reason, even if that is past."""

        def ending(_: Any) -> Observable[bool]:
            return self._ending if self.running else reactivex.just(self._reached_end)

        return self._ending.pipe(lambda _: reactivex.defer(ending)).take(1).filter(bool).map(lambda _: self)

    def stop(self) -> None:
        """End it now, and leave things where they are."""
        if self._stop:
            self._stop()

    def _end(self, reached_end: bool) -> None:
        if self.running:
            self._stop, self._reached_end = None, reached_end
            self._ending.emit(reached_end)


def end(handle: Playing, reached_end: bool = False) -> None:
    """Tell the handle's subscribers, who may start other motions."""
    handle._end(reached_end)  # noqa: SLF001
