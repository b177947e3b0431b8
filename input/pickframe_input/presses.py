"""Which presses and keys are down, and so which input a full queue must still let in."""

from collections import OrderedDict
from enum import Enum, auto

from .values import Button, Device, Input, KeyInput, KeyPhase, Phase, PointerId, PointerInput


class Verdict(Enum):
    """What becomes of an input."""

    ACCEPT = auto()
    REFUSE = auto()  # with an error
    DROP = auto()  # without one: it is the rest of a press that was refused


class Presses:
    """Keeps presses whole: an accepted one gets its end, and nothing of a refused one gets in.

    At most `limit` held pointers, held keys and refusals are remembered. `owner` is whatever pushed the
    input, so that its presses can be ended when it goes away. Not thread-safe.
    """

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self.buttons: dict[PointerId, dict[Button, PointerInput]] = {}
        """The down of each held button, by pointer."""
        self._latest: dict[PointerId, tuple[object, PointerInput]] = {}
        # By lower-case name, since shift may change between a key's down and its up.
        self._keys: dict[str, tuple[object, KeyInput]] = {}
        self._refused: OrderedDict[PointerId | str, tuple[Button, ...]] = OrderedDict()

    def judge(self, item: Input, owner: object, room: bool) -> Verdict:
        """Decide on an input and note its effect. `room` says whether the queue could hold it."""
        if isinstance(item, KeyInput) and item.phase is not KeyPhase.CHAR:
            return self._key(item, owner, room)
        if not isinstance(item, PointerInput):
            return Verdict.ACCEPT if room else Verdict.REFUSE
        if item.phase is Phase.DOWN:
            return self._down(item, owner, room)
        pointer = item.id
        held = pointer in self.buttons
        if held:
            self._latest[pointer] = self._latest[pointer][0], item
        if item.phase is Phase.UP or item.phase is Phase.CANCEL:
            return self._end(item, room)
        # A finger that is not down may belong to a refusal too old to be remembered.
        if not held and (pointer in self._refused or (not room and item.device is Device.TOUCH)):
            return Verdict.DROP
        return Verdict.ACCEPT if room else Verdict.REFUSE

    def ends(self, owner: object) -> list[Input]:
        """A cancel for each pointer, and an up for each key, that `owner` holds."""
        cancels = [
            PointerInput(Phase.CANCEL, last.x, last.y, last.pointer, last.device)
            for holder, last in self._latest.values()
            if holder is owner
        ]
        ups = [KeyInput(KeyPhase.UP, down.key) for holder, down in self._keys.values() if holder is owner]
        return [*cancels, *ups]

    def _down(self, down: PointerInput, owner: object, room: bool) -> Verdict:
        pointer = down.id
        others = self._forget_refusal(down)
        if not room or (pointer not in self.buttons and len(self.buttons) >= self._limit):
            return self._refuse(pointer, (*others, down.button))
        self.buttons.setdefault(pointer, {})[down.button] = down
        self._latest[pointer] = owner, down
        return Verdict.ACCEPT

    def _end(self, end: PointerInput, room: bool) -> Verdict:
        pointer = end.id
        held = self.buttons.get(pointer, {})
        refused = self._refused.get(pointer, ())
        if end.phase is Phase.CANCEL:
            owed, unwanted = bool(held), bool(refused)
            held.clear()
            self._refused.pop(pointer, None)
        else:
            owed, unwanted = held.pop(end.button, None) is not None, end.button in refused
            self._forget_refusal(end)
        if owed and not held:
            del self.buttons[pointer], self._latest[pointer]
        return Verdict.ACCEPT if owed or (room and not unwanted) else Verdict.DROP

    def _key(self, key: KeyInput, owner: object, room: bool) -> Verdict:
        name = key.key.lower()
        unwanted = self._refused.pop(name, None) is not None
        if key.phase is KeyPhase.UP:
            owed = self._keys.pop(name, None) is not None
            return Verdict.ACCEPT if owed or (room and not unwanted) else Verdict.DROP
        if not room or (name not in self._keys and len(self._keys) >= self._limit):
            return self._refuse(name, ())
        self._keys[name] = owner, key
        return Verdict.ACCEPT

    def _refuse(self, what: PointerId | str, buttons: tuple[Button, ...]) -> Verdict:
        self._refused[what] = buttons
        if len(self._refused) > self._limit:
            self._refused.popitem(last=False)
        return Verdict.REFUSE

    def _forget_refusal(self, item: PointerInput) -> tuple[Button, ...]:
        """Forget that this button was refused, and return the pointer's other refused buttons."""
        others = tuple(button for button in self._refused.pop(item.id, ()) if button is not item.button)
        if others:
            self._refused[item.id] = others
        return others
