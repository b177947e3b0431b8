"""Any number of fingers that drag one node, as one translation, scale and rotation.

Screen positions are complex numbers here, x + yi, so that a turn with a scale is one product.
"""

import cmath
import itertools
import math
from collections import deque
from collections.abc import Iterable

from reactivex import Observable

from pickframe.constants import LEAST_SPREAD, TIME_TOLERANCE, VELOCITY_TIME
from pickframe.scene.viewports import Viewport
from pickframe_common.types import Vec2

from .recognizer import Contact, contest_of


class Finger:
    """One pointer's part in a drag, from its press. A mouse or a pen counts as a finger."""

    def __init__(self, contact: Contact) -> None:
        self.contact = contact
        self.hit = contact.hit
        self.position = contact.position
        """As of the gesture's last step. Until it has joined a gesture, this is where its movement counts from."""
        self.passed: list[complex] = []
        """The places that it has been through since then, ending where it is now."""
        self._trail = deque([(contact.time, complex(*contact.position))], 64)
        self._noted = contact.moves

    def note_moves(self) -> None:
        """Take in the contact's latest moves, once."""
        contact, trail = self.contact, self._trail
        if contact.moves is not self._noted:
            self._noted = contact.moves
            self.passed = self.passed[-256:] + [complex(*position) for position in contact.moves]
            if (place := complex(*contact.position)) != trail[-1][1]:
                if trail[-1][0] == contact.time:
                    trail.pop()
                trail.append((contact.time, place))

    def catch_up(self) -> None:
        self.position, self.passed = self.contact.position, []

    def velocity(self, now: float) -> complex:
        end, reached = self._trail[-1]
        earlier = [sample for sample in self._trail if sample[0] < end]
        if not earlier or now - end > VELOCITY_TIME + TIME_TOLERANCE:
            return 0j
        start, left = next((s for s in earlier if end - s[0] <= VELOCITY_TIME + TIME_TOLERANCE), earlier[-1])
        return (reached - left) / max(end - start, 1e-3)


class DragState:
    """What a manipulator or a camera control does with one gesture. This base does nothing."""

    def reanchor(self) -> None:
        """Take new anchor points where the fingers are, so that nothing jumps. A finger may have joined or left."""

    def follow(self) -> None:
        """The fingers have moved."""

    def fling(self, velocity: Vec2, frames: Observable[float]) -> None:
        """The drag has ended while moving, at this many logical pixels a second."""


class Gesture:
    """Amounts grow step by step from the fingers that are down, so one joining or leaving changes none."""

    def __init__(self, fingers: list[Finger]) -> None:
        first = fingers[0].contact
        self.fingers = fingers
        self.node, self.device, self.button = first.node, first.device, first.button
        self.view: Viewport = contest_of(first).view
        self.modifiers = self.latest().modifiers
        self.translation, self.scale, self.rotation = 0j, 1.0, 0.0
        self.state = DragState()
        self._start = complex(*self.pivot)
        self._lifted: deque[tuple[float, complex]] = deque(maxlen=16)  # when each left, and at what velocity

    @property
    def pivot(self) -> Vec2:
        """Midway between the fingers that are down."""
        middle = sum(self._places()) / len(self.fingers)
        return middle.real, middle.imag

    @property
    def center(self) -> Vec2:
        """The first `pivot`, moved by `translation`."""
        center = self._start + self.translation
        return center.real, center.imag

    def spread(self) -> float:
        return spread_of(self._places())

    def latest(self) -> Contact:
        return max((finger.contact for finger in self.fingers), key=lambda contact: contact.time)

    def join(self, fingers: Iterable[Finger]) -> None:
        for finger in fingers:
            finger.catch_up()
            self.fingers.append(finger)
        self.state.reanchor()

    def leave(self, finger: Finger) -> None:
        self.fingers.remove(finger)
        self._lifted.append((finger.contact.time, finger.velocity(finger.contact.time)))

    def step(self) -> bool:
        """Catch up with the pointers, and say whether any had moved."""
        if (modifiers := self.latest().modifiers) != self.modifiers:
            self.modifiers = modifiers
            self.state.reanchor()
        before, turn = self._places(), self._turn()
        for finger in self.fingers:
            finger.catch_up()
        after = self._places()
        if after == before and abs(turn) < math.pi:
            return False
        self.translation += (sum(after) - sum(before)) / len(after)
        if len(after) > 1:
            self.scale *= max(spread_of(after), LEAST_SPREAD) / max(spread_of(before), LEAST_SPREAD)
            self.rotation += turn
        return True

    def velocity(self, now: float) -> Vec2:
        """What the fingers that lifted together have in common, so that letting go of a pinch flings nothing."""
        velocities = [finger.velocity(now) for finger in self.fingers]
        velocities += [velocity for time, velocity in self._lifted if now - time <= VELOCITY_TIME]
        mean = sum(velocities) / len(velocities)
        shared = mean * min(min(map(abs, velocities)) / abs(mean), 1) if mean else 0j
        return shared.real, shared.imag

    def _turn(self) -> float:
        """Since the last step, by way of the moves that were merged, which may add up to more than a half turn."""
        if len(self.fingers) < 2:
            return 0.0
        shapes = list(map(_centred, stages_of(self.fingers)))
        return sum(
            cmath.phase(sum(b.conjugate() * a for b, a in zip(before, after, strict=True)))
            for before, after in itertools.pairwise(shapes)
            if min(spread_of(before), spread_of(after)) >= LEAST_SPREAD
        )

    def _places(self) -> list[complex]:
        return [complex(*finger.position) for finger in self.fingers]


def spread_of(places: list[complex]) -> float:
    """How far places are from their centre, as a root mean square. For two, it is half their distance."""
    return math.hypot(*map(abs, _centred(places))) / math.sqrt(len(places))


def stages_of(fingers: list[Finger]) -> list[list[complex]]:
    """Where the fingers were at the last step, at some moments among the moves since then, and now."""
    ways = [[complex(*f.position), *f.passed[:-1], complex(*f.contact.position)] for f in fingers]
    count = min(max(map(len, ways)) - 1, 32)
    return [[_along(way, stage / count) for way in ways] for stage in range(count + 1)]


def _along(way: list[complex], share: float) -> complex:
    leg, part = divmod(share * (len(way) - 1), 1)
    return way[int(leg)] if part == 0 else way[int(leg)] * (1 - part) + way[int(leg) + 1] * part


def _centred(places: list[complex]) -> list[complex]:
    centre = sum(places) / len(places)
    return [place - centre for place in places]
