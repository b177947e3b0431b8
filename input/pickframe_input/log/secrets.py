"""The stand-ins that a log holds for the keys of a secret."""

from dataclasses import replace
from typing import TypeVar, cast

from ..values import KeyInput, KeyPhase, Modifier, Phase, PointerInput, WheelInput
from .records import Record

_Record = TypeVar("_Record", bound=Record)

STAND_IN = "*"

MOVING_KEYS = {"Tab", "Home", "End", "PageUp", "PageDown", "ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight"}
_EDITING = {"Enter", "Backspace", "Escape", "Delete", "Insert", "ContextMenu"}
KEPT_KEYS = {*MOVING_KEYS, *_EDITING, *(f"F{n}" for n in range(1, 36))}
# These tell capitals, symbols and accents from plain letters. Windows reports AltGr as Control and Alt, and the
# sources call a dead key Unidentified.
_DROPPED = {"Shift", "CapsLock", "NumLock", "Alt", "AltGraph", "Control", "Meta", "Dead", "Compose", "Unidentified"}


class KeyMask:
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
        if item.key in KEPT_KEYS:
            shows_shift = not secret or item.key in MOVING_KEYS
            return [item if shows_shift else replace(item, modifiers=item.modifiers - {Modifier.SHIFT})]
        return self._down(item, secret) if item.phase is KeyPhase.DOWN else self._up(item, secret)

    def other(self, record: _Record) -> _Record:
        """A mouse that is nudged while its user types would show when Shift is held. A press or a wheel needs it."""
        if self._hides_modifiers and isinstance(record, PointerInput | WheelInput):
            if isinstance(record, PointerInput) and record.phase in (Phase.MOVE, Phase.LEAVE, Phase.PALM):
                return cast("_Record", replace(record, modifiers=frozenset()))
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
