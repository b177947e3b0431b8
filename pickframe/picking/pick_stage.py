"""The pick stage of a frame: queue entries go in, and come out with what lies under each."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from pickframe.scene import Hit
from pickframe.scene.viewports import Viewport
from pickframe_common import checks
from pickframe_input import Device, KeyInput, Phase, PointerId, PointerInput, QueuedInput, WheelInput

from .backend import PickBackend
from .id_keeper import IdKeeper
from .pick_point import PickPoint
from .picker import Picker

_RESTING = 16  # hovering pointers that are followed at once


class Radii(NamedTuple):
    """Logical pixels round a finger, and round a mouse or a pen, within which they hit things."""

    touch: float
    mouse: float

    @staticmethod
    def checked(touch: float, mouse: float) -> "Radii":
        return Radii(checks.not_negative("touch_radius", touch), checks.not_negative("mouse_radius", mouse))


@dataclass(frozen=True, slots=True)
class Picked:
    """An entry of the input queue, with what was found at its position. This is all that dispatch gets from picking."""

    queued: QueuedInput
    hit: Hit | None = None
    view: Viewport | None = None  # None outside every view
    resting: bool = False  # a re-pick under a pointer that has not moved


@dataclass(slots=True)
class _Rest:
    """Where a mouse or pen was last picked, and the version of what could be hit then."""

    last: PointerInput | WheelInput
    version: object


class PickStage:
    """Picks each frame's input, and holds the results until an update takes them."""

    def __init__(self, picker: Picker, ids: IdKeeper, radii: Radii, hover_is_heard: Callable[[], bool]) -> None:
        self._hover_is_heard = hover_is_heard
        self.picked: deque[Picked] = deque()
        self.backlog = 0
        """How many inputs wait here for an update. They count towards the queue's limit, in case none ever comes."""
        self.radii = radii
        self._picker, self._ids = picker, ids
        self.unpicked: list[QueuedInput] = []
        self._resting: dict[PointerId, _Rest] = {}
        self._failing: set[PickBackend] = set()  # at the last pick
        self.is_waiting = False
        """Whether the last batch was put off, because a backend failed."""

    def take(self, batch: list[QueuedInput], errors: list[BaseException], may_wait: bool = True) -> None:
        """Pick a batch, and with it any resting pointer under which the scene has changed.

        An added backend's error goes to `errors`. When one begins to fail, the batch waits for one more frame, in
        case the failure passes. After that, input is picked without it for as long as it fails.
        """
        self.backlog += sum(len(entry.samples) for entry in batch)
        batch = self.unpicked = self.unpicked + batch  # kept until picked, so that an error loses no input
        stale = self._stale(batch)
        entries = [QueuedInput(PointerInput(Phase.MOVE, x.x, x.y, x.pointer, x.device)) for x in stale] + batch
        if not entries:
            self.is_waiting = False
            return
        points = [self._point_of(entry) for entry in entries]
        frames = [self._ids.frame_of(x.input) if isinstance(x.input, PointerInput) else None for x in entries]
        with self._picker.going_on(errors) as failed:
            asked = [(point, frame) for point, frame in zip(points, frames, strict=True) if point]
            present = iter(self._picker.pick([point for point, frame in asked if not frame]))
            answers = iter([self._picker.pick_in(frame, point) if frame else next(present) for point, frame in asked])
        self.is_waiting = may_wait and not (self.is_waiting or failed <= self._failing)
        if any(points):
            self._failing = failed
        if self.is_waiting:
            return
        self.unpicked = []
        version = self._picker.views.versions().hits
        for number, (entry, point) in enumerate(zip(entries, points, strict=True)):
            hit, view = next(answers) if point else (None, None)
            self.picked.append(Picked(entry, hit, view, resting=number < len(stale)))
            item = entry.input
            if isinstance(item, KeyInput) or item.device is Device.TOUCH:
                continue
            self._resting.pop(item.id, None)
            if view and (isinstance(item, WheelInput) or item.phase is not Phase.CANCEL):
                self._resting[item.id] = _Rest(item, version)
                if len(self._resting) > _RESTING:
                    del self._resting[next(iter(self._resting))]

    def hand_over(self) -> deque[Picked]:
        picked, self.picked = self.picked, deque()
        self.backlog = sum(len(entry.samples) for entry in self.unpicked)
        return picked

    def wants_pick(self) -> bool:
        return self.is_waiting or bool(self._stale([]))

    def follows_hover(self) -> bool:
        """Whether a pointer rests, and anything would hear of a change under it."""
        return bool(self._resting) and self._hover_is_heard()

    def forget(self) -> None:
        self._resting.clear()
        self._failing.clear()

    def _point_of(self, entry: QueuedInput) -> PickPoint | None:
        item = entry.input
        if isinstance(item, KeyInput) or (isinstance(item, PointerInput) and item.phase in (Phase.LEAVE, Phase.PALM)):
            return None
        radius = self.radii.touch if item.device is Device.TOUCH else self.radii.mouse
        return PickPoint(item.x, item.y, radius, device=item.device)

    def _stale(self, batch: list[QueuedInput]) -> list[PointerInput | WheelInput]:
        if not self.follows_hover():
            return []
        version = self._picker.views.versions().hits
        stale = [rest.last for rest in self._resting.values() if rest.version != version]
        if not stale:
            return []
        waiting = [entry.input for entry in batch] + [picked.queued.input for picked in self.picked]
        busy = {item.id for item in waiting if not isinstance(item, KeyInput)}
        return [item for item in stale if item.id not in busy]
