"""Telling a palm from a finger, by its size and by the pens of its screen."""

import math
from collections.abc import Callable, Iterable
from typing import NamedTuple

from .values import Phase, PointerId, PointerInput

PALM_SIZE = 150.0
"""A touch is a palm if it is more than this many logical pixels across: about 4 cm, or two thumbs."""

PEN_REACH = 350.0
"""How far from its tip the hand that holds a pen may rest, in logical pixels."""

PEN_TIME = 0.5
"""Seconds after a pen's last move in which its hand may still land, as it does between two strokes."""

PEN_JITTER = 2.0
"""A pen has not moved until it is this many logical pixels away. One that lies on the screen reports less."""

CLEAR_TILT = math.radians(15)
"""A pen that leans less than this does not show which side its hand is on."""

_MOST_PENS = 16  # that are remembered for one screen


class _Pen(NamedTuple):
    """A pen's latest movement, the app's time and idle time when that came, and the direction in which its hand is."""

    last: PointerInput
    heard: float
    idle: float
    lean: tuple[float, float] | None


class Palms:
    """The pens of one screen, and which touches are near them. It is given input before any moves are merged.

    `window_size` gives the app's size, and `is_down` says whether one of this screen's pointers is pressed.
    `idle_time` counts the real seconds between the app's frames, in which its clock may stand still.
    """

    def __init__(
        self,
        window_size: Callable[[], tuple[float, float]],
        is_down: Callable[[PointerId], bool],
        idle_time: Callable[[], float],
    ) -> None:
        self.screen_size: tuple[float, float] | None = None
        """The screen's own size, if the app's picture is scaled to fit it."""
        self._window_size, self._is_down, self._idle_time = window_size, is_down, idle_time
        self._pens: dict[PointerId, _Pen] = {}  # the one that moved last comes last

    def is_palm(self, touch: PointerInput, now: float) -> bool:
        """Whether a touch is too large for a finger, or is landing near a pen."""
        if touch.size and max(touch.size) > PALM_SIZE * self._scale():
            return True
        pens = self._pens.values() if touch.phase is Phase.DOWN else ()
        return any(self._is_in_hand(pen, touch.time, now) and self._is_near(pen, touch) for pen in pens)

    def follow_pen(self, item: PointerInput, touches: Iterable[PointerInput], now: float) -> list[PointerInput]:
        """Note a pen's input, and give the touches that it has only now come near."""
        if item.phase not in (Phase.DOWN, Phase.MOVE, Phase.UP):
            return []
        before = self._pens.get(item.id)
        in_hand = before if before and self._is_in_hand(before, item.time, now) else None
        # The hand stays on its side when the pen passes through upright, or reports no tilt as it lifts.
        lean = _lean(item) or (in_hand.lean if in_hand else None)
        if before and item.phase is Phase.MOVE and _distance(item, before.last) < PEN_JITTER * self._scale():
            self._pens[item.id] = before._replace(lean=lean)
            return []
        self._pens.pop(item.id, None)
        pen = self._pens[item.id] = _Pen(item, now, self._idle_time(), lean)
        if len(self._pens) > _MOST_PENS:
            del self._pens[next(iter(self._pens))]
        near = [touch for touch in touches if self._is_near(pen, touch)]
        return [touch for touch in near if not (in_hand and self._is_near(in_hand, touch))]

    def _is_in_hand(self, pen: _Pen, stamp: float | None, now: float) -> bool:
        """Whether it is down or has just moved. Stamps count first, since input may wait out a slow frame."""
        since_heard = max(now - pen.heard, self._idle_time() - pen.idle)
        age = since_heard if stamp is None or pen.last.time is None else abs(stamp - pen.last.time)
        return age <= PEN_TIME or self._is_down(pen.last.id)

    def _is_near(self, pen: _Pen, touch: PointerInput) -> bool:
        if pen.lean and (touch.x - pen.last.x) * pen.lean[0] + (touch.y - pen.last.y) * pen.lean[1] < 0:
            return False
        reach = min(PEN_REACH, min(self.screen_size or self._window_size()) / 2)
        return _distance(pen.last, touch) <= reach * self._scale()

    def _scale(self) -> float:
        """The app's logical pixels to one of the screen's."""
        if self.screen_size is None:
            return 1.0
        return max(side / own for side, own in zip(self._window_size(), self.screen_size, strict=True))


def _lean(pen: PointerInput) -> tuple[float, float] | None:
    """The direction on the screen in which a pen leans, if that is clear."""
    x, y = pen.tilt or (0.0, 0.0)
    return (math.tan(x), math.tan(y)) if math.hypot(x, y) >= CLEAR_TILT else None


def _distance(one: PointerInput, other: PointerInput) -> float:
    return math.hypot(one.x - other.x, one.y - other.y)
