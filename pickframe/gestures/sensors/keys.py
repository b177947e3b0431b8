"""The sensors that watch the keyboard."""

from abc import ABC, abstractmethod
from typing import Any

from unicode_segmentation_rs import graphemes

from pickframe.scene.behavior import is_working
from pickframe.scene.events import EventType, KeyEvent
from pickframe_common import checks
from pickframe_common.fields import Field

from .sensor import Output, Sensor, Switch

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
    """It hears keys while its node, or one below that, has the focus, and also while no node has."""

    @abstractmethod
    def _take(self, event: KeyEvent, has_keys: bool) -> None:
        """Unless it `has_keys`, the event is a key coming up after the focus has gone elsewhere."""


class KeySensor(KeyboardSensor):
    """`key_press` and `key_release` carry a character, and `is_active` holds while any key is down.

    Action keys are numbers: F1 to F12 are 1 to 12, then Home, End, PageUp, PageDown, Up, Down, Left and Right.
    """

    def __init__(self, **fields: Any) -> None:
        self.key_press, self.key_release = Output[str](self._outbox), Output[str](self._outbox)
        self.action_key_press, self.action_key_release = Output[int](self._outbox), Output[int](self._outbox)
        self.shift_key, self.control_key, self.alt_key = (
            Switch(self._outbox),
            Switch(self._outbox),
            Switch(self._outbox),
        )
        self._switches = {"Shift": self.shift_key, "Control": self.control_key, "Alt": self.alt_key}
        self._down: set[str] = set()
        super().__init__(**fields)

    def _take(self, event: KeyEvent, has_keys: bool) -> None:
        key, pressed = event.key, event.type is EventType.KEY_DOWN
        if event.type is EventType.CHAR or not (has_keys or self._held_as(key.lower()) in self._down):
            return
        if pressed:
            self._down.add(key.lower())
            self._is_active.set(True)
        else:
            self._down.discard(self._held_as(key.lower()))
        if not is_working(self):  # a subscriber has disabled it
            return
        if key in self._switches:
            self._switches[key].set(pressed)
        elif key in _ACTION_KEYS:
            (self.action_key_press if pressed else self.action_key_release).send(_ACTION_KEYS[key])
        elif len(character := _CHARACTERS.get(key, key)) == 1:
            (self.key_press if pressed else self.key_release).send(character)
        if not self._down:
            self._is_active.set(False)

    def _held_as(self, key: str) -> str:
        if key not in self._down and len(key) == 1 and not key.isalpha():
            # Shift renames a key while it is held: what went down as "!" comes up as "1".
            return min((held for held in self._down if len(held) == 1 and not held.isalpha()), default=key)
        return key

    def _stop(self) -> None:
        self._down.clear()
        for switch in (*self._switches.values(), self._is_active):
            switch.set(False)


class StringSensor(KeyboardSensor):
    """A line of text. `entered_text` is all of it at each change; Enter sends `final_text` and Escape drops it.

    While a `secret` one hears the keys, a log holds a fixed stand-in for each character, and a replay types those.
    Its text is dropped when its node is hidden or removed. No hidden field hears keys, and only one field hears each.
    """

    secret = Field(False, checks.flag)
    deletion_allowed = Field(True, checks.flag)

    def __init__(self, **fields: Any) -> None:
        self.entered_text, self.final_text = Output[str](self._outbox), Output[str](self._outbox)
        self._text = ""
        super().__init__(**fields)

    @property
    def text(self) -> str:
        """The line so far. Set it to have the user edit some text; that sends nothing."""
        return self._text

    @text.setter
    def text(self, text: str) -> None:
        self._text = checks.text("text", text)

    def _take(self, event: KeyEvent, has_keys: bool) -> None:
        if event.type is EventType.CHAR:
            if typed := "".join(letter for letter in event.key if letter >= " " and letter != "\x7f"):
                self._text += typed
                self._is_active.set(True)
                if is_working(self):
                    self.entered_text.send(self._text)
        elif event.type is EventType.KEY_DOWN:
            if event.key == "Backspace" and self.deletion_allowed and self._text:
                # A lone surrogate, which the segmenter refuses, counts as a character.
                last = graphemes(self._text.encode(errors="replace").decode(), True)[-1]
                self._text = self._text[: -len(last)]
                self.entered_text.send(self._text)
            elif event.key in ("Enter", "Escape"):
                if event.key == "Enter":
                    self.final_text.send(self._text)
                self._stop()

    def _stop(self) -> None:
        self._text = ""
        self._is_active.set(False)
