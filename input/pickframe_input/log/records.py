"""What a log holds beside the inputs themselves."""

import json
import reprlib
from dataclasses import dataclass
from typing import Any, TypeAlias

from pickframe_common.camera_matrices import projection_matrix, view_matrix
from pickframe_common.checks import integer, not_negative, strict_integer, strict_number, strict_pair, text

from ..values import Input

MAX_DT = 1e9
"""Seconds in one update: about thirty years, so that no sum of them overflows."""

MAX_SIDE = 32_768
"""Physical pixels along one side of a window: the largest texture that GPUs offer."""

MAX_PATH_LENGTH = 65_536
"""Characters kept of a target's path, so that any node's fits a line."""

MAX_VALUE_LENGTH = 10_000
"""Characters of a signal's or a watch's value as JSON, so that many fit a line."""

MAX_START = 1e13
"""Seconds on the app's clock before a recording."""

MAX_LEAD_IN = 10_000_000
"""Updates in a log's lead-in, so that a short file cannot ask for a replay without end."""


@dataclass(frozen=True, slots=True)
class Pick:
    """The app took the inputs since the last pick from its queue and picked them.

    `same_picture` says that the host had drawn no new picture since the last pick, for a backend that reads that.
    `host_frames` is how many frames the host had begun in all, so that a replay can run its animation as far.
    `blank` says that the last of them drew nothing, so that the pick saw the scene as that frame had left it.
    """

    same_picture: bool = False
    host_frames: int = 0
    blank: bool = False

    def __post_init__(self) -> None:
        require_flag("same_picture", self.same_picture)
        require_flag("blank", self.blank)
        integer("host_frames", strict_integer("host_frames", self.host_frames), 0)


@dataclass(frozen=True, slots=True)
class GuiInput:
    """A host's GUI took this input, after the frames that the next pick counts. The app did not hear it."""

    item: Input


@dataclass(frozen=True, slots=True)
class Update:
    """The app advanced its clock by `dt` seconds and dispatched what it had picked.

    `release_waiting` says that an up or a cancel may have been waiting, so that no press could become long.
    """

    dt: float
    release_waiting: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "dt", strict_number("dt", self.dt, 0, MAX_DT))
        require_flag("release_waiting", self.release_waiting)


@dataclass(frozen=True, slots=True)
class LeadIn:
    """Before the recording began, the app ran `count` updates of `dt` seconds each."""

    dt: float
    count: int = 1

    def __post_init__(self) -> None:
        object.__setattr__(self, "dt", strict_number("dt", self.dt, 0, MAX_DT))
        object.__setattr__(self, "count", integer("count", strict_integer("count", self.count), 1, MAX_LEAD_IN))


@dataclass(frozen=True, slots=True)
class Start:
    """The recording began at this time on the app's clock. The log's other times count from it.

    `focus` is the path of the node that had the keyboard focus.
    """

    time: float
    focus: str | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "time", strict_number("time", self.time, 0, MAX_START))
        if self.focus is not None:
            object.__setattr__(self, "focus", text("focus", self.focus)[-MAX_PATH_LENGTH:])


@dataclass(frozen=True, slots=True)
class KeyFocus:
    """The next key is dispatched with the focus on the node at `path`, or on none.

    It stands in for what has been left out of the log, to keep a secret that was typed on a keypad in the scene.
    With `no_field` the focus stays where it is, and no text field hears the key.
    """

    path: str | None = None
    no_field: bool = False

    def __post_init__(self) -> None:
        require_flag("no_field", self.no_field)
        if self.path is not None:
            object.__setattr__(self, "path", text("path", self.path)[-MAX_PATH_LENGTH:])


@dataclass(frozen=True, slots=True)
class TouchRadius:
    """From here on, the app picked this many logical pixels round each finger, and `mouse` round a mouse or pen."""

    radius: float
    mouse: float = 0.0

    def __post_init__(self) -> None:
        for name in ("radius", "mouse"):
            object.__setattr__(self, name, not_negative(name, strict_number(name, getattr(self, name))))


@dataclass(frozen=True, slots=True)
class Handover:
    """The preceding update ran work that another thread, or `observe_on`, had handed to the app's scheduler.

    `name` is the function's. It ran at `time`, before the update's events or after them, when `turn` ordinary timers
    had run in that part of the update.
    """

    name: str
    time: float
    after_events: bool = False
    turn: int = 0

    def __post_init__(self) -> None:
        text("name", self.name)
        object.__setattr__(self, "time", strict_number("time", self.time))
        require_flag("after_events", self.after_events)
        object.__setattr__(self, "turn", strict_integer("turn", self.turn))


@dataclass(frozen=True, slots=True)
class Resize:
    """The window took a size, in logical pixels, and a number of physical pixels to each of those.

    `host_frames` is how many frames the host had begun before that.
    """

    size: tuple[float, float]
    pixel_ratio: float = 1.0
    host_frames: int = 0

    def __post_init__(self) -> None:
        integer("host_frames", strict_integer("host_frames", self.host_frames), 0)
        size = strict_pair("size", self.size)
        ratio = strict_number("pixel_ratio", self.pixel_ratio, 0.01, 100)
        if not all(0 <= side * ratio <= MAX_SIDE for side in size):
            raise ValueError(
                f"size must be from 0 to {MAX_SIDE:,} physical pixels a side, "
                f"not {size[0]:g} by {size[1]:g} at pixel_ratio {ratio:g}"
            )
        object.__setattr__(self, "size", size)
        object.__setattr__(self, "pixel_ratio", ratio)


