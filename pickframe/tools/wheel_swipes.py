"""Telling a wheel's notches and a trackpad's swipes apart, by the sizes and times of their events."""

import math

_NOTCH = 100.0
_PAUSE, _STALL = 0.15, 0.5  # seconds of silence that end a swipe; the longer if it goes on dying away, as after a stall


class WheelSwipes:
    """Says which wheel events turn a page: each notch, and one in each swipe with its tail of momentum."""

    def __init__(self) -> None:
        self._time, self._size = -math.inf, 0.0  # of the last event
        self._total = 0.0  # the way towards the next page
        self._turned = 0.0  # which way the swipe under way has turned a page, or 0
        self._peak, self._trough = 0.0, math.inf
        self._has_only_notches = True

    def is_tail(self, amount: float, time: float) -> bool:
        """Whether an event comes hard on those that have turned a page that way."""
        return self._turned * amount > 0 and 0 <= time - self._time <= _PAUSE

    def turns_page(self, amount: float, time: float) -> bool:
        """Take in the next event."""
        size, last, silence = abs(amount), self._size, abs(time - self._time)
        has_paused = silence > (_PAUSE if size >= last or size % _NOTCH == 0 else _STALL)
        has_revived = min(size, last) > 3 * self._trough + 5  # twice in a row, since a slow frame may merge events
        if has_paused or has_revived:
            self._turned, self._peak, self._trough = 0.0, 0.0, math.inf
        is_notch = size >= _NOTCH and (has_paused or size == last or size % _NOTCH == 0)
        self._has_only_notches = is_notch and (has_paused or self._has_only_notches)
        self._time, self._size, self._peak = time, size, max(self._peak, size)
        if self._turned * amount > 0 and not self._has_only_notches:
            if (level := max(size, last)) < self._peak / 4:  # of two events, since one dips as the fingers lift
                self._trough = min(self._trough, level)
            return False
        self._total = amount + (self._total if self._total * amount > 0 else 0)
        if abs(self._total) < _NOTCH:
            return False
        self._total, self._turned = 0.0, amount
        return True
