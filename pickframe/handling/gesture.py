"""Any number of fingers on one node, as one translation, scale and rotation.

Screen positions are complex numbers here, x + yi, so that a turn with a scale is one product.
"""

import cmath
import math
from collections import deque
from dataclasses import dataclass

from pickframe.constants import LEAST_SPREAD, TIME_TOLERANCE, VELOCITY_TIME
from pickframe.events.paths import Path, is_alive
from pickframe.events.pointer import Pointer, Press
from pickframe.picking.view import View
from pickframe.scene import Hit
from pickframe_input import Button, Modifier
from pickframe_renderer.checks import Vec2

from .mover import Mover


@dataclass(slots=True, eq=False)
class Finger:
    press: Press
    hit: Hit | None  # at the press
    position: Vec2  # as of the last step


class Gesture:
    """Amounts grow step by step from the fingers that are down, so one joining or leaving changes none."""

    def __init__(self, path: Path, first: Pointer, button: Button, mover: Mover | None) -> None:
        self.path = path
        self.view: View = first.view
        self.device = first.device
        self.button = button
        self.modifiers: frozenset[Modifier] = first.modifiers
        self.fingers: dict[Pointer, Finger] = {}
        self.started = False
        self.translation = 0j
        self.scale = 1.0
        self.rotation = 0.0
        self._mover = mover
        self._trail = deque([(first.time, 0j)], maxlen=64)
        self.grip = mover._grab(self) if mover else None

    @property
    def center(self) -> Vec2:
        centre = sum(self._places()) / len(self.fingers)
        return centre.real, centre.imag

    def spread(self) -> float:
        """How far the fingers are from their centre, as a root mean square."""
        return _spread(_centred(self._places()))

    def is_wanted(self) -> bool:
        """False once the node has been removed, or its mover disabled or detached."""
        mover = self._mover
        return is_alive(self.path) and (mover is None or (mover.enabled and mover.node is self.path[0].node))

    def has_strayed(self) -> bool:
        return any(finger.press.strayed for finger in self.fingers.values())

    def join(self, pointer: Pointer, button: Button) -> None:
        self.fingers[pointer] = Finger(pointer.presses[button], pointer.hit, pointer.position)
        if len(self.fingers) > 1:
            for finger in self.fingers.values():
                finger.press.may_click = finger.press.may_long_press = False
        if self.grip:
            self.grip.regrip()
        self.step()  # only now, so that what the first finger did within the slop cannot slide the node from under this

    def leave(self, pointer: Pointer) -> None:
        del self.fingers[pointer]
        if self.grip and self.is_wanted():
            self.grip.regrip()

    def step(self) -> bool:
        """Catch up with the pointers. Says whether any had moved."""
        latest = max(self.fingers, key=lambda pointer: pointer.time)
        if latest.modifiers != self.modifiers:
            self.modifiers = latest.modifiers
            if self.grip:
                self.grip.regrip()
        before = self._places()
        for pointer, finger in self.fingers.items():
            finger.position = pointer.position
        after = self._places()
        if after == before:
            return False
        self.translation += (sum(after) - sum(before)) / len(after)
        before, after = _centred(before), _centred(after)
        spreads = _spread(before), _spread(after)
        self.scale *= max(spreads[1], LEAST_SPREAD) / max(spreads[0], LEAST_SPREAD)
        if min(spreads) >= LEAST_SPREAD:
            self.rotation += cmath.phase(sum(b.conjugate() * a for b, a in zip(before, after, strict=True)))
        if self._trail[-1][0] == latest.time:
            self._trail.pop()
        self._trail.append((latest.time, self.translation))
        if self.grip:
            self.grip.follow()
        return True

    def velocity(self, now: float) -> Vec2:
        end, reached = self._trail[-1]
        earlier = [sample for sample in self._trail if sample[0] < end]
        if not earlier or now - end > VELOCITY_TIME + TIME_TOLERANCE:
            return 0.0, 0.0
        start, left = next((s for s in earlier if end - s[0] <= VELOCITY_TIME + TIME_TOLERANCE), earlier[-1])
        velocity = (reached - left) / max(end - start, 1e-3)
        return velocity.real, velocity.imag

    def _places(self) -> list[complex]:
        return [complex(*finger.position) for finger in self.fingers.values()]


def _centred(places: list[complex]) -> list[complex]:
    centre = sum(places) / len(places)
    return [place - centre for place in places]


def _spread(offsets: list[complex]) -> float:
    return math.hypot(*map(abs, offsets)) / math.sqrt(len(offsets))
