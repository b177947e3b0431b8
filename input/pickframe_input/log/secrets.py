"""Keeping what is typed into a secret field out of a log."""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, replace

from ..values import KeyInput, KeyPhase, Modifier, Phase, PointerInput, WheelInput
from .records import CancelAll, Record, Update

STAND_IN = "*"

_MOVING = {"Tab", "Home", "End", "PageUp", "PageDown", "ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight"}
_KEPT = {*_MOVING, "Enter", "Backspace", "Escape", "Delete", "Insert", "ContextMenu", *(f"F{n}" for n in range(1, 36))}
# These tell capitals, symbols and accents from plain letters. Windows reports AltGr as Control and Alt, and the
# sources call a dead key Unidentified.
_DROPPED = {"Shift", "CapsLock", "NumLock", "Alt", "AltGraph", "Control", "Meta", "Dead", "Compose", "Unidentified"}


@dataclass(slots=True)
class _Key:
    """A key input that is held back. `secret` is None until it has been dispatched."""

    input: KeyInput
    secret: bool | None = None


class SecretKeys:
    """Passes a log's records on in order, with secret keys masked.

    Whether a key is secret is known only as it is dispatched, so it waits until then, and so does all that follows it.
    """

    def __init__(self) -> None:
        self._waiting: deque[Record | _Key] = deque()
        self._unjudged: deque[_Key] = deque()
        self._handed_over = 0  # how many of those an update has taken to dispatch
        self._mask = _Mask()

    def add(self, records: Iterable[Record]) -> list[Record]:
        """Take these records, and give all that can be written now."""
        for record in records:
            if isinstance(record, Update | CancelAll):
                self._mask_unjudged(self._handed_over)  # an error cut the last update short, and they are lost
                self._handed_over = len(self._unjudged)
            if isinstance(record, KeyInput):
                self._unjudged.append(_Key(record))
                self._waiting.append(self._unjudged[-1])
            else:
                self._waiting.append(record)
        ready: list[Record] = []
        while self._waiting:
            first = self._waiting[0]
            if not isinstance(first, _Key):
                ready.append(self._mask.other(first))
            elif (secret := self._is_secret(first)) is None:
                break
            else:
                ready += self._mask.key(first.input, secret)
            self._waiting.popleft()
        return ready

    def judge(self, key: str, secret: bool) -> None:
        """Say that the next key is being dispatched, and whether to a secret field."""
        if self._unjudged and self._unjudged[0].input.key == key:
            self._unjudged.popleft().secret = secret
            self._handed_over = max(self._handed_over - 1, 0)

    def mask_the_rest(self) -> None:
        """Count every key that has not been dispatched as secret."""
        self._mask_unjudged(len(self._unjudged))

    def _mask_unjudged(self, count: int) -> None:
        for _ in range(count):
            self._unjudged.popleft().secret = True

    def _is_secret(self, first: _Key) -> bool | None:
        """A key's down may itself move the focus to a secret field, which then gets its character."""
        if first.secret is False and first.input.phase is KeyPhase.DOWN and first.input.key not in _KEPT:
            following = self._waiting[1] if len(self._waiting) > 1 else None
            if isinstance(following, _Key) and following.input.phase is KeyPhase.CHAR:
                return following.secret
        return first.secret


class _Mask:
    """Masks records one at a time. It remembers the keys that are held, so that an up goes as its down did."""

    def __init__(self) -> None:
        # By lower-case name, since Shift may change between a key's down and its up.
        self._shown: dict[str, str] = {}
        self._masked: set[str] = set()
        self._dropped: set[str] = set()
        self._after_masked_down = self._hides_modifiers = False

    def key(self, item: KeyInput, secret: bool) -> list[KeyInput]:
        after_masked_down, self._after_masked_down = self._after_masked_down, False
        if item.phase is KeyPhase.CHAR:
            if not (secret or after_masked_down):
                return [item]
            text = "".join(letter if letter < " " or letter == "\x7f" else STAND_IN for letter in item.key)
            return [*self._release_modifiers(item), replace(item, key=text, modifiers=frozenset())]
        if item.key in _KEPT:
            shows_shift = not secret or item.key in _MOVING
            return [item if shows_shift else replace(item, modifiers=item.modifiers - {Modifier.SHIFT})]
        return self._down(item, secret) if item.phase is KeyPhase.DOWN else self._up(item, secret)

    def other(self, record: Record) -> Record:
        """A mouse that is nudged while its user types would show when Shift is held. A press or a wheel needs it."""
        if self._hides_modifiers and isinstance(record, PointerInput | WheelInput):
            if isinstance(record, PointerInput) and record.phase in (Phase.MOVE, Phase.LEAVE):
                return replace(record, modifiers=frozenset())
            self._hides_modifiers = False
        return record

    def _down(self, item: KeyInput, secret: bool) -> list[KeyInput]:
        name = item.key.lower()
        if not (secret or name in self._masked or name in self._dropped):  # those are repeats of a secret key
            self._shown[name] = item.key
            return [item]
        if item.key in _DROPPED:
            self._dropped.add(name)
            self._hides_modifiers = True
            return []
        self._masked.add(name)
        self._after_masked_down = True
        return [*self._release_modifiers(item), KeyInput(KeyPhase.DOWN, STAND_IN, time=item.time)]

    def _up(self, item: KeyInput, secret: bool) -> list[KeyInput]:
        name = item.key.lower()
        shown = self._shown.pop(name, None) is not None
        ups = [replace(item, modifiers=frozenset()) if secret else item] if shown else []
        if item.key in _DROPPED:
            dropped = name in self._dropped
            self._dropped.discard(name)
            self._hides_modifiers &= bool(self._dropped)
            return ups if shown or dropped or secret else [item]
        if name in self._masked:
            self._masked.remove(name)
        elif shown or not (secret or self._masked):
            return ups or [item]
        elif self._masked:  # Shift has renamed it: what went down as "!" comes up as "1"
            self._masked.remove(min(self._masked, key=str.isalpha))
        return [*ups, KeyInput(KeyPhase.UP, STAND_IN, time=item.time)]

    def _release_modifiers(self, item: KeyInput) -> list[KeyInput]:
        """Ups for the modifiers that were held before the secret began, whose true ups would show which were used."""
        held = [key for key in self._shown.values() if key in _DROPPED]
        for key in held:
            del self._shown[key.lower()]
            self._dropped.add(key.lower())
            self._hides_modifiers = True
        return [KeyInput(KeyPhase.UP, key, time=item.time) for key in held]
