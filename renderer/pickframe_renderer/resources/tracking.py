"""Change tracking for things that several scenes or apps may share."""

import weakref
from collections import deque
from typing import Protocol

import numpy as np

from pickframe_common.fields import Affects
from pickframe_common.types import Array
from pickframe_renderer.columns import distinct

_JOURNAL_ENTRIES = 256
_JOURNAL_INDICES = 200_000  # past this, copying everything again costs about the same


class Watcher(Protocol):
    """Hears of edits to what it watches, and what they affect."""

    def notice(self, changed: "Watched", affects: int) -> None: ...


class Watched:
    """Tells its watchers when it changes, without keeping them alive."""

    _watchers: tuple[weakref.ref[Watcher], ...] = ()

    def _changed(self, affects: int = Affects.BOTH) -> None:
        for ref in self._watchers:
            if (watcher := ref()) is not None:
                watcher.notice(self, affects)

    def _set_watcher(self, watcher: Watcher, watching: bool) -> None:
        others = tuple(ref for ref in self._watchers if ref() not in (None, watcher))
        self._watchers = (*others, weakref.ref(watcher)) if watching else others


def watch(subject: Watched, watcher: Watcher) -> None:
    subject._set_watcher(watcher, True)  # noqa: SLF001


def unwatch(subject: Watched, watcher: Watcher) -> None:
    subject._set_watcher(watcher, False)  # noqa: SLF001


class Journal:
    """The indices lately written in an array, so that any number of copies can catch up, each in its own time."""

    def __init__(self) -> None:
        self.serial = 0
        self._entries: deque[Array] = deque()
        self._held = 0

    def record(self, indices: Array) -> None:
        self.serial += 1
        self._entries.append(indices)
        self._held += len(indices)
        while len(self._entries) > _JOURNAL_ENTRIES or self._held > _JOURNAL_INDICES:
            self._held -= len(self._entries.popleft())

    def record_all(self) -> None:
        self.serial += 1
        self._entries.clear()
        self._held = 0

    def since(self, serial: int) -> Array | None:
        """The sorted indices written after `serial`, or None when the reader must copy everything.

        A reader that has copied nothing yet passes -1.
        """
        behind = self.serial - serial
        if behind > len(self._entries):
            return None
        return distinct(np.concatenate([self._entries[-1 - age] for age in range(behind)]))
