"""Translations, rotations and scales as columns, so that a flush follows them without reading the nodes."""

from __future__ import annotations

import struct
from collections.abc import Callable
from itertools import starmap
from typing import TYPE_CHECKING

import numpy as np

from pickframe_common.types import Array
from pickframe_renderer import quaternions
from pickframe_renderer.columns import distinct, grown

from .frames import Transforms, read_transforms

if TYPE_CHECKING:
    from pickframe.scene.nodes.node import Node

WIDTHS = {"translation": 3, "rotation": 4, "scale": 3}
PACKING = {field: struct.Struct(f"{width}d") for field, width in WIDTHS.items()}
"""Between a field's tuples and an array's bytes, which is quicker than any way that numpy has."""

_NO_ROWS = np.zeros(0, np.intp)


class Moves:
    """Those three fields of one tree's nodes by row, the local matrices, and which rows have changed since a flush."""

    def __init__(self) -> None:
        self.edited: dict[str, dict[int, tuple[float, ...]]] = {field: {} for field in WIDTHS}
        """What has been set on one node at a time, by row, and is not yet in the columns."""
        self.local = np.zeros((1, 3, 4))
        self.is_live = {field: np.zeros(1, bool) for field in WIDTHS}  # whether the node reads from the column
        self._columns = {field: np.zeros((0, width)) for field, width in WIDTHS.items()}
        self._is_known = np.zeros(1, bool)  # whether all three columns hold the row's values
        self._is_plain = np.zeros(1, bool)  # whether those three are all of its transform
        self._handedness = np.zeros(1, np.int8)  # -1 if its own scale mirrors it, 0 if that flattens it, or else 1
        self._written: dict[str, list[Array]] = {field: [] for field in WIDTHS}

    def reserve(self, capacity: int) -> None:
        if len(self.local) < capacity:
            self.is_live = {field: grown(column, capacity) for field, column in self.is_live.items()}
            self._columns = {field: grown(x, capacity) if len(x) else x for field, x in self._columns.items()}
            for name in ("local", "_is_known", "_is_plain", "_handedness"):
                setattr(self, name, grown(getattr(self, name), capacity))

    def column(self, field: str) -> Array:
        """A field's values, of which only those that were written mean anything. It takes no memory until asked for."""
        if not len(self._columns[field]):
            self._columns[field] = grown(self._columns[field], len(self.local))
        return self._columns[field]

    def read(self, rows: Array, transforms: Transforms) -> Array:
        """Take what a flush has read from these rows' nodes. Returns which have a scale that flattens them."""
        self._handedness[rows] = handedness = _handedness(transforms.fields[:, 7:])
        self.local[rows] = transforms.local
        self._is_plain[rows], self._is_known[rows] = True, False
        if transforms.rare:
            self._is_plain[rows.take(transforms.rare)] = False
        are_flat: Array = np.logical_not(handedness)
        return are_flat

    def write(self, rows: Array, field: str, values: Array) -> None:
        """Set a field of these rows. Call `gather` first, so that no earlier edit comes after this one."""
        self.column(field)[rows] = values
        written = self._written[field]
        written.append(rows)
        if len(written) > 16:
            written[:] = [_joined(written)]

    def gather(self) -> None:
        """Write what is in `edited`."""
        for field, edited in self.edited.items():
            if edited:
                rows = np.fromiter(edited, np.intp, len(edited))
                numbers = np.frombuffer(b"".join(starmap(PACKING[field].pack, edited.values())))
                edited.clear()
                self.write(rows, field, numbers.reshape(len(rows), -1))
                self.is_live[field][rows] = False

    def flush(self, dirty: Array, nodes_at: Callable[[Array], list[Node]]) -> tuple[Array, Array]:
        """Bring `local` up to date. Returns the sorted rows that have only moved, and those that must be read anew.

        The latter are those that are not plain, and those that their scale now mirrors or flattens in another way.
        The sorted `dirty` rows will be read anyway, and are in neither.
        """
        self.gather()
        shifted, turned, scaled = self._written.values()
        if not (shifted or turned or scaled):
            return _NO_ROWS, _NO_ROWS
        self._written = {field: [] for field in WIDTHS}
        rows = _joined(shifted + turned + scaled)
        if len(dirty):
            rows = rows[dirty.take(dirty.searchsorted(rows), mode="clip") != rows]
        is_usual = self._is_plain.take(rows)
        if turned or scaled:
            translations, rotations, scales = columns = list(map(self.column, WIDTHS))
            if len(unknown := rows[~self._is_known.take(rows)]):
                fields = np.split(read_transforms(nodes_at(unknown)).fields, (3, 7), axis=1)
                for column, values in zip(columns, fields, strict=True):
                    column[unknown] = values
                self._is_known[unknown] = True
            linear, factors = quaternions.to_matrices(rotations.take(rows, 0)), scales.take(rows, 0)
            local = np.empty((len(rows), 3, 4))
            for axis in range(3):
                np.multiply(linear[:, axis].T, factors.T, out=local[:, axis, :3].T, order="C")
            local[:, :, 3] = translations.take(rows, 0)
            self.local[rows] = local
            if scaled:
                is_usual &= _handedness(factors) == self._handedness.take(rows)
        else:
            self.local[rows, :, 3] = self.column("translation").take(rows, 0)
        return (rows, _NO_ROWS) if is_usual.all() else (rows[is_usual], rows[~is_usual])


def _joined(parts: list[Array]) -> Array:
    return distinct(parts[0] if len(parts) == 1 else np.concatenate(parts))


def _handedness(scales: Array) -> Array:
    signs = np.sign(scales)
    product: Array = signs[:, 0] * signs[:, 1] * signs[:, 2]
    return product
