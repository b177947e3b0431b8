"""SDL's keys and modifiers under the DOM's names."""

import sys
from collections.abc import Callable
from typing import Any

from .sdl_library import sdl2
from .values import Input, KeyInput, KeyPhase, Modifier

_SAME = "Backspace CapsLock Clear Delete End Escape Help Home Insert PageDown PageUp Pause PrintScreen ScrollLock Tab"
_RENAMED = {
    **{name.upper(): name for name in (*_SAME.split(), *(f"F{number}" for number in range(1, 25)))},
    **{side.upper(): f"Arrow{side}" for side in ("Left", "Right", "Up", "Down")},
    **{f"{side}{key}": name for side in "LR" for key, name in (("SHIFT", "Shift"), ("CTRL", "Control"))},
    **{f"{side}{key}": name for side in "LR" for key, name in (("ALT", "Alt"), ("GUI", "Meta"))},
    **{f"KP_{digit}": str(digit) for digit in range(10)},
    **dict(zip(("KP_DIVIDE", "KP_MULTIPLY", "KP_MINUS", "KP_PLUS", "KP_PERIOD", "KP_EQUALS"), "/*-+.=", strict=True)),
    "APPLICATION": "ContextMenu",
    "KP_ENTER": "Enter",
    "MODE": "AltGraph",
    "NUMLOCKCLEAR": "NumLock",
    "RETURN": "Enter",
}
_NAMES = {getattr(sdl2, f"SDLK_{theirs}"): ours for theirs, ours in _RENAMED.items()}
_KEYPAD = "Insert End ArrowDown PageDown ArrowLeft Clear ArrowRight Home ArrowUp PageUp Delete"
_NAVIGATION = {
    getattr(sdl2, f"SDLK_KP_{key}"): name for key, name in zip((*range(10), "PERIOD"), _KEYPAD.split(), strict=True)
}
_MODIFIERS = {
    sdl2.KMOD_SHIFT: Modifier.SHIFT,
    sdl2.KMOD_CTRL: Modifier.CONTROL,
    sdl2.KMOD_ALT: Modifier.ALT,
    sdl2.KMOD_GUI: Modifier.META,
}


class Keyboard:
    """Turns SDL's key and text events into input. Each down gets an up, with the same name."""

    def __init__(self, push: Callable[[Input], None]) -> None:
        self._push = push
        self._held: dict[int, str] = {}  # by scancode
        self._bits = 0
        self.modifiers: frozenset[Modifier] = frozenset()
        """As of the latest key event. SDL's own record is ahead of the events that still wait."""

    def key(self, event: Any) -> None:
        """Push a key press or release. A repeat is another down, with no up before it."""
        key = event.keysym
        self._bits = key.mod
        self.modifiers = frozenset(modifier for bits, modifier in _MODIFIERS.items() if key.mod & bits)
        if event.type == sdl2.SDL_KEYDOWN:
            self._push(KeyInput(KeyPhase.DOWN, self._held.setdefault(key.scancode, _name(key)), self.modifiers))
        elif key.scancode in self._held:
            self._push(KeyInput(KeyPhase.UP, self._held.pop(key.scancode), self.modifiers))

    def type(self, event: Any) -> None:
        """Push typed text, unless it came of a shortcut."""
        # The right Alt may be AltGr, which types. Windows reports it with control, and on macOS either Option types.
        types = self._bits & (sdl2.KMOD_ALT if sys.platform == "darwin" else sdl2.KMOD_RALT)
        if event.text and (types or self.modifiers <= {Modifier.SHIFT}):
            self._push(KeyInput(KeyPhase.CHAR, event.text.decode(errors="replace"), self.modifiers))

    def release_all(self) -> None:
        self._bits, self.modifiers = 0, frozenset()
        while self._held:
            self._push(KeyInput(KeyPhase.UP, self._held.popitem()[1]))


def _name(key: Any) -> str:
    if key.sym in _NAVIGATION and not key.mod & sdl2.KMOD_NUM and sys.platform != "darwin":  # a Mac has no NumLock
        return _NAVIGATION[key.sym]
    if key.sym in _NAMES:
        return _NAMES[key.sym]
    if not 0x20 <= key.sym <= sys.maxunicode:
        return "Unidentified"
    name = chr(key.sym)
    if not key.mod & sdl2.KMOD_SHIFT:  # to SDL, AltGr is the mode key or the right Alt
        return (_symbol_ahead() or name) if key.mod & (sdl2.KMOD_MODE | sdl2.KMOD_RALT) else name
    return _symbol_ahead() or (name.upper() if len(name.upper()) == 1 else name)


def _symbol_ahead() -> str | None:
    """The one character that the key being handled types, which SDL has queued behind it."""
    event = sdl2.SDL_Event()
    sdl2.SDL_PeepEvents(event, 1, sdl2.SDL_PEEKEVENT, sdl2.SDL_KEYDOWN, sdl2.SDL_TEXTINPUT)
    text = event.text.text.decode(errors="replace") if event.type == sdl2.SDL_TEXTINPUT else ""
    return text if len(text) == 1 else None
