"""A tree's lights, and the models whose own lights shine on them alone."""

import itertools

import numpy as np

from pickframe.scene.core.system import Changes, Reading, System, join
from pickframe.scene.core.tree import Tree
from pickframe.scene.core.tree_node import TreeNode
from pickframe_common.types import Array
from pickframe_renderer import limits

_FILE_NUMBERS = itertools.count(1)
_FILE = "_lit_file"  # a node's attribute, so that its clones have it: its file's number, and whether it is the top


class Lights(System[TreeNode]):
    """Lists the lights."""

    limit = limits.LIGHTS, "lights in one tree"


class ModelLights(System[TreeNode]):
    """Its members came from files with lights. It keeps the table's `model` and `lit_models`."""

    columns = "_file", "_is_top", "_enclosing"

    def __init__(self, tree: Tree) -> None:
        super().__init__(tree)
        self._file, self._is_top = np.zeros(0, np.int64), np.zeros(0, bool)
        self._enclosing = np.zeros(0, np.int32)  # as `table.model`, but also for the user's nodes inside a model
        tree.table.has_finishes = True

    def read(self, reading: Reading) -> None:
        self._file[reading.rows] = self._is_top[reading.rows] = 0
        for row, node in self.members_in(reading.rows).items():
            self._file[row], self._is_top[row] = vars(node)[_FILE]

    def inherit(self, rows: Array, parents: Array) -> None:
        """Put each row from a file in the model around it if that is from the same file, or else let it head one.

        The user's nodes pass that model down, though their own shading is outside it.
        """
        files, around = self._file.take(rows), self._enclosing.take(parents)
        is_inside = ((files == 0) | (files == self._file.take(around))) & ~self._is_top.take(rows)
        self._enclosing[rows] = enclosing = np.where(is_inside, around, rows)
        self.tree.table.model[rows] = enclosing * (files > 0)

    def finish(self, changes: Changes) -> None:
        """Restyle each model that has just got its first light or lost its last."""
        table = self.tree.table
        lit = set(table.model[list(self.tree.members(Lights))].tolist()) - {0}
        relit, table.lit_models = lit ^ table.lit_models, lit
        if relit:
            table.refresh(np.flatnonzero(np.isin(table.model, list(relit))))


def confine_lights(model: TreeNode) -> None:
    """Have the lights that are in a model shine on it alone, and not count as the user's, in any scene it joins."""
    number = next(_FILE_NUMBERS)
    for node in model.walk():
        vars(node)[_FILE] = number, node is model
        join(node, ModelLights)
