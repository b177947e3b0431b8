"""The translations, rotations and scales of a tree's nodes, as columns.

A transform has one owner. While a node is in a tree, that is the tree, so arrays can move a crowd and visit no node.
The node takes its values back when it leaves. A node whose transform is a host's keeps it, and the columns copy it.
"""

import struct
from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np

from pickframe_common.threads import ThreadGuard
from pickframe_common.types import Array
from pickframe_renderer import quaternions
from pickframe_renderer.columns import distinct, grown

WIDTHS = {"translation": 3, "rotation": 4, "scale": 3}

Transform: TypeAlias = Sequence[tuple[float, ...]]
"""A value for each of those fields, in that order."""


class Column:
    """One field of every row, and which rows have changed since the last flush."""

    def __init__(self, width: int) -> None:
        # For one row, a struct or a memoryview is several times quicker than indexing the array.
        self.packing, self.size = struct.Struct(f"{width}d"), 8 * width
        self.hold(np.zeros((1, width)))
        self.edited: set[int] = set()  # one at a time
        self.written: list[Array] = []  # from arrays

    def hold(self, values: Array) -> None:
        self.values, self.numbers = values, values.reshape(-1).data


class Transforms:
    """Those three fields by row, and the local matrices that a flush works out from them."""

    def __init__(self, guard: ThreadGuard, on_move: Callable[[], None]) -> None:
        """`on_move` is called at least at the first change after each flush."""
        self.columns = {field: Column(width) for field, width in WIDTHS.items()}
        self.local = np.zeros((1, 3, 4))
        self.guard, self.on_move = guard, on_move
        self._is_plain = np.zeros(1, bool)  # whether those three fields are all of its transform
        self._handedness = np.zeros(1, np.int8)  # -1 if its own scale mirrors it, 0 if that flattens it, or else 1

    def reserve(self, capacity: int) -> None:
        for column in self.columns.values():
            column.hold(grown(column.values, capacity))
        for name in ("local", "_is_plain", "_handedness"):
            setattr(self, name, grown(getattr(self, name), capacity))

    def get(self, row: int) -> Transform:
        return [each.packing.unpack_from(each.numbers, row * each.size) for each in self.columns.values()]

    def put(self, row: int, transform: Transform) -> None:
        """Fill in a row that the next flush will read in any case."""
        for column, value in zip(self.columns.values(), transform, strict=True):
            column.packing.pack_into(column.numbers, row * column.size, *value)

    def write(self, rows: Array, field: str, values: Array) -> None:
        """Set a field of these rows. The caller holds the tree for an edit."""
        column = self.columns[field]
        if (column.values.take(rows, 0) != values).any():
            column.values[rows] = values
            column.written.append(rows)
            if len(column.written) > 16:
                column.written = [distinct(np.concatenate(column.written))]
            self.on_move()

    def read(self, rows: Array) -> Array:
        """Work out the local matrices of rows whose nodes are being read, and return which of them are flat."""
        self._handedness[rows] = handedness = self._compose(rows)
        self._is_plain[rows] = True
        are_flat: Array = handedness == 0
        return are_flat

    def override(self, rows: Array, local: Array) -> None:
        """After `read`, give the local matrices of rows that have a centre or a scale orientation too."""
        self._is_plain[rows], self.local[rows] = False, local

    def flush(self, dirty: Array) -> tuple[Array, Array]:
        """Bring `local` up to date. Returns the sorted rows that have only moved, and those that must be read anew.

        The latter are those that are not plain, and those that their scale now mirrors or flattens in another way.
        The sorted `dirty` rows will be read anyway, and are in neither.
        """
        shifted, turned, scaled = map(_take_changes, self.columns.values())
        if not (parts := shifted + turned + scaled):
            return dirty[:0], dirty[:0]
        rows = distinct(parts[0] if len(parts) == 1 else np.concatenate(parts))
        if len(dirty):
            rows = rows[dirty.take(dirty.searchsorted(rows), mode="clip") != rows]
        only_moves = self._is_plain.take(rows)
        if turned or scaled:
            only_moves &= self._compose(rows) == self._handedness.take(rows)
        else:
            self.local[rows, :, 3] = self.columns["translation"].values.take(rows, 0)
        return (rows, rows[:0]) if only_moves.all() else (rows[only_moves], rows[~only_moves])

    def _compose(self, rows: Array) -> Array:
        """Write these rows' local matrices, and return their handedness."""
        translations, rotations, scales = (column.values.take(rows, 0) for column in self.columns.values())
        self.local[rows] = composed(translations, rotations, scales)
        signs = np.sign(scales)
        handedness: Array = signs[:, 0] * signs[:, 1] * signs[:, 2]
        return handedness


def composed(translations: Array, rotations: Array, scales: Array) -> Array:
    """T · R · S of each, with shape (n, 3, 4)."""
    linear, local = quaternions.to_matrices(rotations), np.empty((len(scales), 3, 4))
    for axis in range(3):  # so that numpy's inner loop is the long one
        np.multiply(linear[:, axis].T, scales.T, out=local[:, axis, :3].T, order="C")
    local[:, :, 3] = translations
    return local


def _take_changes(column: Column) -> list[Array]:
    parts, column.written = column.written, []
    if column.edited:
        parts.append(np.fromiter(column.edited, np.intp, len(column.edited)))
        column.edited = set()
    return parts
