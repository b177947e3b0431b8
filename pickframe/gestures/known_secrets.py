"""Recognising a secret's text when a program shows it again."""

from collections import deque
from typing import Any

from pickframe_input.log.secrets import STAND_IN

_SHORTEST = 3  # characters. A shorter one would be found by chance, and its masking would give it away.
_KEPT = 64


class KnownSecrets:
    """The last secrets that were typed, as lengths and hashes, so that their text is not kept."""

    def __init__(self) -> None:
        self._known: deque[tuple[int, int]] = deque(maxlen=_KEPT)

    def add(self, text: str) -> None:
        if len(text) >= _SHORTEST and text.strip(STAND_IN) and (known := _digest(text)) not in self._known:
            self._known.append(known)

    def masked(self, value: Any) -> Any:
        """A JSON value with a stand-in for each character of a secret, and 0 for a number that is one."""
        if isinstance(value, dict):
            return {self.masked(key): self.masked(item) for key, item in value.items()}
        if isinstance(value, list):
            return list(map(self.masked, value))
        if not isinstance(value, str):
            return 0 if type(value) is int and _digest(str(value)) in self._known else value
        letters, known = list(value), set(self._known)
        for length in {length for length, _ in known}:
            for start in range(len(value) - length + 1):
                if _digest(value[start : start + length]) in known:
                    letters[start : start + length] = STAND_IN * length
        return "".join(letters)


def _digest(text: str) -> tuple[int, int]:
    return len(text), hash(text.casefold())
