"""Numbers for the drawables, materials and textures that rows use, so that rows can stay in numpy."""

import weakref
from collections.abc import Iterator, Sequence
from typing import Any, Generic, TypeVar

import numpy as np

from pickframe_common.types import Array
from pickframe_renderer.columns import grown, room_for

from .tracking import Journal, Watched, Watcher, unwatch, watch

T = TypeVar("T", bound=Watched)


class Registry(Generic[T]):
    """Gives each object a slot for as long as something uses it. Slot 0 stands for None.

    `metadata` has a record for each slot, which the owner fills in for the slots that `take_stale` names.
    """

    def __init__(self, watcher: Watcher, metadata: np.dtype[Any]) -> None:
        self.metadata = np.zeros(1, metadata)
        self.journal = Journal()
        self.objects: list[T | None] = [None]
        self.stale: set[int] = set()
        self._watcher: Any = weakref.ref(watcher)  # it owns this, and with no cycle both are freed at once
        self._slots: dict[Watched, int] = {}
        self._users = [0]
        self._free: list[int] = []

    def __getitem__(self, slot: int) -> T:
        found = self.objects[slot]
        assert found is not None
        return found

    @property
    def is_empty(self) -> bool:
        return not self._slots

    def exchange(self, old_slots: Array, items: Sequence[T | None]) -> list[int]:
        """Take one use of each item, give up one use of each old slot, and return the items' slots."""
        slots = list(map(self._acquire, items))
        for slot in old_slots[old_slots > 0].tolist():
            self._release(slot)
        return slots

    def _acquire(self, item: T | None) -> int:
        if item is None:
            return 0
        slot = self._slots.get(item)
        if slot is None:
            if not self._free:
                self._free.append(len(self.objects))
                self.objects.append(None)
                self._users.append(0)
            slot = self._slots[item] = self._free.pop()
            self.objects[slot] = item
            self.stale.add(slot)
            watch(item, self._watcher())
        self._users[slot] += 1
        return slot

    def _release(self, slot: int) -> None:
        self._users[slot] -= 1
        if self._users[slot] == 0:
            item = self[slot]
            unwatch(item, self._watcher())
            del self._slots[item]
            self.objects[slot] = None
            self._free.append(slot)
            self.stale.add(slot)

    def slot_of(self, item: Watched) -> int:
        """0 if it has none here."""
        return self._slots.get(item, 0)

    def mark(self, item: Watched) -> int:
        """Note that `item` was edited, and return its slot."""
        if slot := self.slot_of(item):
            self.stale.add(slot)
        return slot

    def changes_since(self, serial: int) -> Iterator[tuple[int, T | None]]:
        """Each slot that has changed since the journal had this serial, with what it holds now."""
        slots = self.journal.since(serial)
        for slot in range(1, len(self.objects)) if slots is None else slots.tolist():
            yield slot, self.objects[slot]

    def take_stale(self) -> list[int]:
        """The slots filled, edited or emptied since the last call."""
        slots = list(self.stale)
        self.stale.clear()
        if len(self.objects) > len(self.metadata):
            self.metadata = grown(self.metadata, room_for(len(self.objects)))
        self.journal.record(np.array(slots, np.intp))
        return slots
