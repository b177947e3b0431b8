"""Records the paths of pressed pointers, in bounded memory."""

from collections import deque
from dataclasses import dataclass

from pickframe import PointerEvent
from pickframe_common.types import Vec2

MAX_TRAILS = 100  # in one picture; the latest are kept
MAX_POINTS = 128  # in one trail; a longer one is thinned evenly


@dataclass
class Trail:
    """The path of one pressed pointer between two screenshots.

    `pressed` is true if the path starts with the press, and `released` if it ends with the release.
    """

    pointer: int
    points: list[Vec2]
    end: Vec2
    pressed: bool
    released: bool = False
    _moves: int = 0
    _stride: int = 1

    def extend(self, position: Vec2) -> None:
        self.end = position
        self._moves += 1
        if self._moves % self._stride == 0:
            self.points.append(position)
        if len(self.points) > MAX_POINTS:
            del self.points[1::2]
            self._stride *= 2


class Trails:
    """Builds a trail for each pressed pointer from pointer events."""

    def __init__(self) -> None:
        self._held: dict[tuple[str, int], Trail] = {}
        self._ended: deque[Trail] = deque(maxlen=MAX_TRAILS)

    def record(self, event: PointerEvent) -> None:
        key = event.device, event.pointer
        trail = self._held.get(key)
        if trail is None:
            if event.type == "pointer_down":
                self._held[key] = Trail(event.pointer, [event.position], event.position, pressed=True)
        elif event.type == "pointer_move":
            for move in event.coalesced[:-1]:
                trail.extend((move.x, move.y))
            trail.extend(event.position)
        elif event.type == "pointer_cancel" or (event.type == "pointer_up" and not event.buttons):
            trail.end, trail.released = event.position, True
            self._ended.append(self._held.pop(key))

    def take(self) -> list[Trail]:
        """Return the trails since the last call. A pointer that is still down starts a new trail where it is."""
        trails = [*self._ended, *self._held.values()][-MAX_TRAILS:]
        self._ended.clear()
        self._held = {key: Trail(old.pointer, [old.end], old.end, pressed=False) for key, old in self._held.items()}
        return trails
