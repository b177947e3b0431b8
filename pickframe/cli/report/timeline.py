"""Collects the events and screenshots of a replay for its report, in bounded memory however long the log is."""

import base64
import io
import math
from collections import Counter, deque
from dataclasses import dataclass

from PIL import Image

from pickframe import App, DragEvent, DropEvent, Event, KeyEvent, PointerEvent
from pickframe.app.logged_hits import node_path, target_of
from pickframe_common.types import Vec2

MAX_PICTURES = 12
PICTURE_SIZE = 960  # pixels, on the longer side
ROWS_AT_EACH_END = 1000  # the end matters most, since a replay stops at a difference
TIMELINE_SLOTS = 240
_TEXT_LENGTH = 300  # characters

_LANES = {
    "Presses": ("pointer_down", "pointer_up", "pointer_cancel"),
    "Clicks": ("click", "double_click", "long_press"),
    "Moves": ("pointer_move", "pointer_over", "pointer_out", "pointer_enter", "pointer_leave"),
    "Drags": ("drag_start", "drag", "drag_end"),
    "Drops": ("drop_enter", "drop_leave", "drop"),
    "Wheel": ("wheel",),
    "Keys": ("key_down", "key_up", "char", "focus", "blur"),
}
_LANE_OF = {kind: lane for lane, kinds in _LANES.items() for kind in kinds}
_REPEATED = {"pointer_move", "drag", "wheel"}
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
    """A screenshot with its pointer trails. `size` is the window's, in logical pixels, and `jpeg` is in base 64."""

    frame: int
    time: float
    size: Vec2
    jpeg: str
    trails: list[Trail]


class Story:
    """Collects the event table, the timeline and the screenshots while `app` replays a log.

    The log is `frames` frames and `duration` seconds long. Times count from `start`, the app's time as it begins.
    """

    def __init__(self, app: App, frames: int, duration: float, start: float) -> None:
        self.frames, self.duration = frames, duration
        self.frame, self.time = 0, 0.0
        self.events = self.left_out = 0
        self.first_rows: list[Row] = []
        self.last_rows: deque[Row] = deque(maxlen=ROWS_AT_EACH_END)
        self.pictures: list[Picture] = []
        self.lanes: dict[str, Counter[int]] = {lane: Counter() for lane in _LANES}
        self._app, self._start = app, start
        self._due = {math.ceil(frames * n / MAX_PICTURES) for n in range(1, MAX_PICTURES + 1)}
        self._trails = Trails()
        self._runs: dict[object, Row] = {}
        self._subscription = app.events.subscribe(self._record)

    def end_frame(self, frame: int) -> None:
        self.frame, self.time = frame, self._app.time - self._start
        if frame in self._due:
            self._take_picture()

    def finish(self) -> None:
        """Unsubscribe, and take a screenshot of the frame at which the replay ended."""
        self._subscription.dispose()
        if not self.pictures or self.pictures[-1].frame != self.frame:
            self._take_picture()

    def slot(self, time: float) -> int:
        return min(int(time / (self.duration or 1) * TIMELINE_SLOTS), TIMELINE_SLOTS - 1)

    def _record(self, event: Event) -> None:
        self.events += 1
        self.lanes[_LANE_OF[event.type]][self.slot(max(event.time - self._start, 0))] += 1
        if isinstance(event, PointerEvent):
            self._trails.record(event)
        if event.type not in _REPEATED:
            self._runs.clear()
            self._add_row(event)
        elif (key := (event.type, event.target, _detail(event))) in self._runs:
            self._runs[key].count += 1
        else:
            self._runs[key] = self._add_row(event)

    def _add_row(self, event: Event) -> Row:
        path = node_path(event.target, self._app.views)
        target = _describe_target(path, getattr(event, "instance", None))
        detail = _detail(event)
        if (under := target_of(event, self._app.views)) and under.path != path:
            detail += f", over {_describe_target(under.path, under.instance)}"
        if isinstance(event, DropEvent):
            detail += f", with {_describe_target(node_path(event.dragged, self._app.views), event.dragged_instance)}"
        position = event.center if isinstance(event, DragEvent) else getattr(event, "position", None)
        row = Row(self.frame + 1, event.time - self._start, event.type, target, position, detail)
        self.left_out += len(self.last_rows) == ROWS_AT_EACH_END
        (self.first_rows if len(self.first_rows) < ROWS_AT_EACH_END else self.last_rows).append(row)
        return row

    def _take_picture(self) -> None:
        if self._app.closed:
            return
        image, jpeg = Image.fromarray(self._app.snapshot()).convert("RGB"), io.BytesIO()
        image.thumbnail((PICTURE_SIZE, PICTURE_SIZE))
        image.save(jpeg, "JPEG", quality=85, subsampling=0)
        encoded = base64.b64encode(jpeg.getvalue()).decode()
        self.pictures.append(Picture(self.frame, self.time, self._app.size, encoded, self._trails.take()))


def _describe_target(path: str, instance: int | None) -> str:
    shown = path if len(path) <= _TEXT_LENGTH else f"…{path[-_TEXT_LENGTH:]}"
    return ("the background" if path == "/" else shown) + ("" if instance is None else f", instance {instance}")


def _detail(event: Event) -> str:
    if isinstance(event, KeyEvent):
        return event.key if len(event.key) <= _TEXT_LENGTH else f"{event.key[:_TEXT_LENGTH]}…"
    if isinstance(event, PointerEvent):
        return f"{event.device} {event.pointer}"
    return event.device if isinstance(event, DragEvent | DropEvent) else ""
