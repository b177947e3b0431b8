"""The input that a real window sends for a key or a chord."""

import re

from pickframe_input import KeyInput

_MODIFIER_KEYS = "Shift", "Control", "Alt", "Meta"
_KEY_NAME = re.compile(
    "Shift|Control|Alt|AltGraph|Meta|Enter|Tab|Escape|Backspace|Delete|Insert|Home|End|Pause|PrintScreen|ContextMenu"
    r"|Page(Up|Down)|Arrow(Up|Down|Left|Right)|(Caps|Num|Scroll)Lock|F\d\d?|Clear|Help|Dead|Unidentified"
)


def chord_input(keys: str) -> tuple[list[KeyInput], list[KeyInput]]:
    """The input of pressing a chord such as "Control+Shift+Z", and that of letting it go."""
    held, key = _split(keys)
    if len(key) == 1 and len(key.upper()) == len(key.lower()) == 1:
        # In a shortcut a capital only names the key, as on its cap. Alone, it takes Shift to type.
        if not held and key != key.lower():
            held = ["Shift"]
        key = key.upper() if "Shift" in held else key.lower()
    chord = [*held, key]
    active = [[name for name in chord[:count] if name in _MODIFIER_KEYS] for count in range(len(chord) + 1)]
    downs = [KeyInput("down", name, active[count + 1]) for count, name in enumerate(chord)]
    if len(key) == 1 and not set(held) - {"Shift"}:
        downs.append(KeyInput("char", key, held))
    return downs, [KeyInput("up", name, active[count]) for count, name in enumerate(chord)][::-1]


def _split(keys: str) -> tuple[list[str], str]:
    held: list[str] = []
    while (name := keys.partition("+")[0]) in _MODIFIER_KEYS and len(keys) > len(name) + 1:
        held.append(name)
        keys = keys[len(name) + 1 :]
    if len(keys) > 1 and "+" in keys:
        raise ValueError(f"{keys!r} is not a key: before a + must come one of {', '.join(_MODIFIER_KEYS)}")
    if len(keys) > 1 and not _KEY_NAME.fullmatch(keys):
        raise ValueError(f"{keys!r} is not a key: use a character, or a DOM name such as Enter, Escape or ArrowLeft")
    return held, keys
