"""Gathering outlines down a tree."""

from __future__ import annotations

from operator import attrgetter
from typing import TYPE_CHECKING

import numpy as np

from pickframe_common.types import Array
from pickframe_renderer.drawables.table import RowTable
from pickframe_renderer.resources.colors import Rgba

if TYPE_CHECKING:
    from pickframe.scene.nodes.node import Node

_COLOR, _CHOSEN = attrgetter("_outline"), attrgetter("_outlined")


class Outliners:
    """The rows of one tree that have outlines. It keeps the table's `outliner`, `outlines` and `outlined`."""

    def __init__(self, table: RowTable) -> None:
        self._table = table
        self._own: dict[int, Rgba] = {}
        self._is_stale = False

    def read(self, rows: Array, nodes: list[Node]) -> None:
        """Take these rows' own fields."""
        if self._own or self._table.outlined or any(map(_COLOR, nodes)) or {*map(_CHOSEN, nodes)} - {None}:
            self.forget(rows)
            for row, node in zip(rows.tolist(), nodes, strict=True):
                if color := _COLOR(node):
                    self._own[row], self._is_stale = color, True
                if _CHOSEN(node) is not None:
                    self._table.outlined[row] = node.outlined

    def forget(self, rows: Array) -> None:
        if self._own or self._table.outlined:
            self._table.outliner[rows] = 0
            for row in rows.tolist():
                self._is_stale |= self._own.pop(row, None) is not None
                self._table.outlined.pop(row, None)

    def inherit(self, level: Array, parents: Array) -> None:
        """Point each row at the nearest that has an outline: itself, or an ancestor."""
        table = self._table
        if self._own or table.outlines:
            is_own = np.fromiter(map(self._own.__contains__, level.tolist()), bool, len(level))
            table.outliner[level] = np.where(is_own, level, table.outliner.take(parents))

    def gather(self, parent: Array, depth: Array) -> None:
        """If a row that has or had an outline was read, join each one's colour to its ancestors'."""
        if self._is_stale:
            table, gathered = self._table, dict[int, tuple[Rgba, ...]]()
            for row in sorted(self._own, key=depth.item):
                gathered[row] = (*gathered.get(table.outliner.item(parent.item(row)), ()), self._own[row])
            table.outlines, self._is_stale = gathered, False
