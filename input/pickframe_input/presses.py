"""The queue's record of held presses and keys, which decides what input from any source is let in or dropped."""

from collections import OrderedDict
from collections.abc import Iterable
from enum import Enum, auto
from typing import Any, NamedTuple

from .values import Button, Device, Input, KeyInput, KeyPhase, Phase, PointerId, PointerInput


class Verdict(Enum):
    """What becomes of an input."""

    ACCEPT = auto()
    REFUSE = auto()  # The push raises an error.
    DROP = auto()  # No error is raised, since this is the rest of a press that was refused.
    WITHHOLD = auto()  # No error is raised, since the gate has kept this input, or its press, for the host.


class Press(NamedTuple):
    """A button's down, and the source that pushed it, or None for `InputQueue.push`."""

    down: PointerInput
    owner: object
    is_withheld: bool = False


class Presses:
    """Keeps presses whole: an accepted one gets its end, and nothing of a refused or withheld one gets in.

    At most `limit` held pointers, held keys and refusals are remembered. A button or key belongs to the `owner`
    that pushed its latest down, so that it can be ended when that owner goes away. Not thread-safe.
    """

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self.buttons: dict[PointerId, dict[Button, Press]] = {}
        """The accepted presses that are still held, by pointer."""
        self._latest: dict[PointerId, PointerInput] = {}  # Where a cancel for each of those pointers would be.
        # Keys are stored by lower-case name, since shift may change between a key's down and its up.
        self._keys: dict[str, tuple[object, KeyInput]] = {}
        self._refused: OrderedDict[PointerId | str, dict[Button, Press]] = OrderedDict()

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
            self._latest[pointer] = item
        if item.phase is Phase.UP or item.phase is Phase.CANCEL:
            return self._end(item, room)
        # A finger that is not down may belong to a refusal too old to be remembered.
        if not held and (pointer in self._refused or (not room and item.device is Device.TOUCH)):
            if not self._is_withheld(pointer):
                return Verdict.DROP
            return Verdict.ACCEPT if room and item.phase is Phase.LEAVE else Verdict.WITHHOLD
        return Verdict.ACCEPT if room else Verdict.REFUSE

    def for_gate(self, inputs: Iterable[Input]) -> list[bool]:
        """For each of these in turn, whether a gate decides on it. An end, or a move of a press, follows its down."""
        pressed: dict[PointerId, set[Button]] = {}
        asked = []
        for item in inputs:
            if not isinstance(item, PointerInput):
                asked.append(not (isinstance(item, KeyInput) and item.phase is KeyPhase.UP))
                continue
            buttons = pressed.setdefault(item.id, {*self.buttons.get(item.id, ()), *self._refused.get(item.id, ())})
            asked.append(item.phase is Phase.DOWN or (item.phase is Phase.MOVE and not buttons))
            if item.phase is Phase.DOWN:
                buttons.add(item.button)
            elif item.phase is Phase.UP:
                buttons.discard(item.button)
            elif item.phase is Phase.CANCEL:
                buttons.clear()
        return asked

    def withhold(self, item: Input, owner: object) -> None:
        """Note an input that a gate has kept back, so that the rest of its press is kept back too."""
        if isinstance(item, KeyInput) and item.phase is KeyPhase.DOWN:
            self._refuse(item.key.lower(), {})
        elif isinstance(item, PointerInput) and item.phase is Phase.DOWN:
            self._refuse(item.id, self._refused.pop(item.id, {}) | {item.button: Press(item, owner, is_withheld=True)})

    def forget_refused(self, owner: object) -> None:
        """`owner` has gone, so no release will come to let the moves of its pointers in again."""
        for press in [press for row in self._refused.values() for press in row.values() if press.owner is owner]:
            _remove(self._refused, press.down.id, press.down.button)

    def held_by(self, owner: object, pointer: PointerId) -> set[Button]:
        """The buttons that `owner` has yet to release. A refused press counts, since only its release clears it."""
        presses = *self.buttons.get(pointer, {}).values(), *self._refused.get(pointer, {}).values()
        return {press.down.button for press in presses if press.owner is owner}

    def latest_of(self, owner: object) -> list[PointerInput]:
        """The latest input of each pointer that `owner` holds."""
        return [self._latest[key] for key, row in self.buttons.items() if any(x.owner is owner for x in row.values())]

    def drop_press(self, item: PointerInput, owner: object) -> None:
        """Let in nothing more of this pointer's press."""
        self._refuse(item.id, {item.button: Press(item, owner)})

    def ends(self, owner: object) -> list[Input]:
        """A cancel for each pointer, and an up for each key, that `owner` holds."""
        held = self.latest_of(owner)
        cancels = [PointerInput(Phase.CANCEL, last.x, last.y, last.pointer, last.device) for last in held]
        ups = [KeyInput(KeyPhase.UP, down.key) for holder, down in self._keys.values() if holder is owner]
        return [*cancels, *ups]

    def _is_withheld(self, pointer: PointerId) -> bool:
        return any(press.is_withheld for press in self._refused.get(pointer, {}).values())

    def _down(self, down: PointerInput, owner: object, room: bool) -> Verdict:
        pointer, press = down.id, Press(down, owner)
        if not room or (pointer not in self.buttons and len(self.buttons) >= self._limit):
            return self._refuse(pointer, self._refused.pop(pointer, {}) | {down.button: press})
        _remove(self._refused, pointer, down.button)
        self.buttons.setdefault(pointer, {})[down.button] = press
        self._latest[pointer] = down
        return Verdict.ACCEPT

    def _end(self, end: PointerInput, room: bool) -> Verdict:
        pointer, button = end.id, None if end.phase is Phase.CANCEL else end.button
        if button is None and room and self._is_withheld(pointer):
            del self._refused[pointer]  # A cancel also ends the hover, so a gate never keeps one back.
        was_held, was_refused = _remove(self.buttons, pointer, button), _remove(self._refused, pointer, button)
        if pointer not in self.buttons:
            self._latest.pop(pointer, None)
        return Verdict.ACCEPT if was_held or (room and not was_refused) else Verdict.DROP

    def _key(self, key: KeyInput, owner: object, room: bool) -> Verdict:
        name = key.key.lower()
        was_refused = self._refused.pop(name, None) is not None
        if key.phase is KeyPhase.UP:
            was_held = self._keys.pop(name, None) is not None
            return Verdict.ACCEPT if was_held or (room and not was_refused) else Verdict.DROP
        if not room or (name not in self._keys and len(self._keys) >= self._limit):
            return self._refuse(name, {})
        self._keys[name] = owner, key
        return Verdict.ACCEPT

    def _refuse(self, what: PointerId | str, presses: dict[Button, Press]) -> Verdict:
        self._refused[what] = presses
        if len(self._refused) > self._limit:
            self._refused.popitem(last=False)
        return Verdict.REFUSE


def _remove(table: dict[Any, dict[Button, Press]], pointer: PointerId, button: Button | None) -> bool:
    """Remove one of a pointer's presses, or all of them if `button` is None. Returns whether there was any."""
    presses = table.get(pointer, {})
    found = bool(presses) if button is None else presses.pop(button, None) is not None
    if button is None or not presses:
        table.pop(pointer, None)
    return found
