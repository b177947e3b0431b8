"""Lists of callbacks by which a scene tells apps of its edits, without keeping them alive."""

import weakref
from collections.abc import Callable
from typing import Generic, ParamSpec

P = ParamSpec("P")


class WeakCallbacks(Generic[P]):
    """Bound methods, each held once and for as long as its object lives."""

    def __init__(self) -> None:
        self._refs: list[weakref.WeakMethod[Callable[P, None]]] = []  # replaced, so that a call may add or remove one

    def __bool__(self) -> bool:
        return bool(self._refs)

    def add(self, method: Callable[P, None]) -> None:
        self._refs = [*self._others(method), weakref.WeakMethod(method)]

    def remove(self, method: Callable[P, None]) -> None:
        self._refs = self._others(method)

    def call(self, *args: P.args, **keywords: P.kwargs) -> None:
        for ref in self._refs:
            if method := ref():
                method(*args, **keywords)

    def _others(self, method: Callable[P, None]) -> list[weakref.WeakMethod[Callable[P, None]]]:
        return [ref for ref in self._refs if ref() not in (None, method)]
