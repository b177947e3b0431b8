"""Animated nodes' transforms, kept in one array so that a frame does no Python work for each node."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from pickframe_common.fields import Affects, Field, T
from pickframe_common.types import Array
from pickframe_renderer import matrices, quaternions
from pickframe_renderer.columns import distinct, grown, room_for

from .transform import ORIGIN

if TYPE_CHECKING:
    from .node import Node
    from .tree import Tree

COLUMNS = {"translation": slice(0, 3), "rotation": slice(3, 7), "scale": slice(7, 10)}
_STORES = [(f"_{field}", columns) for field, columns in COLUMNS.items()]


class LiveValue:
    """Takes the place of a tuple in a node until that field is set, and reads its value from the array."""

    __slots__ = ("_columns", "_owner", "_row")

    def __init__(self, owner: LiveTransforms, row: int, columns: slice) -> None:
        self._owner, self._row, self._columns = owner, row, columns

    def __iter__(self) -> Iterator[float]:
        values: list[float] = self._owner.values[self._row, self._columns].tolist()
        return iter(values)


class TransformField(Field[T]):
    """A field that may hold a `LiveValue`. It always reads as a tuple."""

    def __get__(self, instance: object, owner: type) -> Any:
        return self if instance is None else tuple(getattr(instance, self._store))


class LiveTransforms:
    """The translation, rotation and scale of one tree's animated nodes, by row."""

    def __init__(self, tree: Tree) -> None:
        self.values = np.zeros((0, 10))
        self._tree = tree
        self._is_live = np.zeros(0, bool)  # whether all three of the node's fields are known to read from `values`
        self._is_plain = np.zeros(0, bool)  # whether those three are all of its transform
        self._written: list[Array] = []
        tree.observe(self._on_nodes)

    def read(self, rows: Array, field: str) -> Array:
        self._take_over(rows)
        return self.values[rows, COLUMNS[field]]

    def write(self, rows: Array, field: str, values: Array) -> None:
        """Set a field of these rows' nodes. The caller holds the tree for an edit."""
        self._take_over(rows)
        old = self.values[rows, COLUMNS[field]]
        if (old == values).all():
            return
        self.values[rows, COLUMNS[field]] = values
        awkward = ~self._is_plain.take(rows)
        if field == "scale":  # a node that is flattened or mirrored is also drawn in another way
            awkward |= (np.sign(old) != np.sign(values)).any(axis=1)
        for row in rows[awkward].tolist():
            self._tree.mark_dirty(row, Affects.BOTH)
        self._written.append(rows)
        if len(self._written) > 64:
            self._written = [distinct(np.concatenate(self._written))]
        self._tree.invalidate(Affects.BOTH)

    def take_written(self, edited: Array) -> tuple[Array, Array]:
        """The rows written since the last flush and their local matrices, but for those that it reads as `edited`."""
        self._distrust(edited)
        rows, self._written = distinct(np.concatenate([edited[:0], *self._written])), []
        rows = rows[self._is_live.take(rows)]
        values = self.values.take(rows, 0)
        return rows, matrices.affine(quaternions.to_matrices(values[:, 3:7]) * values[:, None, 7:], values[:, :3])

    def _distrust(self, rows: Array) -> None:
        self._is_live[rows[rows < len(self._is_live)]] = False

    def _take_over(self, rows: Array) -> None:
        """Make the nodes read from the array. This visits only those that are new to it, or were edited by hand."""
        tree = self._tree
        if len(self.values) < len(tree.nodes):
            capacity = room_for(len(tree.nodes))
            self.values, self._is_live, self._is_plain = (
                grown(column, capacity) for column in (self.values, self._is_live, self._is_plain)
            )
        self._distrust(tree.dirty_rows())
        for row in rows[~self._is_live.take(rows)].tolist():
            node = tree.node(row)
            self.values[row] = *node.translation, *node.rotation, *node.scale
            self._is_plain[row] = (node.center, node.scale_orientation) == (ORIGIN, quaternions.IDENTITY)
            self._is_live[row] = True
            vars(node).update((store, LiveValue(self, row, columns)) for store, columns in _STORES)

    def _on_nodes(self, nodes: list[Node]) -> None:
        """A node that has left takes its values with it, since its row may go to another."""
        if not self._tree.contains(nodes[0]):
            for state in map(vars, nodes):
                state.update((store, tuple(state[store])) for store, _ in _STORES if store in state)
