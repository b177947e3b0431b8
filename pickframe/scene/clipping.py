"""Clipping planes: checking a node's own, and gathering them down a tree."""

from typing import Any, TypeAlias

import numpy as np

from pickframe_common import checks
from pickframe_common.types import Array
from pickframe_renderer import limits
from pickframe_renderer.drawables.table import RowTable

Planes: TypeAlias = tuple[tuple[float, ...], ...]


def checked_planes(field: str, value: Any) -> Planes:
    """One plane, any number of them, or None for none."""
    limits.refuse_past(limits.CLIP_PLANES, checks.length(value), f"{field} on one node")
    given = checks.floats(field, () if value is None else value)
    planes = checks.table(field, given[None] if given.shape == (4,) else given, 4)
    if not planes[:, :3].any(axis=1).all():
        raise ValueError(f"{field} must be planes (a, b, c, d) in which a, b and c are not all zero")
    return tuple(map(tuple, planes.tolist()))


class Clippers:
    """The rows of one tree that have planes of their own. It keeps the table's `clipper` and `clip_planes`."""

    def __init__(self, table: RowTable) -> None:
        self._table = table
        self._own: dict[int, Planes] = {}

    def read(self, rows: Array, planes: list[Planes]) -> None:
        """Take these rows' own planes."""
        if self._own or any(planes):
            for row, own in zip(rows.tolist(), planes, strict=True):
                if own:
                    self._own[row] = own
                else:
                    self._own.pop(row, None)

    def inherit(self, level: Array, parents: Array) -> None:
        """Point each row at the nearest that has planes: itself, or an ancestor."""
        table = self._table
        if self._own or table.clip_planes:
            table.clipper[level] = np.where(np.isin(level, list(self._own)), level, table.clipper.take(parents))

    def gather(self, refreshed: Array, parent: Array, depth: Array) -> None:
        """If a row that has or had planes is among those refreshed, join each one's planes to its ancestors'."""
        table, rows = self._table, {*self._own, *self._table.clip_planes}
        if not rows or rows.isdisjoint(refreshed.tolist()):
            return
        gathered: dict[int, Array] = {}
        for row in sorted(self._own, key=depth.item):
            planes, ancestor = _with_unit_normals(self._own[row]), table.clipper.item(parent[row])
            gathered[row] = np.concatenate((gathered[ancestor], planes)) if ancestor else planes
        table.clip_planes = gathered


def _with_unit_normals(own: Planes) -> Array:
    planes = np.array(own)
    planes /= np.abs(planes[:, :3]).max(axis=1, keepdims=True)
    planes /= np.linalg.norm(planes[:, :3], axis=1, keepdims=True)
    planes[:, 3] = planes[:, 3].clip(-1e30, 1e30)
    return planes
