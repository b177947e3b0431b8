"""Read an evemu recording as if it were a log, checking all of it before any of it is used."""

import os
import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path

from ..log.records import Pick, Record, Update
from ..log.text import LogError, numbered_lines
from . import single_pointer
from .lines import TAG, Axis, KernelEvent, parse
from .multi_touch import Contacts, X, Y

_IDLE_STEP = 16_667
"""Microseconds between the frames that keep timers and animations going while the device is silent."""

_IDLE_FRAMES = 300
"""The most of those in a row, so that a pause of hours replays quickly."""


def is_evemu(path: str | os.PathLike[str]) -> bool:
    """Whether the first line that is no comment is evemu's. Raises `LogError` if the file cannot be read."""
    lines = (line for _, line in numbered_lines(Path(path), Path(path)) if not line.lstrip().startswith("#"))
    return TAG.match(next(lines, "")) is not None


class EvemuRecording:
    """A checked recording, scaled to a window's `size`. It has the members of a `Log`, and reads as one does.

    Each report of the device is a frame. Contacts that are down at the end are cancelled in one more.
    """

    ends_mid_update = False

    def __init__(self, path: str | os.PathLike[str], size: tuple[float, float], pixel_ratio: float = 1.0) -> None:
        self.path, self.size, self.pixel_ratio = Path(path), size, pixel_ratio
        self._absolute = self.path.absolute()  # The working directory may change before a replay.
        self.frames, self.duration, self.truncated = 0, 0.0, False
        self._axes = self._find_axes()
        self._new_follower = self._choose_follower()
        self._count = 0
        for record in self._read():
            self._count += 1
            if isinstance(record, Update):
                self.frames += 1
                self.duration += record.dt
        if not self.frames:
            raise LogError(self.path, None, "it holds no whole report: there is no SYN_REPORT among its 'E:' lines")

    def __iter__(self) -> Iterator[Record]:
        return islice(self._read(), self._count)

    def _read(self) -> Iterator[Record]:
        follower = self._new_follower()
        previous, in_report = None, False
        for number, event in self._parsed(self._absolute, self.path):
            if isinstance(event, Axis):
                if self._axes.get(event.code) != event:
                    raise LogError(self.path, number, "a second header with other axes: a file holds one device")
                continue
            try:
                inputs = follower.feed(event)
                in_report = inputs is None
                if inputs is None:
                    continue
                # The kernel stamps events by the wall clock, which can be set back.
                gap = 0 if previous is None else max(event.microseconds - previous, 0)
                idle = min(max(gap // _IDLE_STEP - 1, 0), _IDLE_FRAMES)
                update = Update((gap - idle * _IDLE_STEP) / 1e6)
            except ValueError as error:
                raise LogError(self.path, number, str(error)) from None
            previous = event.microseconds
            yield from [Update(_IDLE_STEP / 1e6)] * idle
            yield from list[Record]([*inputs, Pick(), update])
        self.truncated |= in_report
        if cancels := follower.cancel():
            yield from list[Record]([*cancels, Pick(), Update(0)])

    def _parsed(self, file: Path, path: Path) -> Iterator[tuple[int, Axis | KernelEvent]]:
        for number, line in numbered_lines(file, path):
            try:
                if value := parse(line):
                    yield number, value
            except ValueError as error:
                if line.endswith("\n") or not line.startswith("E"):
                    raise LogError(path, number, str(error)) from None
                self.truncated = True

    def _find_axes(self) -> dict[int, Axis]:
        axes = self._header(self._absolute, self.path)
        if not axes and (description := _description(self._absolute)):
            axes = self._header(description, self.path.with_name(description.name))
        if not axes:
            cause = f"it has no axis ranges ('A:' lines): save what evemu-describe prints as {self.path.stem}.desc"
            raise LogError(self.path, None, f"{cause} beside it")
        return axes

    def _choose_follower(self) -> Callable[[], Contacts | single_pointer.SinglePointer]:
        """Multi-touch axes come first, since such a device also reports one finger on the single-touch ones."""
        axes = self._axes
        if X in axes and Y in axes:
            return partial(Contacts, axes, self.size)
        cause = "it has no axis ranges for multi-touch positions ('A: 35' and 'A: 36')"
        if not all(code in axes and axes[code].low < axes[code].high for code in (single_pointer.X, single_pointer.Y)):
            raise LogError(self.path, None, f"{cause}, nor rising ones for a pen or one finger ('A: 00' and 'A: 01')")
        events = (event for _, event in self._parsed(self._absolute, self.path) if isinstance(event, KernelEvent))
        if (tools := single_pointer.tools_at_start(events)) is None:
            raise LogError(self.path, None, f"{cause}, and its events are not those of a pen or a single-touch screen")
        return partial(single_pointer.SinglePointer, axes, self.size, tools)

    def _header(self, file: Path, path: Path) -> dict[int, Axis]:
        axes = {}
        for number, axis in self._parsed(file, path):
            if not isinstance(axis, Axis):
                break
            if axis.code in (X, Y) and axis.low >= axis.high:
                raise LogError(path, number, f"an axis range must rise, not go from {axis.low} to {axis.high}")
            axes[axis.code] = axis
        return axes


def _description(file: Path) -> Path | None:
    """For pad-tap.events: pad-tap.events.desc, pad-tap.desc or pad.desc, since one serves a device's recordings."""
    ends = [match.start() for match in re.finditer(r"[-_. ]|$", file.name)]
    return next(filter(os.path.isfile, (file.with_name(f"{file.name[:end]}.desc") for end in reversed(ends))), None)
