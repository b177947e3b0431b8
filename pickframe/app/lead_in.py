"""The updates that an app ran before a recording began: keeping them, and running them again."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from pickframe.constants import TIME_TOLERANCE
from pickframe_input import Handover, LeadIn, Record
from pickframe_input.log.records import MAX_DT, MAX_LEAD_IN

_EXACT_UPDATES = 4096  # about a minute's worth, each kept with its own `dt`
_EVEN_UPDATES = 1024  # equal steps that replace the later updates which nobody heard, so that hours replay quickly
_HEARD_UPDATES = MAX_LEAD_IN - 10_000  # which leaves a log room for the even ones
_KEPT_HANDOVERS = 1024

_Step = tuple[float, list[Handover] | None]
"""An update's `dt` and its handovers, which are None if there were too many by then for the log to list."""


@dataclass(slots=True)
class _Run:
    """Updates in a row, and what other threads handed to the last. `dt` is None if they were not all kept."""

    dt: float | None
    is_heard: bool
    count: int = 0
    seconds: float = 0.0
    handovers: list[Handover] = field(default_factory=list)


class History:
    """How an app's clock came to where it is, in bounded memory."""

    def __init__(self) -> None:
        self._runs: list[_Run] = []
        self._updates = self._handovers = 0

    def add_update(self, dt: float, is_heard: bool) -> None:
        """One that `is_heard`, by a subscriber of `frames`, may be counted, so it is never merged with another."""
        self._updates += 1
        runs, is_early = self._runs, self._updates <= _EXACT_UPDATES
        is_heard |= len(runs) > 2 * _EXACT_UPDATES  # or subscribers that come and go would add runs without end
        is_heard &= not is_early and self._updates <= _HEARD_UPDATES
        kept = dt if is_early or (is_heard and len(runs) < _EXACT_UPDATES) else None
        if not runs or runs[-1].dt != kept or runs[-1].is_heard != is_heard or runs[-1].handovers:
            runs.append(_Run(kept, is_heard))
        runs[-1].count += 1
        runs[-1].seconds += dt

    def add_handover(self, handover: Handover) -> None:
        if self._handovers < _KEPT_HANDOVERS:
            self._handovers += 1
            self._runs[-1].handovers.append(handover)

    def lead_in(self) -> Iterator[Record]:
        """The lines that bring a new app to this one's time."""
        later = sum(run.seconds for run in self._runs if run.dt is None and not run.is_heard)
        for run in self._runs:
            if run.dt is not None:
                yield LeadIn(run.dt, run.count)
            elif run.is_heard:
                yield LeadIn(min(run.seconds / run.count, MAX_DT), run.count)
            else:
                count = min(math.ceil(_EVEN_UPDATES * run.seconds / later) if run.seconds else 1, run.count)
                yield LeadIn(min(run.seconds / count, MAX_DT), count)
            yield from run.handovers


def catch_up(log: Iterable[Record], start: float, now: float, is_fresh: bool) -> Iterator[_Step]:
    """The updates that take an app from `now` to a log's `start`. An app that has run skips those before `now`."""
    logged, handed_over = 0.0, 0
    late: list[Handover] = []  # a log that begins during a press starts at its down, which may be before these
    for dt, handovers in _updates(log):
        before, logged = logged, logged + dt
        is_listed, handed_over = handed_over < _KEPT_HANDOVERS, handed_over + len(handovers)
        if not is_fresh and (logged <= now + TIME_TOLERANCE or now >= start - TIME_TOLERANCE):
            continue
        if logged != start and logged > start * (1 - 1e-9):  # a sum that rounding has left short costs no update more
            late += handovers
        else:
            yield dt if before == now else logged - now, handovers if is_listed else None
            now = logged
    while late or now < start - (0 if is_fresh else TIME_TOLERANCE):
        dt = min(max(start - now, 0.0), MAX_DT)
        yield dt, late
        now, late = now + dt, []


def _updates(log: Iterable[Record]) -> Iterator[tuple[float, list[Handover]]]:
    runs: list[tuple[LeadIn, list[Handover]]] = []
    for record in log:
        if isinstance(record, LeadIn):
            runs.append((record, []))
        elif isinstance(record, Handover):
            runs[-1][1].append(record)
        else:
            break
    for run, handovers in runs:
        yield from ((run.dt, []) for _ in range(run.count - 1))
        yield run.dt, handovers
