"""Reading and writing one field of many nodes as an array."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from pickframe_common.types import Array

from .transforms import WIDTHS
from .tree import Tree, editing, tree_of
from .tree_node import TreeNode


class Channels:
    """One animated field of a list of nodes, which may be in any trees, and may move between them."""

    def __init__(self, nodes: Sequence[TreeNode], field: str) -> None:
        self._nodes, self._field = nodes, field
        self._trees: list[tuple[Tree, Array, Array]] = []  # with the places of its nodes in the list, and their rows
        self._versions: list[int] | None = None

    def check(self) -> None:
        """Raise unless this thread may edit them all."""
        for tree, places, _ in self._located():
            tree.guard.refuse_stranger(self._nodes[places[0]])

    def read(self) -> Array:
        if self._field not in WIDTHS:
            return np.array([getattr(node, self._field) for node in self._nodes])
        values = np.empty((len(self._nodes), WIDTHS[self._field]))
        for tree, places, rows in self._located():
            with tree.guard.lock:
                values[places] = tree.transforms.columns[self._field].values.take(rows, 0)
        return values

    def write(self, values: Array) -> None:
        if self._field not in WIDTHS:
            for node, row in zip(self._nodes, values.tolist(), strict=True):
                setattr(node, self._field, row)
            return
        for tree, places, rows in self._located():
            with editing(self._nodes[places[0]]):
                tree.transforms.write(rows, self._field, values.take(places, 0))

    def _located(self) -> list[tuple[Tree, Array, Array]]:
        if self._versions != [tree.structure_version for tree, _, _ in self._trees]:
            found: dict[Tree, list[int]] = {}
            for place, tree in enumerate(map(tree_of, self._nodes)):
                found.setdefault(tree, []).append(place)
            self._trees = [
                (tree, np.array(places), np.array([tree.row_of(self._nodes[place]) for place in places]))
                for tree, places in found.items()
            ]
            self._versions = [tree.structure_version for tree in found]
        return self._trees
