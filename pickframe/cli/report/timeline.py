"""Collects the gestures, events and screenshots of a replay for its report, in bounded memory however long it is."""

import base64
import copy
import io
import itertools
import traceback
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from PIL import Image

from pickframe import App, DragEvent, DropEvent, Event, KeyEvent, PointerEvent
from pickframe.app.logged_hits import node_path, target_of
from pickframe_common.types import Vec2
from pickframe_input import PointerId

from .verdict import describe_target

T = TypeVar("T")

GESTURES_AT_EACH_END = 40
ROWS_AT_EACH_END = 1000
MAX_TRAILS = 100  # in one picture; the latest are kept
MAX_POINTS = 128  # in one trail; a longer one is thinned evenly
_SMALL, _LARGE = 480, 960  # pixels on the longer side, of a gesture's picture and of any other
_PAUSE = 0.5  # seconds without a key or the wheel that end a run of them
_KEY_LENGTH = 300  # characters
_REPEATED = {"pointer_move", "drag", "wheel"}
_ARRIVING = {"pointer_over", "pointer_enter", "pointer_down"}
_OPENERS = {"pointer_down": "press", "wheel": "wheel", "key_down": "keys", "char": "keys"}
_PRESSES = ["press", "click", "double_click", "long_press", "drag", "drop"]  # a press is named for the last that it has


class Ends(Generic[T]):
    """The first and the last `size` items of a sequence. The end matters most, since a replay stops at a difference."""

    def __init__(self, size: int) -> None:
        self.first: list[T] = []
        self.last: deque[T] = deque(maxlen=size)
        self.count, self._size = 0, size

    def __iter__(self) -> Iterator[T]:
        return itertools.chain(self.first, self.last)

    @property
    def left_out(self) -> int:
        return self.count - len(self.first) - len(self.last)

    def append(self, item: T) -> None:
        self.count += 1
        (self.first if len(self.first) < self._size else self.last).append(item)


@dataclass
class Trail:
    """The path of one pressed pointer. Fingers are numbered from 1 as they land, whatever ids their device gives."""

    pointer: PointerId
    number: int
    points: list[Vec2]
    end: Vec2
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


@dataclass
class Row:
    """A row of the event table: one event, or the first of `count` repeated moves on one target."""

    frame: int
    time: float
    type: str
    target: str
    position: Vec2 | None
    detail: str
    count: int = 1


@dataclass(frozen=True)
class Picture:
    """A screenshot. `size` is the window's, in logical pixels, and `jpeg` is in base 64."""

    frame: int
    time: float
    size: Vec2
    jpeg: str


@dataclass
class Gesture:
    """All from a first press until no pointer is down, or a run of keys or of the wheel. `row` is its first event."""

    number: int
    kind: str
    row: Row
    end: float
    fingers: int = 0
    trails: deque[Trail] = field(default_factory=lambda: deque(maxlen=MAX_TRAILS))
    picture: Picture | None = None


@dataclass(frozen=True)
class Failure:
    """The first error that the app raised, with the frame's picture and the trails so far."""

    frame: int
    traceback: str
    picture: Picture | None
    trails: list[Trail]


