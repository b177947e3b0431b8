"""The columns that every tree has: parents, transforms, alpha and flags, and how they pass down to children."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np

from pickframe_common.types import Array
from pickframe_renderer import matrices
from pickframe_renderer.columns import chunks, distinct, grown
from pickframe_renderer.drawables.items import groups
from pickframe_renderer.drawables.table import RowTable

from .frames import local_matrices
from .transforms import Transforms

if TYPE_CHECKING:
    from .tree_node import TreeNode

_FEW = 128  # rows; up to this many, Python for each beats a scan of a column

# Flags that a node has only if all its ancestors have them too.
_VISIBLE, _PICKABLE, _NOT_WHEN_HIDDEN, _HAS_VOLUME = 1, 2, 4, 8

# Tables with an entry for each combination of those flags.
_ALL = np.arange(16)
_IS_DRAWN = (_ALL & _VISIBLE > 0) & (_ALL & _HAS_VOLUME > 0)
_IS_PICKED = (_ALL & _PICKABLE > 0) & (_ALL & _HAS_VOLUME > 0) & (_IS_DRAWN | (_ALL & _NOT_WHEN_HIDDEN == 0))


class Rows:
    """The storage of a `Tree`, which fills it. Row 0 is the world; each other row is a node's, or free."""

    def __init__(self, table: RowTable, transforms: Transforms) -> None:
        self.table, self.transforms = table, transforms
        self.nodes: list[Any] = [None]  # a node, of a class that the core does not know, or None
        self.parent = np.zeros(1, np.int32)
        self.depth = np.zeros(1, np.int32)
        self._arrival = np.zeros(1, np.int64)  # siblings arrived in their order
        self._arrived = 0
        self._alpha = np.ones(1, np.float32)
        self._own_flags = np.zeros(1, np.uint8)
        self._flags = np.full(1, 255, np.uint8)
        table.reserve(1)
        table.world[0], table.alpha[0] = np.eye(3, 4), 1

    def node(self, row: int) -> Any:
        node = self.nodes[row]
        assert node is not None
        return node

    def nodes_at(self, rows: Array) -> list[TreeNode]:
        return list(map(self.nodes.__getitem__, rows.tolist()))

    def children(self, level: Array) -> Array:
        """Of all these rows, as of the last flush."""
        if len(level) <= _FEW:
            families = [self.node(row)._children for row in level.tolist()]
            if sum(map(len, families)) <= max(_FEW, len(self.nodes) // 64):
                return np.array([child._row for family in families for child in family], np.intp)
        chosen = np.zeros(len(self.nodes), bool)
        chosen[level] = True
        return np.flatnonzero(chosen.take(self.parent[: len(self.nodes)]))

    def are_themselves_visible(self, rows: Array) -> Array:
        """Whether each row's own `visible` holds, whatever its ancestors' do."""
        found: Array = self._own_flags.take(rows) & _VISIBLE > 0
        return found

    def _reserve(self) -> None:
        self.table.reserve(len(self.nodes))
        if len(self.parent) < (capacity := len(self.table.world)):
            for name in ("parent", "depth", "_arrival", "_alpha", "_own_flags", "_flags"):
                setattr(self, name, grown(getattr(self, name), capacity))

    def _number(self, arrivals: list[int]) -> None:
        """Put rows that have just got a parent last in the order of drawing."""
        table, numbers = self.table, np.arange(self._arrived, self._arrived + len(arrivals))
        self._arrival[arrivals] = table.sequence[arrivals] = numbers
        self._arrived += len(arrivals)
        table.draw_list_version += 1
        table.needs_restack |= not table.layered.isdisjoint(arrivals)

    def _read_nodes(self, rows: Array, nodes: list[TreeNode]) -> None:
        """Copy these nodes' own fields into the columns."""
        numbers = np.fromiter(chain.from_iterable([node._row_numbers() for node in nodes]), float)
        parent, depth, alpha, scope, priority, *flags, is_plain = numbers.reshape(len(nodes), -1).T
        self.parent[rows], self.depth[rows], self._alpha[rows] = parent, depth, alpha
        self.table.scope[rows], self.table.priority[rows] = scope.astype(np.int64), priority
        others = self.nodes_at(other_rows := rows[is_plain == 0])
        for row, node in zip(other_rows.tolist(), others, strict=True):
            self.transforms.put(row, node._transform_values())  # in case it is a host's
        is_flat = self.transforms.read(rows)
        if others:
            self.transforms.override(other_rows, local_matrices(others))
        visible, pickable, when_hidden = flags
        own = _VISIBLE * visible + _PICKABLE * pickable + _NOT_WHEN_HIDDEN * (1 - when_hidden)
        self._own_flags[rows] = own + _HAS_VOLUME * ~is_flat

    def _make_absent(self, rows: Array) -> None:
        """Keep rows that have just been read, and all below them, from being drawn or hit."""
        self._own_flags[rows] &= 0xFF ^ _HAS_VOLUME

    def _inherit(self, level: Array, parents: Array) -> None:
        table = self.table
        self._compose(level, parents)
        table.alpha[level] = table.alpha.take(parents) * self._alpha.take(level)
        self._flags[level] = flags = self._flags.take(parents) & self._own_flags.take(level)
        table.visible[level], table.pickable[level] = _IS_DRAWN.take(flags), _IS_PICKED.take(flags)

    def _compose(self, level: Array, parents: Array) -> None:
        world, local = self.table.world, self.transforms.local.take(level, 0)
        if len(level) > _FEW and (parents == parents[0]).all() and (world[parents[0]] == world[0]).all():
            world[level] = local  # a crowd usually hangs from the scene, or from a group that only gathers it
        else:
            world[level] = matrices.compose(world.take(parents, 0), local)

    def _propagate(self, rows: Array) -> Array:
        """Follow new local matrices that neither mirror nor flatten their rows anew. Returns all the rows that move."""
        levels = list(self._levels(rows))
        for level in levels:
            for chunk in chunks(level):
                self._compose(chunk, self.parent.take(chunk))
        moved = np.concatenate(levels)
        if len(drawn := moved.compress(self.table.drawable.take(moved))):  # most joints draw nothing themselves
            self.table.mark_moved(drawn)
        return moved

    def _levels(self, rows: Array) -> Iterator[Array]:
        """These rows and all below them, one depth at a time, each row once."""
        waiting = list(groups(self.depth.take(rows)))[::-1]
        depth, level = 0, rows[:0]
        while len(level) or waiting:
            if not len(level):
                depth, places = waiting.pop()
                level = rows.take(places)
            elif waiting and waiting[-1][0] == depth:
                level = distinct(np.concatenate((level, rows.take(waiting.pop()[1]))))
            yield level
            depth, level = depth + 1, self.children(level)

    def _restack(self) -> None:
        """Number the layered rows in tree order, visiting only them and their ancestors. Siblings arrived in order."""
        self.table.needs_restack = False
        families: dict[int, list[int]] = {0: []}
        for row in self.table.layered:
            child = None
            while row not in families:
                families[row] = [] if child is None else [child]
                child, row = row, self.parent.item(row)
            if child is not None:
                families[row].append(child)
        order, stack = [], [0]
        while stack:
            if (row := stack.pop()) in self.table.layered:
                order.append(row)
            if families[row]:
                stack += sorted(families[row], key=self._arrival.item, reverse=True)
        # They trade the numbers they have, so that one which stops being layered ties with no other row.
        self.table.sequence[order] = np.sort(self.table.sequence[order])
