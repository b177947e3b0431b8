"""The pick stage of a frame: queue entries go in, and come out with what lies under each."""

from collections import deque
from dataclasses import dataclass

from pickframe.events.pointer import Picked
from pickframe_input import Device, KeyInput, Phase, PointerId, PointerInput, QueuedInput, WheelInput

from .picker import Aim, Picker

_RESTING = 16  # hovering pointers that are followed at once


@dataclass(slots=True)
class _Rest:
    """Where a mouse or pen was last picked, and how things looked then."""

    last: PointerInput | WheelInput
    looks: object


class Intake:
    def __init__(self, picker: Picker, touch_radius: float) -> None:
        self.picked: deque[Picked] = deque()
        self.backlog = 0
        """Inputs taken and not yet handed over. The queue counts them, so it fills if the host never updates."""
        self.touch_radius = touch_radius
        self._picker = picker
        self._unpicked: list[QueuedInput] = []
        self._resting: dict[PointerId, _Rest] = {}

    def take(self, batch: list[QueuedInput]) -> None:
        """Pick a batch, and with it any resting pointer under which the scene has changed."""
        self.backlog += sum(len(entry.samples) for entry in batch)
        batch = self._unpicked = self._unpicked + batch  # kept until picked, so that an error loses no input
        stale = self._stale(batch)
        entries = [QueuedInput(PointerInput(Phase.MOVE, x.x, x.y, x.pointer, x.device)) for x in stale] + batch
        if not entries:
            return
        aims = [self._aim(entry) for entry in entries]
        answers = iter(self._picker.pick([aim for aim in aims if aim]))
        self._unpicked = []
        looks = self._picker.looks()
        for number, (entry, aim) in enumerate(zip(entries, aims, strict=True)):
            hit, view = next(answers) if aim else (None, None)
            self.picked.append(Picked(entry, hit, view, resting=number < len(stale)))
            item = entry.input
            if isinstance(item, KeyInput) or item.device is Device.TOUCH:
                continue
            self._resting.pop(item.id, None)
            if view and (isinstance(item, WheelInput) or item.phase is not Phase.CANCEL):
                self._resting[item.id] = _Rest(item, looks)
                if len(self._resting) > _RESTING:
                    del self._resting[next(iter(self._resting))]

    def hand_over(self) -> deque[Picked]:
        picked, self.picked = self.picked, deque()
        self.backlog = sum(len(entry.samples) for entry in self._unpicked)
        return picked

    def wants_pick(self) -> bool:
        return bool(self._stale([]))

    def forget(self) -> None:
        self._resting.clear()

    def _aim(self, entry: QueuedInput) -> Aim | None:
        item = entry.input
        if isinstance(item, KeyInput) or (isinstance(item, PointerInput) and item.phase is Phase.LEAVE):
            return None
        return item.x, item.y, self.touch_radius if item.device is Device.TOUCH else 0.0

    def _stale(self, batch: list[QueuedInput]) -> list[PointerInput | WheelInput]:
        if not self._resting or not any(view._tree.hover_nodes for view in self._picker.views):
            return []
        looks = self._picker.looks()
        stale = [rest.last for rest in self._resting.values() if rest.looks != looks]
        if not stale:
            return []
        waiting = [entry.input for entry in batch] + [picked.queued.input for picked in self.picked]
        busy = {item.id for item in waiting if not isinstance(item, KeyInput)}
        return [item for item in stale if item.id not in busy]
