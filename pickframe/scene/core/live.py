"""Nodes that are moved from arrays read their transforms from their tree's columns, so that a move visits no node."""

from __future__ import annotations

import math
from operator import attrgetter, ne
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from pickframe_common.fields import Field, T
from pickframe_common.types import Array

from .moves import PACKING, WIDTHS, Moves

if TYPE_CHECKING:
    from pickframe.scene.nodes.node import Node
    from .tree import Tree

_STATE = attrgetter("__dict__")


class LiveValue(tuple[float, ...]):
    """Takes the place of a field's tuple in any number of nodes, until that field is set, and leads to its column.

    Its own numbers are NaN, which no field can hold: it differs from every value, and shows in an array.
    """

    _moves: Moves
    _field: str

    def __new__(cls, moves: Moves, field: str) -> Self:
        self = super().__new__(cls, [math.nan] * WIDTHS[field])
        self._moves, self._field = moves, field
        return self

    def of(self, node: object) -> tuple[float, ...]:
        return tuple(self._moves.column(self._field)[vars(node)["_row"]].tolist())


class TransformField(Field[T]):
    """A field that may hold a `LiveValue`. It always reads as a tuple of its numbers."""

    def __get__(self, instance: object, owner: type) -> Any:
        if instance is None:
            return self
        value = getattr(instance, self._store)
        return value.of(instance) if type(value) is LiveValue else value


class LiveTransforms:
    """Reads and writes the translation, rotation or scale of many of one tree's nodes, by row."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._values = {field: LiveValue(tree.moves, field) for field in WIDTHS}
        tree.observe(self._on_nodes)

    def read(self, rows: Array, field: str) -> Array:
        moves = self._tree.gathered_moves()
        if len(fresh := rows[~moves.is_live[field].take(rows)]):
            nodes = self._tree.nodes_at(fresh)
            self._take_over(nodes, fresh, field, np.array(list(map(attrgetter(field), nodes))))
        return moves.column(field).take(rows, 0)

    def write(self, rows: Array, field: str, values: Array) -> None:
        """Set a field of these rows' nodes. The caller holds the tree for an edit."""
        moves, differs = self._tree.gathered_moves(), False
        if len(places := np.flatnonzero(~moves.is_live[field].take(rows))):
            fresh, theirs = rows.take(places), np.ascontiguousarray(values.take(places, 0), float)
            nodes = self._tree.nodes_at(fresh)
            differs = any(map(ne, map(attrgetter(field), nodes), PACKING[field].iter_unpack(theirs.data)))
            self._take_over(nodes, fresh, field, theirs)
        if differs or (moves.column(field).take(rows, 0) != values).any():
            moves.write(rows, field, values)
            self._tree.note_move()

    def _take_over(self, nodes: list[Node], rows: Array, field: str, values: Array) -> None:
        """Make nodes that are new to the column, or were set by hand since, read from it."""
        moves, store, live = self._tree.moves, f"_{field}", self._values[field]
        moves.column(field)[rows], moves.is_live[field][rows] = values, True
        for state in map(_STATE, nodes):
            state[store] = live

    def _on_nodes(self, nodes: list[Node]) -> None:
        """A node that has left takes its values with it, since its row may go to another."""
        tree = self._tree
        if not tree.contains(nodes[0]):
            for field, live in self._values.items():
                store, is_live = f"_{field}", tree.moves.is_live[field]
                for node in nodes:
                    if vars(node).get(store) is live:
                        vars(node)[store], is_live[tree.row_of(node)] = live.of(node), False
