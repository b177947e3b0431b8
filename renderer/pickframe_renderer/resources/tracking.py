"""Change tracking for things that several scenes or apps may share."""

import threading
import weakref
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, Protocol

import numpy as np
from numpy.typing import DTypeLike

from pickframe_common.fields import Affects
from pickframe_common.threads import ThreadGuard
from pickframe_common.types import Array
from pickframe_renderer.columns import distinct

_JOURNAL_ENTRIES = 256
_JOURNAL_INDICES = 200_000  # past this, copying everything again costs about the same

# Held for each edit of arrays and each change of watchers, so that a new watcher either reads the whole of an edit
# or hears of it. It is taken after any tree's lock.
_WATCHING = threading.RLock()


class Watcher(Protocol):
    """Hears of edits to what it watches, and what they affect."""

    def notice(self, changed: "Watched", affects: int) -> None: ...

    def guards(self, subject: "Watched") -> list[ThreadGuard]:
        """The thread guards of the trees that an edit of `subject` reaches by way of this watcher."""


class Watched:
    """Tells its watchers when it changes, without keeping them alive."""

    _watchers: dict[int, weakref.ref[Watcher]] = {}  # noqa: RUF012  # by id; the first watcher brings a new dict
    _prune_at = 0  # the count at which the watchers that have died are next dropped

    def __getstate__(self) -> object:
        """A copy starts with no watchers."""
        state: Any = super().__getstate__()
        own = {name: value for name, value in vars(self).items() if name not in ("_watchers", "_prune_at")}
        return (own, state[1]) if isinstance(state, tuple) else own

    def _changed(self, affects: int = Affects.BOTH) -> None:
        for watcher in _watchers_of(self):
            watcher.notice(self, affects)

    def _set_field(self, name: str, value: Any, affects: int) -> None:
        """This needs no lock: it is one store, and whoever begins to watch after the notices reads the new value."""
        for guard in guards_of(self) if self._watchers else ():
            guard.refuse_stranger(self)
        if value != getattr(self, name):
            self.__dict__[name] = value
            if self._watchers:
                self._changed(affects)

    def _set_watcher(self, watcher: Watcher, watching: bool) -> None:
        with _WATCHING:
            if len(self._watchers) >= self._prune_at:
                self._watchers = {key: ref for key, ref in self._watchers.items() if ref() is not None}
                self._prune_at = 2 * len(self._watchers) + 8
            if watching:
                self._watchers[id(watcher)] = weakref.ref(watcher)
            else:
                self._watchers.pop(id(watcher), None)


def _watchers_of(subject: Watched) -> list[Watcher]:
    """Those that are alive, read from a copy because another thread may add one meanwhile."""
    return [watcher for ref in subject._watchers.copy().values() if (watcher := ref()) is not None]  # noqa: SLF001


def guards_of(subject: Watched) -> list[ThreadGuard]:
    """The thread guards of the trees that draw it."""
    return [guard for watcher in _watchers_of(subject) for guard in watcher.guards(subject)]


@contextmanager
def editing_shared(subject: Watched, named: object) -> Iterator[None]:
    """Hold every tree that draws `subject`. If this thread may not edit one of them, the error names `named`."""
    while True:
        guards = guards_of(subject)
        with ExitStack() as held:
            for guard in sorted(guards, key=id):
                held.enter_context(guard.lock)
                guard.check(named)
            with _WATCHING:
                if guards_of(subject) == guards:  # or else a tree took it up meanwhile
                    yield
                    return


def watch(subject: Watched, watcher: Watcher) -> None:
    subject._set_watcher(watcher, True)  # noqa: SLF001


def unwatch(subject: Watched, watcher: Watcher) -> None:
    subject._set_watcher(watcher, False)  # noqa: SLF001


class CopyOnWrite:
    """An array that is lent without a copy. A write copies it first if a loan is still held, so loans never change."""

    def __init__(self, array: Array) -> None:
        self._array = array
        self._loan: weakref.ref[Array] | None = None

    def __reduce__(self) -> tuple[object, ...]:
        return CopyOnWrite, (self.lend(),)

    def lend(self) -> Array:
        if (loan := self._loan() if self._loan else None) is None:
            loan = np.asarray(self._array.data.toreadonly())  # by way of a memoryview, so that its slices keep it alive
            self._loan = weakref.ref(loan)
        return loan[...]

    def __setitem__(self, where: Any, values: Array) -> None:
        if not self._array.flags.writeable or (self._loan and self._loan() is not None):
            self._array, self._loan = self._array.copy(), None
        self._array[where] = values


class Journal:
    """The indices lately written in an array, so that any number of copies can catch up, each in its own time."""

    def __init__(self, dtype: DTypeLike = np.intp) -> None:
        self.serial = 0
        self._nothing = np.zeros(0, dtype)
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
        written = self.as_written(serial)
        return None if written is None else distinct(written)

    def as_written(self, serial: int) -> Array | None:
        """As `since`, but unsorted and with repeats, so that an entry may hold records in place of indices."""
        behind = self.serial - serial
        if behind > len(self._entries):
            return None
        return np.concatenate([self._entries[-1 - age] for age in range(behind)] or [self._nothing])
