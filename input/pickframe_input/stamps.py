"""Putting the times that a platform gives its input onto the app's clock."""

import time
from dataclasses import replace
from typing import TypeVar

from .coalescing import QueuedInput
from .values import KeyInput, PointerInput, WheelInput

_Input = TypeVar("_Input", bound=PointerInput | WheelInput | KeyInput)

_WRAP = 1 << 32  # X11, Wayland and Windows count milliseconds in 32 bits
_DRIFT = 5e-4  # how much slower than ours a platform's clock may run: the most that NTP slews one
_LONGEST_DELAY = 60.0  # seconds; input that seems older than this comes from a clock that has jumped
_LONGEST_GAP = 3600.0  # seconds between two inputs of one burst, likewise
_LONGEST_TRANSIT = 1.0  # seconds from a device to the toolkit


class SourceClock:
    """The clock of a source that stamps its input with `time.perf_counter()` values.

    The queue converts the stamps as it is emptied, by how old each input is then. So the inputs of one frame keep
    their true distances however late they are taken, and whether or not the app's clock runs in real time.
    """

    def __init__(self, app_time: float) -> None:
        self._offset = 0.0  # added to a stamp, it gives the `perf_counter` value
        self._latest = app_time  # of the stamps converted so far

    def convert(self, entries: list[QueuedInput], now: float, until: float) -> list[QueuedInput]:
        """The entries with stamps on the app's clock, which shows `now`. None is later than `until`."""
        shift = now - time.perf_counter() + self._offset
        stamps = [item.time for entry in entries for item in entry.samples if item.time is not None]
        if not stamps:
            return entries
        # A clock that is stepped by hand may lag real time. The stamps then go as late as they must to stay in order.
        shift += max(min(self._latest - (min(stamps) + shift), until - (max(stamps) + shift)), 0.0)
        self._latest = min(max(stamps) + shift, until)

        def moved(item: _Input) -> _Input:
            return item if item.time is None else replace(item, time=min(item.time + shift, until))

        def converted(entry: QueuedInput) -> QueuedInput:
            moves = tuple(map(moved, entry.coalesced))
            return QueuedInput(moves[-1] if moves else moved(entry.input), moves, tuple(map(moved, entry.strays)))

        return list(map(converted, entries))


class MillisecondClock(SourceClock):
    """The clock of a toolkit that stamps input in milliseconds from an unknown start. Use it on the app's thread.

    Input is always heard after it happens, so the shortest delay seen so far gives the offset between the two clocks.
    """

    def __init__(self, app_time: float) -> None:
        super().__init__(app_time)
        self._previous: int | None = None
        self._seconds = 0.0  # the previous stamp, on a scale that neither wraps nor jumps
        self._heard = self._heard_before_frame = float("-inf")  # when the latest input came, and the latest taken

    def stamp(self, milliseconds: int) -> float | None:
        """The stamp for an input that has just been heard, or None for the 0 of an event that a program made."""
        if not milliseconds:
            return None
        now = time.perf_counter()
        silence, self._heard = now - self._heard, now
        previous, self._previous = self._previous, milliseconds
        if previous is not None:
            gap = ((milliseconds - previous + _WRAP // 2) % _WRAP - _WRAP // 2) / 1000
            happened = self._seconds + gap + self._offset
            # New input cannot be much older than the last frame's, unless that frame ran amid a stall's backlog.
            is_fresh = happened >= self._heard_before_frame - _LONGEST_TRANSIT
            follows_on = abs(min(gap, silence)) < _LONGEST_TRANSIT
            if (is_fresh or follows_on) and now - _LONGEST_DELAY <= happened <= now + _LONGEST_GAP:
                self._seconds += gap
                self._offset = min(self._offset + _DRIFT * max(gap, 0.0), now - self._seconds)
                return self._seconds
        self._seconds = now - self._offset
        return self._seconds

    def convert(self, entries: list[QueuedInput], now: float, until: float) -> list[QueuedInput]:
        self._heard_before_frame = self._heard
        return super().convert(entries, now, until)
