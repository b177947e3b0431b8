"""Which one text field hears a key, and whether that key is part of a secret."""

from collections.abc import Collection, Iterable

from pickframe.scene import Node, Scene
from pickframe.scene.core.ancestry import is_hidden, lineage
from pickframe_input import KeyInput, KeyPhase

from .sensors.keys import StringSensor, has_text


class TextFields:
    """The `StringSensor`s of an app's scenes. `nodes` is kept up to date with the nodes that have one."""

    def __init__(self, nodes: Collection[Node]) -> None:
        self._nodes = nodes
        self._recent: StringSensor | None = None  # the last to have the focus or a key
        self._secrets: dict[StringSensor, None] = {}  # an ordered set of the secret fields that may hold text
        self._hidden: list[StringSensor] = []  # those of them that have been hidden since the last sweep
        self._is_interrupted = False  # by a press, in the middle of a secret

    @property
    def shows_secret(self) -> bool:
        return any(field.secret and self._shows(field) for node in self._nodes for field in node.attached(StringSensor))

    def press(self, focused: Node | None) -> None:
        """A press is about to move the focus, and the user may type on without having noticed."""
        self._recent = (field_on(lineage(focused)) if focused else None) or self._recent
        self._is_interrupted = any(map(has_text, self._secrets))

    def without_focus(self, nodes: Iterable[Node], is_pushed: bool, has_hotkeys: bool) -> StringSensor | None:
        """The field among `nodes` that hears a key while no node has the focus. A press on a keypad clears that."""
        shown = [field for node in nodes for field in node.attached(StringSensor) if self._shows(field)]
        shown.sort(key=lambda field: field is not self._recent)
        secret = [field for field in shown if field.secret]
        if not secret or (is_pushed and shown[0] is self._recent):
            return next(iter(shown), None)
        # A field on a scene cannot have the focus, so it could never begin if it gave way to hotkeys.
        ready = (field for field in secret if is_pushed or not has_hotkeys or isinstance(field.node, Scene))
        return next(filter(has_text, secret), next(ready, None))

    def take(self, item: KeyInput, field: StringSensor | None) -> bool:
        """Note that `field` is about to hear a key, and say whether the key is part of a secret."""
        if item.phase is KeyPhase.DOWN and item.key in ("Enter", "Escape", "Tab"):
            self._is_interrupted = False
        self._recent = field or self._recent
        if field and field.secret:
            self._secrets[field] = None
            return True
        return self._is_interrupted and any(map(has_text, self._secrets))

    def note_hidden(self) -> None:
        """Note the secret fields that do not show now, since they may show again before the next sweep."""
        for field in [field for field in self._secrets if not self._shows(field)]:
            del self._secrets[field]
            self._hidden.append(field)

    def take_hidden(self) -> list[StringSensor]:
        """The secret fields that hold text and have been hidden or removed since the last call."""
        if self._recent and self._recent.node not in self._nodes:
            self._recent = None
        hidden, self._hidden = self._hidden, []
        return list(filter(has_text, hidden))

    def _shows(self, field: StringSensor) -> bool:
        return field.enabled and field.node is not None and field.node in self._nodes and not is_hidden(field.node)


def field_on(nodes: Iterable[Node]) -> StringSensor | None:
    """The enabled field of the first of these nodes that has one. Of several there, a secret one comes first."""
    for node in nodes:
        if fields := [field for field in node.attached(StringSensor) if field.enabled]:
            return max(fields, key=lambda field: field.secret)
    return None
