"""The sensors that watch the keyboard. They hear every key, wherever in the scene they are attached."""

from abc import ABC, abstractmethod
from typing import Any

from pickframe.events.streams import Stream
from pickframe.events.values import EventType, KeyEvent
from pickframe_renderer import checks
from pickframe_renderer.fields import Field

from .sensor import Sensor, Switch

_NAMES = [f"F{n}" for n in range(1, 13)] + [
    "Home",
    "End",
    "PageUp",
    "PageDown",
    "ArrowUp",
    "ArrowDown",
    "ArrowLeft",
    "ArrowRight",
]
_ACTION_KEYS = {name: number for number, name in enumerate(_NAMES, 1)}
_CHARACTERS = {"Enter": "\n", "Tab": "\t", "Backspace": "\b", "Escape": "\x1b", "Delete": "\x7f"}


class KeyboardSensor(Sensor, ABC):
    @abstractmethod
    def _take(self, event: KeyEvent) -> None: ...


class KeySensor(KeyboardSensor):
    """`key_press` and `key_release` carry a character, and `is_active` holds while any key is down.

    Action keys are numbers: F1 to F12 are 1 to 12, then Home, End, PageUp, PageDown, Up, Down, Left and Right.
    """

    def __init__(self, **fields: Any) -> None:
        self.key_press, self.key_release = Stream[str](), Stream[str]()
        self.action_key_press, self.action_key_release = Stream[int](), Stream[int]()
        self.shift_key, self.control_key, self.alt_key = Switch(), Switch(), Switch()
        self._switches = {"Shift": self.shift_key, "Control": self.control_key, "Alt": self.alt_key}
        self._down: set[str] = set()
        super().__init__(**fields)

    def _take(self, event: KeyEvent) -> None:
        if event.type is EventType.CHAR:
            return
        key, pressed = event.key, event.type is EventType.KEY_DOWN
        # Shift may be let go before a letter is, which changes the letter's case.
        (self._down.add if pressed else self._down.discard)(key.lower())
        if pressed:
            self._is_active._set(True)
        if key in self._switches:
            self._switches[key]._set(pressed and self._is_working())
        elif key in _ACTION_KEYS:
            (self.action_key_press if pressed else self.action_key_release)._emit(_ACTION_KEYS[key])
        elif len(character := _CHARACTERS.get(key, key)) == 1:
            (self.key_press if pressed else self.key_release)._emit(character)
        if not self._down:
            self._is_active._set(False)

    def _stop(self) -> None:
        self._down.clear()
        for switch in (*self._switches.values(), self._is_active):
            switch._set(False)


class StringSensor(KeyboardSensor):
    """A line of text. `entered_text` is all of it at each change; Enter sends `final_text` and Escape drops it."""

    deletion_allowed = Field(True, checks.flag)

    def __init__(self, **fields: Any) -> None:
        self.entered_text, self.final_text = Stream[str](), Stream[str]()
        self._text = ""
        super().__init__(**fields)

    def _take(self, event: KeyEvent) -> None:
        if event.type is EventType.CHAR:
            if typed := "".join(letter for letter in event.key if letter >= " " and letter != "\x7f"):
                self._text += typed
                self._is_active._set(True)
                if self._is_working():
                    self.entered_text._emit(self._text)
        elif event.type is EventType.KEY_DOWN:
            if event.key == "Backspace" and self.deletion_allowed and self._text:
                self._text = self._text[:-1]
                self.entered_text._emit(self._text)
            elif event.key in ("Enter", "Escape"):
                if event.key == "Enter":
                    self.final_text._emit(self._text)
                self._stop()

    def _stop(self) -> None:
        self._text = ""
        self._is_active._set(False)