@dataclass(frozen=True, slots=True)
class HostCamera:
    """From here on, the `MatrixCamera` of view number `view` had these matrices, each as 16 numbers row by row.

    `rect` is the view's x, y, width and height, in logical pixels.
    """

    view: int
    view_matrix: tuple[float, ...]
    projection: tuple[float, ...]
    rect: tuple[float, ...]

    def __post_init__(self) -> None:
        object.__setattr__(self, "view", integer("view", strict_integer("view", self.view), 0))
        for name, check in ("view_matrix", view_matrix), ("projection", projection_matrix):
            numbers = _numbers(name, getattr(self, name), 16)
            check(name, [numbers[start : start + 4] for start in range(0, 16, 4)])
            object.__setattr__(self, name, numbers)
        object.__setattr__(self, "rect", _numbers("rect", self.rect, 4))
        if min(self.rect[2:]) < 0:
            raise ValueError(f"rect must not have a negative width or height, but is {self.rect}")


@dataclass(frozen=True, slots=True)
class DrawnOver:
    """The host began to draw the app over its own picture. That decides what is hit, and a replay does not draw."""


@dataclass(frozen=True, slots=True)
class CancelAll:
    """The app closed, which cancels every press."""


@dataclass(frozen=True, slots=True)
class Target:
    """The node, by its path, that an event of the preceding update went to.

    `point` is where a press hit it, in the node's own frame.
    """

    event: str
    position: tuple[float, float]
    path: str
    instance: int | None = None
    point: tuple[float, ...] | None = None

    def __post_init__(self) -> None:
        if text("event", self.event) not in ("pointer_down", "pointer_up", "click", "drop"):
            raise ValueError(f"event must be pointer_down, pointer_up, click or drop, not {self.event[:40]!r}")
        object.__setattr__(self, "position", strict_pair("position", self.position))
        object.__setattr__(self, "path", text("path", self.path)[-MAX_PATH_LENGTH:])
        if self.instance is not None:
            object.__setattr__(self, "instance", strict_integer("instance", self.instance))
        if self.point is not None:
            object.__setattr__(self, "point", _numbers("point", self.point, 3))


@dataclass(frozen=True, slots=True)
class Signal:
    """The next update delivered this value to the subscribers of `app.signals(name)`."""

    name: str
    value: Any

    def __post_init__(self) -> None:
        json_value("name", text("name", self.name))
        object.__setattr__(self, "value", json_value("value", self.value))


@dataclass(frozen=True, slots=True)
class Baseline:
    """A fingerprint of each scene as the recording began, and the names of the app's watches."""

    scenes: list[dict[str, Any]]
    watches: list[str]

    def __post_init__(self) -> None:
        _require_all("scenes", self.scenes, list, dict)
        _require_all("watches", self.watches, list, str)


@dataclass(frozen=True, slots=True)
class Outcome:
    """What input has changed since the last such line: the new fields of each node, by its path, and of the app.

    `partial` says that more may have changed.
    """

    changes: dict[str, dict[str, Any]] | None = None
    partial: bool = False

    def __post_init__(self) -> None:
        require_flag("partial", self.partial)
        if self.changes is not None:
            _require_all("changes", self.changes, dict, dict)
            for subject, fields in self.changes.items():
                if subject == "cameras":
                    _require_moves(fields)
                elif subject != "watches":
                    _require_all("moving", fields.get("moving", []), list, str)


@dataclass(frozen=True, slots=True)
class End:
    """The last line of a whole log. `mid_update` says that it was stopped in an update, so targets may be missing."""

    mid_update: bool = False

    def __post_init__(self) -> None:
        require_flag("mid_update", self.mid_update)


def json_value(name: str, value: object) -> Any:
    """A copy of the value as a log gives it back, with lists for tuples and strings for keys."""
    try:
        written = json.dumps(value, allow_nan=False, ensure_ascii=False)
    except (TypeError, ValueError, RecursionError) as error:
        kind = TypeError if isinstance(error, TypeError) else ValueError
        raise kind(f"{name} must be JSON, such as a finite number, a string, a list or a dict: {error}") from None
    if len(written) > MAX_VALUE_LENGTH:
        raise ValueError(f"{name} takes {len(written):,} characters as JSON, and the limit is {MAX_VALUE_LENGTH:,}")
    return json.loads(written)


def _require_all(name: str, value: Any, container: type, kind: type) -> None:
    items = value.values() if isinstance(value, dict) else value
    if not isinstance(value, container) or not all(isinstance(item, kind) for item in items):
        words: dict[type, str] = {list: "a list", dict: "an object", str: "a string"}
        raise TypeError(f"{name} must be {words[container]}, each entry {words[kind]}, not {reprlib.repr(value)}")


def _require_moves(cameras: dict[str, Any]) -> None:
    _require_all("cameras", cameras, dict, dict)
    for corners in (move.get(end) for move in cameras.values() for end in ("from", "to")):
        if not isinstance(corners, list) or len(corners) != 3:
            raise TypeError(f"a camera's from and to must each be a list of 3 corners, not {reprlib.repr(corners)}")
        for corner in corners:
            _numbers("a camera's corner", corner, 3)


def _numbers(name: str, value: object, count: int) -> tuple[float, ...]:
    if not isinstance(value, list | tuple) or len(value) != count:
        raise TypeError(f"{name} must be a list of {count} numbers, not {reprlib.repr(value)}")
    return tuple(strict_number(name, number) for number in value)


def require_flag(name: str, value: object) -> None:
    if not isinstance(value, bool):
        raise TypeError(f"{name} must be true or false, not {reprlib.repr(value)}")


Record: TypeAlias = (
    Input
    | GuiInput
    | Pick
    | Update
    | Resize
    | DrawnOver
    | CancelAll
    | Target
    | LeadIn
    | Start
    | TouchRadius
    | Handover
    | HostCamera
    | KeyFocus
    | Signal
    | Baseline
    | Outcome
)
