"""Any number of fingers on one node, as one translation, scale and rotation.

Screen positions are complex numbers here, x + yi, so that a turn with a scale is one product.
"""

import cmath
import itertools
import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field

from pickframe.constants import LEAST_SPREAD, TIME_TOLERANCE, VELOCITY_TIME
from pickframe.events.paths import Path, is_alive
from pickframe.events.pointer import Pointer, Press
from pickframe.scene import Hit
from pickframe.scene.views import Viewport
from pickframe_common.types import Vec2
from pickframe_input import Button, Modifier

from .controller import Controller


@dataclass(slots=True, eq=False)
class Finger:
    """One pointer's part in a gesture."""

    press: Press
    hit: Hit | None  # at the press
    position: Vec2  # as of the last step
    trail: deque[tuple[float, complex]]  # times and places
    passed: list[complex] = field(default_factory=list)  # since the last step, ending where it is now

    def velocity(self, now: float) -> complex:
        end, reached = self.trail[-1]
        earlier = [sample for sample in self.trail if sample[0] < end]
        if not earlier or now - end > VELOCITY_TIME + TIME_TOLERANCE:
            return 0j
        start, left = next((s for s in earlier if end - s[0] <= VELOCITY_TIME + TIME_TOLERANCE), earlier[-1])
        return (reached - left) / max(end - start, 1e-3)


class Gesture:
    """Amounts grow step by step from the fingers that are down, so one joining or leaving changes none."""

    def __init__(self, path: Path, first: Pointer, button: Button, controller: Controller | None) -> None:
        self.path = path
        self.view: Viewport = first.view
        self.device = first.device
        self.button = button
        self.modifiers: frozenset[Modifier] = first.modifiers
        self.fingers: dict[Pointer, Finger] = {}
        self.started = False
        self.translation = 0j
        self.scale = 1.0
        self.rotation = 0.0
        self.controller = controller
        self._lifted: deque[tuple[float, complex]] = deque(maxlen=16)  # when each left, and at what velocity
        self.drag_state = controller._begin_drag(self) if controller else None  # noqa: SLF001

    @property
    def center(self) -> Vec2:
        centre = sum(self._places()) / len(self.fingers)
        return centre.real, centre.imag

    def spread(self) -> float:
        """How far the fingers are from their centre, as a root mean square."""
        return _spread(_centred(self._places()))

    def is_wanted(self) -> bool:
        """False once the node has been removed, or its controller disabled or detached."""
        controller = self.controller
        return is_alive(self.path) and (
            controller is None or (controller.enabled and controller.node is self.path[0].node)
        )

    def has_strayed(self) -> bool:
        return any(finger.press.strayed for finger in self.fingers.values())

    def join(self, pointer: Pointer, button: Button) -> None:
        self.fingers[pointer] = Finger(
            pointer.presses[button],
            pointer.hit,
            pointer.position,
            deque([(pointer.time, complex(*pointer.position))], 64),
        )
        if len(self.fingers) > 1:
            for finger in self.fingers.values():
                finger.press.may_click = finger.press.may_long_press = False
        if self.drag_state:
            self.drag_state.reanchor()
        self.step()  # only now, so that what the first finger did within the slop cannot slide the node from under this

    def leave(self, pointer: Pointer) -> None:
        self._lifted.append((pointer.time, self.fingers.pop(pointer).velocity(pointer.time)))
        if self.drag_state and self.is_wanted():
            self.drag_state.reanchor()

    def note(self, pointer: Pointer, passed: Sequence[Vec2]) -> None:
        """A finger has moved through these positions."""
        finger = self.fingers[pointer]
        finger.passed = finger.passed[-256:] + [complex(*position) for position in passed]

    def step(self, acts: bool = True) -> bool:
        """Catch up with the pointers, and unless told not to, let the controller follow. Says whether any had moved."""
        latest = max(self.fingers, key=lambda pointer: pointer.time)
        if latest.modifiers != self.modifiers:
            self.modifiers = latest.modifiers
            if self.drag_state:
                self.drag_state.reanchor()
        before, turn = self._places(), self._turn()
        for pointer, finger in self.fingers.items():
            finger.passed = []
            if finger.position != pointer.position:
                finger.position = pointer.position
                if finger.trail[-1][0] == pointer.time:
                    finger.trail.pop()
                finger.trail.append((pointer.time, complex(*pointer.position)))
        after = self._places()
        if after == before and abs(turn) < math.pi:
            return False
        self.translation += (sum(after) - sum(before)) / len(after)
        self.scale *= max(_spread(_centred(after)), LEAST_SPREAD) / max(_spread(_centred(before)), LEAST_SPREAD)
        self.rotation += turn
        if self.drag_state:
            (self.drag_state.follow if acts else self.drag_state.reanchor)()
        return True

    def velocity(self, now: float) -> Vec2:
        """What the fingers that lifted together have in common, so that letting go of a pinch throws nothing."""
        velocities = [finger.velocity(now) for finger in self.fingers.values()]
        velocities += [velocity for time, velocity in self._lifted if now - time <= VELOCITY_TIME]
        mean = sum(velocities) / len(velocities)
        shared = mean * min(min(map(abs, velocities)) / abs(mean), 1) if mean else 0j
        return shared.real, shared.imag

    def _turn(self) -> float:
        """Since the last step, by way of the moves that were merged, which may add up to more than a half turn."""
        if len(self.fingers) < 2:
            return 0.0
        ways = [
            [complex(*finger.position), *finger.passed[:-1], complex(*pointer.position)]
            for pointer, finger in self.fingers.items()
        ]
        stages = min(max(map(len, ways)) - 1, 32)
        shapes = [_centred([_along(way, stage / stages) for way in ways]) for stage in range(stages + 1)]
        return sum(
            cmath.phase(sum(b.conjugate() * a for b, a in zip(before, after, strict=True)))
            for before, after in itertools.pairwise(shapes)
            if min(_spread(before), _spread(after)) >= LEAST_SPREAD
        )

    def _places(self) -> list[complex]:
        return [complex(*finger.position) for finger in self.fingers.values()]


def _along(way: list[complex], share: float) -> complex:
    leg, part = divmod(share * (len(way) - 1), 1)
    return way[int(leg)] if part == 0 else way[int(leg)] * (1 - part) + way[int(leg) + 1] * part


def _centred(places: list[complex]) -> list[complex]:
    centre = sum(places) / len(places)
    return [place - centre for place in places]


def _spread(offsets: list[complex]) -> float:
    return math.hypot(*map(abs, offsets)) / math.sqrt(len(offsets))