class Story:
    """Collects the gestures, the event table and the screenshots while `app` replays a log.

    The log is `frames` frames and `duration` seconds long. Times count from `start`, the app's time as it begins.
    """

    def __init__(self, app: App, frames: int, duration: float, start: float) -> None:
        self.frames, self.duration = frames, duration
        self.frame, self.time, self.events = 0, 0.0, 0
        self.rows = Ends[Row](ROWS_AT_EACH_END)
        self.gestures = Ends[Gesture](GESTURES_AT_EACH_END)
        self.gesture: Gesture | None = None
        """The latest, whether or not it is over."""
        self.failure: Failure | None = None
        self.last_picture: Picture | None = None
        self._app, self._start = app, start
        self._held: dict[PointerId, Trail] = {}
        self._runs: dict[object, Row] = {}
        self._subscription = app.events.subscribe(self._record)

    def end_frame(self, frame: int) -> None:
        self.frame, self.time = frame, self._app.time - self._start
        is_paused = self.gesture and (self.gesture.trails or self.time - self.gesture.end > _PAUSE)
        self._picture_gestures(but=None if is_paused and not self._held else self.gesture)

    def fail(self, frame: int, error: BaseException) -> None:
        is_current = self.gesture and self.gesture.end >= self.time - _PAUSE
        trails = copy.deepcopy(list(self.gesture.trails)) if self.gesture and (is_current or self._held) else []
        self.failure = Failure(frame, "".join(traceback.format_exception(error)), self._picture(_LARGE), trails)

    def finish(self) -> None:
        """Unsubscribe, and take a screenshot of the frame at which the replay ended."""
        self._subscription.dispose()
        self._picture_gestures(but=None)
        self.last_picture = self._picture(_LARGE)

    def _record(self, event: Event) -> None:
        self.events += 1
        kind, gesture = _OPENERS.get(event.type), self.gesture
        goes_on = gesture and gesture.kind == kind and not (gesture.picture or gesture.trails)
        if kind and not self._held and not goes_on:
            self._runs.clear()
            row = self._count(event)
            gesture = self.gesture = Gesture(self.gestures.count + 1, kind, row, row.time)
            self.gestures.append(gesture)
        else:
            self._count(event)
        if gesture and not gesture.picture:
            self._extend(gesture, event)

    def _count(self, event: Event) -> Row:
        """The event's row, which is new unless it continues a run of moves."""
        if event.type not in _REPEATED:
            self._runs.clear()
            return self._add_row(event)
        if (key := (event.type, event.target, self._detail(event))) in self._runs:
            self._runs[key].count += 1
        else:
            self._runs[key] = self._add_row(event)
        return self._runs[key]

    def _extend(self, gesture: Gesture, event: Event) -> None:
        if self._held or event.type in _OPENERS:
            gesture.end = max(gesture.end, event.time - self._start)
        if gesture.trails and event.type in _PRESSES:
            gesture.kind = max(gesture.kind, event.type.value, key=_PRESSES.index)
        if not isinstance(event, PointerEvent):
            return
        trail = self._held.get(pointer := (event.device, event.pointer))
        if trail is None:
            if event.type == "pointer_down":
                trail = self._held[pointer] = Trail(pointer, self._finger(event), [event.position], event.position)
                gesture.trails.append(trail)
                gesture.fingers = max(gesture.fingers, trail.number)
        elif event.type == "pointer_move":
            for move in event.coalesced[:-1]:
                trail.extend((move.x, move.y))
            trail.extend(event.position)
        elif event.type == "pointer_cancel" or (event.type == "pointer_up" and not event.buttons):
            trail.end, trail.released = event.position, True
            del self._held[pointer]

    def _finger(self, event: PointerEvent) -> int:
        """A finger that lands takes the lowest number that is free. A mouse or a pen has 0."""
        if event.device != "touch":
            return 0
        lifted = reversed(self.gesture.trails) if self.gesture and event.type not in _ARRIVING else ()
        trails = itertools.chain(self._held.values(), lifted)
        known = next((trail.number for trail in trails if trail.pointer == (event.device, event.pointer)), None)
        taken = {trail.number for trail in self._held.values()}
        return known or next(number for number in itertools.count(1) if number not in taken)

    def _detail(self, event: Event) -> str:
        if isinstance(event, KeyEvent):
            return event.key if len(event.key) <= _KEY_LENGTH else f"{event.key[:_KEY_LENGTH]}…"
        if isinstance(event, PointerEvent) and (number := self._finger(event)):
            return f"finger {number}"
        return str(getattr(event, "device", ""))

    def _add_row(self, event: Event) -> Row:
        path = node_path(event.target, self._app.views)
        target = describe_target(path, getattr(event, "instance", None))
        detail = self._detail(event)
        if (under := target_of(event, self._app.views)) and under.path != path:
            detail += f", over {describe_target(under.path, under.instance)}"
        if isinstance(event, DropEvent):
            detail += f", with {describe_target(node_path(event.dragged, self._app.views), event.dragged_instance)}"
        position = event.center if isinstance(event, DragEvent) else getattr(event, "position", None)
        row = Row(self.frame + 1, event.time - self._start, event.type, target, position, detail)
        self.rows.append(row)
        return row

    def _picture_gestures(self, but: Gesture | None) -> None:
        """Gestures that end in one frame share its picture."""
        if ended := [gesture for gesture in self.gestures if not gesture.picture and gesture is not but]:
            picture = self._picture(_SMALL)
            for gesture in ended:
                gesture.picture = picture

    def _picture(self, side: int) -> Picture | None:
        if self._app.closed:
            return None
        image, jpeg = Image.fromarray(self._app.snapshot()).convert("RGB"), io.BytesIO()
        image.thumbnail((side, side))
        image.save(jpeg, "JPEG", quality=85, subsampling=0)
        return Picture(self.frame, self.time, self._app.size, base64.b64encode(jpeg.getvalue()).decode())
