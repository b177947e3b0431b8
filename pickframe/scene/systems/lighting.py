"""Which model each row of a tree is in, so that a model's own lights shine on that model alone."""

from typing import Any

import numpy as np

from pickframe_common.types import Array
from pickframe_renderer.columns import grown
from pickframe_renderer.drawables.table import RowTable


class LitModels:
    """The rows of one tree that came from files with lights. It keeps the table's `model` and `lit_models`."""

    def __init__(self, table: RowTable) -> None:
        self._table = table
        self.tops: set[int] = set()  # the rows of the models that have lights of their own
        self._file = np.zeros(0, np.int64)
        self._enclosing = np.zeros(0, np.int32)  # as `table.model`, but also for the user's nodes inside a model
        table.has_finishes = True

    def reserve(self, capacity: int) -> None:
        if len(self._file) < capacity:
            self._file, self._enclosing = grown(self._file, capacity), grown(self._enclosing, capacity)

    def read(self, rows: Array, files: list[int]) -> None:
        """Take the number of each row's file, which is 0 unless the file has lights."""
        self._file[rows] = files

    def inherit(self, level: Array, parents: Array) -> None:
        """Put each row from a file in the model around it if that is from the same file, or else let it head one.

        The user's nodes pass that model down, though their own shading is outside it.
        """
        files, around = self._file.take(level), self._enclosing.take(parents)
        self._enclosing[level] = np.where((files == 0) | (files == self._file.take(around)), around, level)
        if self.tops:
            tops = list(self.tops.intersection(level.tolist()))
            self._enclosing[tops] = tops
        self._table.model[level] = self._enclosing.take(level) * (files > 0)

    def with_relit(self, rows: Array, lights: set[int]) -> Array:
        """These rows, and those of each model that has just got its first light or lost its last."""
        table = self._table
        lit = set(table.model[list(lights)].tolist()) - {0}
        relit, table.lit_models = lit ^ table.lit_models, lit
        return np.union1d(rows, np.flatnonzero(np.isin(table.model, list(relit)))) if relit else rows


def shining_lights(tree: Any) -> Any:
    return tree.lights()
