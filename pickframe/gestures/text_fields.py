"""Which one text field hears a key, and whether that key is part of a secret."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass

from pickframe.scene import Node
from pickframe.scene.core.ancestry import is_hidden, lineage
from pickframe.scene.events import EventType, KeyEvent
from pickframe_input import Modifier
from pickframe_input.log.secrets import KEPT_KEYS, STAND_IN

from .known_secrets import KnownSecrets
from .sensors.keys import StringSensor

HOTKEY_PAUSE = 5.0
"""Seconds without a key, after which a lone character is taken for a hotkey and not for the start of a secret."""


@dataclass(slots=True, eq=False)
class Verdict:
    """Whether some input is part of a secret. `is_secret` is None while that is not known."""

    is_secret: bool | None = None


class TextFields:
    """The `StringSensor`s of an app's scenes. `nodes` is kept up to date with the nodes that have one."""

    def __init__(self, nodes: Collection[Node], clock: Callable[[], float]) -> None:
        self._nodes, self._clock = nodes, clock
        self.known = KnownSecrets()
        self._recent: StringSensor | None = None  # the last to have the focus or a character
        self._secrets: dict[StringSensor, None] = {}  # an ordered set of the secret fields that may hold text
        self._hidden: list[StringSensor] = []  # those of them that have been hidden since the last sweep
        self._is_interrupted = False  # by a press, in the middle of a secret
        self._doubt, self._doubt_ends = Verdict(False), 0.0  # about keys that may be hotkeys
        self._withheld: list[KeyEvent] = []  # the one character among them

    @property
    def shows_secret(self) -> bool:
        return any(field.secret and self._shows(field) for node in self._nodes for field in node.attached(StringSensor))

    @property
    def holds_secret(self) -> bool:
        return any(field.text for field in self._secrets)

    def press(self, focused: Node | None) -> None:
        """A press is about to move the focus, and the user may type on without having noticed."""
        self._recent = (field_on(lineage(focused)) if focused else None) or self._recent
        self._is_interrupted = self.holds_secret
        self._remember(self._secrets)
        self.end_doubt()

    def without_focus(self, nodes: Iterable[Node], is_pushed: bool) -> StringSensor | None:
        """The field among `nodes` that hears a key while no node has the focus. A press on a keypad clears that."""
        shown = [field for node in nodes for field in node.attached(StringSensor) if self._shows(field)]
        shown.sort(key=lambda field: field is not self._recent)
        secret = [field for field in shown if field.secret]
        if not secret or (is_pushed and shown[0] is self._recent):
            return next(iter(shown), None)
        return max(secret, key=lambda field: bool(field.text))

    def take(self, event: KeyEvent, field: StringSensor | None, may_be_hotkey: bool) -> tuple[Verdict, list[KeyEvent]]:
        """Say whether a key for `field` is part of a secret, and give the events that the field is to hear now."""
        if event.type is EventType.KEY_DOWN and event.key in ("Enter", "Escape", "Tab"):
            self._is_interrupted = False
            self._remember(self._secrets)
        if field and event.type is EventType.CHAR:
            self._recent = field
        is_begun = self.holds_secret
        is_for_secret = field is not None and field.secret
        if field and is_for_secret:
            self._secrets[field] = None
        if is_for_secret and may_be_hotkey and not is_begun:
            return self._take_in_doubt(event)
        self.end_doubt()
        return Verdict(is_for_secret or (self._is_interrupted and is_begun)), [event]

    def end_doubt(self, only_if_due: bool = False) -> None:
        """Take the keys that are in doubt for hotkeys."""
        if self._doubt.is_secret is None and not (only_if_due and self._clock() < self._doubt_ends):
            self._doubt.is_secret = False

    def note_hidden(self) -> None:
        """Note the secret fields that do not show now, since they may show again before the next sweep."""
        for field in [field for field in self._secrets if not self._shows(field)]:
            del self._secrets[field]
            self._remember([field])
            self._hidden.append(field)
            self.end_doubt()

    def take_hidden(self) -> list[StringSensor]:
        """The secret fields that hold text and have been hidden or removed since the last call."""
        if self._recent and self._recent.node not in self._nodes:
            self._recent = None
        hidden, self._hidden = self._hidden, []
        return [field for field in hidden if field.text]

    def _take_in_doubt(self, event: KeyEvent) -> tuple[Verdict, list[KeyEvent]]:
        """The first character is kept from the field until a second one, Enter or Backspace makes it a secret."""
        self.end_doubt(only_if_due=True)
        if self._doubt.is_secret is not None:
            self._doubt, self._withheld = Verdict(), []
        self._doubt_ends = self._clock() + HOTKEY_PAUSE
        is_character, is_down = event.type is EventType.CHAR, event.type is EventType.KEY_DOWN
        if is_character and not self._withheld and len(event.key) == 1 and event.key != STAND_IN:
            self._withheld = [event]
            return self._doubt, []
        if is_character or (is_down and self._withheld and event.key in ("Enter", "Backspace")):
            self._doubt.is_secret = True
            return self._doubt, [*self._withheld, event]
        was_shortcut = not (is_down or self._withheld) and len(event.key) == 1 and event.modifiers - {Modifier.SHIFT}
        if was_shortcut or (is_down and event.key in KEPT_KEYS):
            self.end_doubt()
        return self._doubt, [event]

    def _remember(self, fields: Iterable[StringSensor]) -> None:
        """The program may take their text now, and keep it."""
        for field in fields:
            self.known.add(field.text)

    def _shows(self, field: StringSensor) -> bool:
        return field.enabled and field.node is not None and field.node in self._nodes and not is_hidden(field.node)


def field_on(nodes: Iterable[Node]) -> StringSensor | None:
    """The enabled field of the first of these nodes that has one. Of several there, a secret one comes first."""
    for node in nodes:
        if fields := [field for field in node.attached(StringSensor) if field.enabled]:
            return max(fields, key=lambda field: field.secret)
    return None
