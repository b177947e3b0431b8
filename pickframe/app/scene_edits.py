"""Finding which fields of a scene's nodes input has changed, at the cost of the edits and not of the scene."""

import math
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from pickframe.events.causes import Cause
from pickframe.scene import Node
from pickframe.scene.core.ancestry import lineage
from pickframe.scene.core.tree import tree_of
from pickframe_common.types import Array
from pickframe_renderer.columns import distinct, grown

from .node_state import POSE, UNREAD, State, is_mirror, rounded, state_of

MOST_LISTED = 64
"""Nodes that are followed one by one. More that change together are a crowd, which is summed up."""

_READ_AT_START = 256  # nodes, from the top down. Any other has all its fields logged when it first changes.
_LONGEST = 10_000  # entries of an array that is read at each edit
_SETTLING = 1.0  # seconds after a field has moved by itself, in which it is not compared
_PLAIN = state_of(Node()) | {"face_colors": None, "morph_weights": [], "material.color": [1, 1, 1, 1]}


class SceneEdits:
    """Follows one tree."""

    def __init__(self, root: Node) -> None:
        self.tree = tree = tree_of(root)
        self.changed: defaultdict[Node, State] = defaultdict(dict)
        """The fields that input has changed since they were last logged, each with its value before that."""
        self.busy: dict[Node | None, Cause] = {}
        """What input has changed in this update, with the last cause. None stands for the crowd."""
        self.gliding: set[tuple[Node, str]] = set()
        """The fields that have been changed in this update by something that input set off."""
        self.has_crowd = False
        self._alone = WeakKeyDictionary[Node, dict[str, float]]()  # when each field last moved by itself
        self._flushes: list[tuple[Array, Array, Array]] = []
        self._table: object = None
        self._is_mirror = is_mirror(root)
        self._touched: list[Node] = []
        tree.flush_columns()
        self._fit_masks()
        self._known = WeakKeyDictionary({x: state_of(x) for x in islice(_from_the_top(root), _READ_AT_START)})
        tree.edit_watchers.add(self._hear)

    def close(self) -> None:
        self.tree.edit_watchers.remove(self._hear)

    def collect(self, cause: Cause, now: float) -> None:
        """Put the edits since the last call down to a cause. Those that are `now` infinite are never compared."""
        self.tree.flush_columns()
        touched, self._touched = self._touched, []
        self._compare(filter(self.tree.contains, touched), cause, now)
        if not self._flushes:
            return
        moved, edited, added = map(np.concatenate, zip(*self._flushes, strict=True))
        rows, self._flushes = distinct(np.concatenate((moved, edited))), []
        if len(rows) > MOST_LISTED:
            if cause.is_input:
                self._crowd[rows], self.busy[None], self.has_crowd = True, cause, True
            else:
                self._moved_alone[rows] = self._edited_alone[edited] = True
            return
        nodes: list[Any] = list(filter(None, self.tree.nodes_at(rows)))
        new = set(self.tree.nodes_at(added))
        for node in filter(new.__contains__, nodes):  # of a subtree that arrives, only the top is logged
            self._known[node] = state_of(node, _LONGEST) if node.parent in new or not cause.is_input else dict(_PLAIN)
        self._compare(nodes, cause, now)

    def touch(self, node: Node, now: float) -> None:
        """An event is about to reach a node. In a mirror, its lineage is read before and after the handlers."""
        if self._is_mirror:
            fresh = [each for each in lineage(node) if each not in self._touched]
            self._compare(fresh, Cause.ALONE, now)
            self._touched += fresh

    def _compare(self, nodes: Iterable[Node], cause: Cause, now: float) -> None:
        for node in nodes:
            known = self._known.setdefault(node, {})
            for field, value in state_of(node, _LONGEST).items():
                if value == known.get(field, UNREAD) != UNREAD:
                    continue
                if cause.is_input:
                    self.changed[node].setdefault(field, known.get(field, UNREAD))
                    self.busy[node] = cause
                    if cause is Cause.SET_OFF:
                        self.gliding.add((node, field))
                else:
                    times = self._alone.setdefault(node, {})
                    times[field] = max(now, times.get(field, now))
                if value != UNREAD:
                    known[field] = value

    def moves_alone(self, node: Node, field: str, now: float = -math.inf) -> bool:
        """Whether something other than input has changed the field lately, or without `now` ever."""
        if (self._moved_alone if field in POSE else self._edited_alone)[self.tree.row_of(node)]:
            return True
        return node in self._alone and self._alone[node].get(field, -math.inf) > now - _SETTLING

    def read(self, node: Node) -> State:
        """The node's whole state, from which its later changes count."""
        self._known[node] = state_of(node)
        return dict(self._known[node])

    def take_crowd(self) -> State | None:
        """The count and the mean fields of the nodes that have changed in too great a number to list."""
        for node in [node for node in self.changed if not self.tree.contains(node)]:
            del self.changed[node]
        if len(self.changed) > MOST_LISTED:
            self._crowd[list(map(self.tree.row_of, self.changed))] = self.has_crowd = True
            self.changed.clear()
        if not self.has_crowd:
            return None
        for node in [node for node in self._known if self.tree.contains(node) and self._crowd[self.tree.row_of(node)]]:
            del self._known[node]
        chosen = self._crowd & ~self._moved_alone
        chosen[[self.tree.row_of(node) for node in self._alone if self.tree.contains(node)]] = False
        count, self._crowd[:], self.has_crowd = int(self._crowd.sum()), False, False
        return self._means(self._in_use(chosen), 7) | {"count": count}

    def fingerprint(self) -> State:
        """A few numbers that differ if any node has been moved, coloured, hidden, added or removed."""
        self.tree.flush_columns()
        return self._means(self._in_use(np.ones(len(self.tree.nodes), bool)), 12)

    def _means(self, rows: Array, digits: int) -> State:
        tree = self.tree
        columns: dict[str, Any] = {field: tree.transforms.columns[field].values.take(rows, 0) for field in POSE}
        columns["color"] = tree.table.material_metadata(rows, "color")
        columns["drawn, outlined"] = np.column_stack((tree.table.visible[rows], tree.table.outliner[rows] > 0))
        weights = np.full(len(rows), 1 / max(len(rows), 1))
        return {"count": len(rows)} | {field: rounded(weights @ values, digits) for field, values in columns.items()}

    def _in_use(self, mask: Array) -> Array:
        count = len(self.tree.nodes)
        return np.flatnonzero(mask[:count] & (self.tree.parent[:count] > 0))

    def _hear(self, moved: Array, edited: Array, added: Array) -> None:
        if self._fit_masks():
            self._flushes.append((moved, edited, added))

    def _fit_masks(self) -> bool:
        """Says False if the tree has renumbered its rows, which is no edit."""
        if self._table is not self.tree.table:
            self._table, self._flushes = self.tree.table, []
            self._crowd, self._moved_alone, self._edited_alone = np.zeros((3, len(self.tree.parent)), bool)
            return False
        if len(self._crowd) < (capacity := len(self.tree.parent)):
            masks = self._crowd, self._moved_alone, self._edited_alone
            self._crowd, self._moved_alone, self._edited_alone = (grown(mask, capacity) for mask in masks)
        return True


def _from_the_top(root: Node) -> Iterator[Node]:
    waiting = deque([root])
    while waiting:
        yield (node := waiting.popleft())
        waiting += node.children[:_READ_AT_START]
