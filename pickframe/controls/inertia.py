"""Motion that goes on after a release, and dies away."""

import math
from collections.abc import Callable
from weakref import WeakSet

from reactivex import Observable
from reactivex.disposable import CompositeDisposable

from pickframe.constants import FRICTION, LEAST_SPEED


class Fling:
    """Slows exponentially on the app's clock. Where it is at a given time, and where it ends, depend on no frame rate.

    Each frame it calls `advance` with the way to go, as seconds at the release's velocity. That returns whether
    to go on. A fling that has ended has no subscription left, so the window can sleep.
    """

    def __init__(self, speed: float, advance: Callable[[float], bool], frames: Observable[float]) -> None:
        """`speed` is in logical pixels a second."""
        self._advance = advance
        self._share, self._last_share = 1.0, min(LEAST_SPEED / speed, 1.0)  # of the release's speed
        self._subscriptions = CompositeDisposable(frames.subscribe(self._step))

    def stop_at(self, signal: Observable[object]) -> None:
        self._subscriptions.add(signal.subscribe(lambda _: self.stop()))

    def stop(self) -> None:
        self._subscriptions.dispose()

    def _step(self, dt: float) -> None:
        before, self._share = self._share, max(self._share * math.exp(-FRICTION * dt), self._last_share)
        goes_on = False
        try:
            goes_on = self._advance((before - self._share) / FRICTION) and self._share > self._last_share
        finally:
            if not goes_on:
                self.stop()


class Flings:
    """The flings of one control. They are held weakly, so a scene does not keep alive an app that closed during one."""

    def __init__(self) -> None:
        self._flings = WeakSet[Fling]()

    def start(self, speed: float, advance: Callable[[float], bool], frames: Observable[float]) -> Fling:
        self._flings.add(fling := Fling(speed, advance, frames))
        return fling

    def stop(self) -> None:
        for fling in list(self._flings):
            fling.stop()
        self._flings.clear()
