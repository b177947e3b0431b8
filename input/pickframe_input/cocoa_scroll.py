"""Telling a trackpad from a wheel in scroll offsets on macOS, where neither glfw nor SDL says which it is."""

import math

_POINTS_IN_OFFSET = 10  # for a trackpad
_POINTS_IN_NOTCH = 60  # as in Qt
_SWIPE_GAP = 0.25  # seconds; a swipe's events come closer together


class CocoaScroll:
    """Turns offsets into notches.

    A trackpad moves by whole points. A wheel moves by accelerated lines, such as 0.100006 for a slow notch, and each
    of its events counts as one notch. Whole lines could be either, so they are a trackpad's only during a swipe.

    SDL `rounds_wheel` to whole lines, so there any fraction is a trackpad's.
    """

    def __init__(self, rounds_wheel: bool = False) -> None:
        self._rounds_wheel = rounds_wheel
        self._swiped = -math.inf

    def notches(self, x: float, y: float, now: float) -> tuple[float, float]:
        """`now` is in seconds, on any steady clock."""
        points = x * _POINTS_IN_OFFSET, y * _POINTS_IN_OFFSET
        may_be_swipe = self._rounds_wheel or _are_whole(*points)
        if may_be_swipe and (not _are_whole(x, y) or now - self._swiped < _SWIPE_GAP):
            self._swiped = now
            return points[0] / _POINTS_IN_NOTCH, points[1] / _POINTS_IN_NOTCH
        return x and math.copysign(1, x), y and math.copysign(1, y)


def _are_whole(*values: float) -> bool:
    return all(abs(value - round(value)) < 1e-6 for value in values)
