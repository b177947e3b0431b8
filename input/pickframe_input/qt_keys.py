"""Qt's keys and modifiers under the DOM's names."""

import sys
import unicodedata
from collections.abc import Callable

from . import qt_binding  # noqa: F401
from .values import MAX_KEY_LENGTH, Input, KeyInput, KeyPhase, Modifier

# isort: split
from qtpy.QtCore import QCoreApplication, QEvent, Qt
from qtpy.QtGui import QInputEvent, QKeyEvent

_SAME = (
    "Alt Backspace CapsLock Clear Control Delete End Enter Escape Help Home Insert Meta NumLock PageDown PageUp "
    "Pause ScrollLock Shift Tab"
)
_RENAMED = {
    **{name: name for name in (*_SAME.split(), *(f"F{number}" for number in range(1, 36)))},
    **{side: f"Arrow{side}" for side in ("Left", "Right", "Up", "Down")},
    "AltGr": "AltGraph",
    "Backtab": "Tab",
    "Menu": "ContextMenu",
    "Print": "PrintScreen",
    "Return": "Enter",
    "Super_L": "Meta",
    "Super_R": "Meta",
}
_NAMES = {Qt.Key[f"Key_{theirs}"].value: ours for theirs, ours in _RENAMED.items()}
_MODIFIERS = {
    Qt.KeyboardModifier.ShiftModifier: "Shift",
    Qt.KeyboardModifier.ControlModifier: "Control",
    Qt.KeyboardModifier.AltModifier: "Alt",
    Qt.KeyboardModifier.MetaModifier: "Meta",
}


def modifiers_of(event: QInputEvent) -> frozenset[Modifier]:
    held = event.modifiers()
    return frozenset(Modifier(_unswapped(name).lower()) for flag, name in _MODIFIERS.items() if held & flag)


class Keyboard:
    """Turns Qt's key events into input. Each down gets an up, with the same name."""

    def __init__(self, push: Callable[[Input], None]) -> None:
        self._push = push
        self._held: dict[int, str] = {}

    def key(self, event: QKeyEvent) -> None:
        """Push a key press or release, and any text that it types. A repeat is another down, with no up before it."""
        # `key` changes with Shift, so it is the last resort. macOS has no scan codes, and its virtual key 0 is A.
        code, modifiers = event.nativeScanCode() or event.nativeVirtualKey() or -event.key(), modifiers_of(event)
        down = event.type() == QEvent.Type.KeyPress
        if not down and (event.isAutoRepeat() or code not in self._held):
            return
        name = self._held.setdefault(code, _name(event)) if down else self._held.pop(code)
        if name in _MODIFIERS.values():  # platforms disagree on whether a modifier's own event counts it
            own = {Modifier(name.lower())}
            modifiers = modifiers | own if name in self._held.values() else modifiers - own
        self._push(KeyInput(KeyPhase.DOWN if down else KeyPhase.UP, name, modifiers))
        # Windows reports AltGr, which types, as control and alt.
        shortcut = Modifier.META in modifiers or (Modifier.CONTROL in modifiers and Modifier.ALT not in modifiers)
        if down and not shortcut and _is_text(event.text()):
            self.type(event.text(), modifiers)

    def type(self, text: str, modifiers: frozenset[Modifier] = frozenset()) -> None:
        for start in range(0, len(text), MAX_KEY_LENGTH):
            self._push(KeyInput(KeyPhase.CHAR, text[start : start + MAX_KEY_LENGTH], modifiers))

    def release_all(self) -> None:
        while self._held:
            self._push(KeyInput(KeyPhase.UP, self._held.popitem()[1]))


def _name(event: QKeyEvent) -> str:
    key = event.key()
    if key in _NAMES:
        return _unswapped(_NAMES[key])
    if _is_text(event.text()):
        return event.text()
    if 0x20 <= key <= sys.maxunicode:  # under control a letter types a control code; Qt's key is its capital
        return chr(key) if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else chr(key).lower()
    return "Unidentified"


def _is_text(text: str) -> bool:
    return bool(text) and all(unicodedata.category(letter) != "Cc" for letter in text)


def _unswapped(name: str) -> str:
    """On macOS, Qt calls the Command key Control and the Control key Meta."""
    kept = QCoreApplication.testAttribute(Qt.ApplicationAttribute.AA_MacDontSwapCtrlAndMeta)
    swapped = sys.platform == "darwin" and not kept
    return {"Control": "Meta", "Meta": "Control"}.get(name, name) if swapped else name
