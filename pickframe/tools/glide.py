"""How fast a finger was going, and motion on an app's clock that goes on without it."""

import math
from collections import deque
from collections.abc import Callable

from pickframe.animating.handle import Playing
from pickframe.app import App

_SPAN = 0.1 + 1e-9  # seconds of moves that give a release its speed; resting this long first gives it none
_FRICTION = 2.5  # a thrown list slows by a factor of e this many times a second
LEAST_SPEED = 20.0
"""Logical pixels a second, below which a list is at rest."""


class Speedometer:
    """Adds up one pointer's steps along a line."""

    def __init__(self, time: float) -> None:
        self._steps = deque([(time, 0.0)], 128)

    def add(self, time: float, step: float) -> None:
        if step:
            self._steps.append((time, step))

    def speed(self, now: float) -> float:
        """Over the last moves, in the steps' units a second, with their sign."""
        end, way = self._steps[-1][0], 0.0
        if now - end > _SPAN:
            return 0.0
        since, speed = end, 0.0
        for time, step in reversed(self._steps):
            if time < since:
                if end - time > _SPAN and since < end:
                    break
                since, speed = time, way / max(end - time, 1e-3)
            way += step
        return speed


class _Progress:
    """What a tween drives. It tries the goal out as it starts, so `on_change` is given only after that."""

    def __init__(self) -> None:
        self.on_change: Callable[[float], None] | None = None
        self._share = 0.0

    @property
    def share(self) -> float:
        return self._share

    @share.setter
    def share(self, share: float) -> None:
        self._share = share
        if self.on_change:
            self.on_change(share)


def glide(app: App, seconds: float, easing: str | Callable[[float], float], step: Callable[[float], None]) -> Playing:
    """Call `step` on each frame with the share of the way that is done, ending with 1."""
    handle = app.tween(progress := _Progress(), seconds, easing, share=1.0)
    progress.on_change = step
    return handle


def coast(app: App, speed: float, step: Callable[[float], None]) -> Playing:
    """Slow exponentially from `speed`, in pixels a second. `step` gets each frame's way, as seconds at that speed."""
    decay, done = math.log(speed / LEAST_SPEED), 0.0
    whole = -math.expm1(-decay)

    def advance(share: float) -> None:
        nonlocal done
        before, done = done, share
        if share > before:
            step((share - before) * whole / _FRICTION)

    return glide(app, decay / _FRICTION, lambda time: -math.expm1(-decay * time) / whole, advance)
