"""Motion that goes on after a release, and dies away."""

import math
from collections.abc import Callable

from reactivex import Observable
from reactivex.disposable import CompositeDisposable, Disposable


class Fling:
    """What `contact.fling` returns. It slows exponentially on the app's clock, so its way depends on no frame rate."""

    def __init__(
        self, frames: Observable[float], step: Callable[[float], bool | None], friction: float, last_share: float
    ) -> None:
        """It ends when it has slowed to `last_share` of its first speed."""
        self._friction, self._share, self._last_share = friction, 1.0, last_share
        # Only the subscription holds `step`, so a fling that has ended keeps no view or app alive.
        self._subscriptions = CompositeDisposable(frames.subscribe(lambda dt: self._advance(step, dt)))
        if last_share >= 1:
            self.stop()

    @property
    def running(self) -> bool:
        """False once it has come to rest or been stopped. The window can then sleep."""
        return not self._subscriptions.is_disposed

    def stop(self) -> None:
        """End it now, and leave things where they are."""
        self._subscriptions.dispose()

    def stop_at(self, signal: Observable[object]) -> None:
        """Stop when an observable next emits."""
        self._subscriptions.add(signal.subscribe(lambda _: self.stop()))

    def when_over(self, action: Callable[[], None]) -> None:
        """Call `action` when it comes to rest or is stopped, or now if it has."""
        self._subscriptions.add(Disposable(action))

    def _advance(self, step: Callable[[float], bool | None], dt: float) -> None:
        before, self._share = self._share, max(self._share * math.exp(-self._friction * dt), self._last_share)
        goes_on = False
        try:
            answer = step((before - self._share) / self._friction)
            goes_on = (answer is None or answer) and self._share > self._last_share
        finally:
            if not goes_on:
                self.stop()
