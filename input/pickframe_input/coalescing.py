"""The entries of the queue, and how one pointer's moves merge into a single entry."""

import math
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass

from .presses import Press
from .values import Button, Input, PointerInput

MAX_COALESCED = 256
"""Moves kept for one entry: a quarter of a second from a 1,000 Hz mouse."""


@dataclass(frozen=True, slots=True)
class QueuedInput:
    """One entry of the queue: a single input, or a run of one pointer's moves."""

    input: Input
    """The input; of a run, the latest move."""
    coalesced: tuple[PointerInput, ...] = ()
    """The last 256 moves of a run, oldest first and ending in `input`. Empty for anything else."""
    strays: tuple[PointerInput, ...] = ()
    """Of the older moves, which are dropped, the one farthest from each held button's press, oldest first.

    They show that a press left its slop, even if it has come back since.
    """

    @property
    def samples(self) -> tuple[Input, ...]:
        """The inputs to log for this entry. Pushing them in order makes the same entry again."""
        return self.strays + self.coalesced or (self.input,)


class MoveRun:
    """Consecutive moves of one pointer, in bounded memory."""

    __slots__ = ("_dropped", "_farthest", "_moves")

    def __init__(self) -> None:
        self._moves: deque[PointerInput] = deque()
        self._dropped = 0
        self._farthest: dict[Button, tuple[float, int, PointerInput]] = {}  # distance, order, move

    def add(self, move: PointerInput, presses: Mapping[Button, Press], may_grow: bool) -> int:
        """Append a move, given its pointer's held presses. Returns how many more samples are kept."""
        self._moves.append(move)
        if may_grow and len(self._moves) <= MAX_COALESCED:
            return 1
        oldest = self._moves.popleft()
        self._dropped += 1
        before = len(self._farthest)
        for button, (down, _, _) in presses.items():
            distance = math.hypot(oldest.x - down.x, oldest.y - down.y)
            if button not in self._farthest or distance > self._farthest[button][0]:
                self._farthest[button] = distance, self._dropped, oldest
        return len(self._farthest) - before

    def to_entry(self) -> QueuedInput:
        """The run as an entry."""
        strays = {order: move for _, order, move in self._farthest.values()}
        return QueuedInput(self._moves[-1], tuple(self._moves), tuple(strays[order] for order in sorted(strays)))
