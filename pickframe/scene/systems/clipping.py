"""Clipping planes: a node's own, and all those that cut each row."""

from __future__ import annotations

from contextlib import suppress
from typing import Any, TypeAlias

import numpy as np

from pickframe.scene.core.system import Changes, Reading, System, SystemField
from pickframe.scene.core.tree import Tree
from pickframe.scene.core.tree_node import TreeNode
from pickframe_common import checks
from pickframe_common.types import Array
from pickframe_renderer import limits

from .nesting import rejoined
from .pins import Pinned

Planes: TypeAlias = tuple[tuple[float, ...], ...]

_NO_PLANES = np.zeros((0, 4))


class Clipping(System["Clipped"]):
    """Keeps the table's `clipper` and `clip_planes`. A pin with a target escapes the world planes above it."""

    columns = "_has_planes", "_escapes"

    def __init__(self, tree: Tree) -> None:
        super().__init__(tree)
        self._has_planes, self._escapes = np.zeros(0, bool), np.zeros(0, bool)
        self._carried: dict[int, Array] = {}  # those of each clipper's planes that are local to it or an ancestor

    def release(self, row: int) -> None:
        super().release(row)
        self._carried.pop(row, None)

    def read(self, reading: Reading) -> None:
        self._has_planes[reading.rows] = self._escapes[reading.rows] = False
        for row, node in self.members_in(reading.rows).items():
            self._has_planes[row] = bool(node.clip_planes or node.local_clip_planes)
            self._escapes[row] = isinstance(node, Pinned) and node.target is not None

    def inherit(self, rows: Array, parents: Array) -> None:
        clipper = self.tree.table.clipper
        above = clipper.take(parents)
        differs = self._has_planes.take(rows) | (self._escapes.take(rows) & (above > 0))
        clipper[rows] = np.where(differs, rows, above)

    def finish(self, changes: Changes) -> None:
        table, rows = self.tree.table, changes.inherited
        moved = changes.moved.compress(table.clipper.take(changes.moved) == changes.moved).tolist()
        if carrying := [row for row in moved if len(self._carried.get(row, ()))]:
            rows = np.union1d(rows, carrying)
        table.clip_planes = rejoined(self.tree, table.clipper, table.clip_planes, rows, self._world_planes)

    def _world_planes(self, row: int, outer: Array | None) -> Array:
        node, table = self.members[row], self.tree.table
        carried = self._carried.get(table.clipper.item(self.tree.parent.item(row)), _NO_PLANES)
        local = _NO_PLANES
        if node.local_clip_planes:
            local = _in_world(_with_unit_normals(np.array(node.local_clip_planes)), table.world[row])
        own = _with_unit_normals(np.array(node.clip_planes)) if node.clip_planes else _NO_PLANES
        self._carried[row] = np.concatenate((carried, local))
        return np.concatenate((carried if outer is None or self._escapes[row] else outer, own, local))


def _checked_planes(field: str, value: Any) -> Planes:
    """One plane, any number of them, or None for none."""
    limits.refuse_past(limits.CLIP_PLANES, checks.length(value), f"{field} on one node")
    given = checks.floats(field, () if value is None else value)
    planes = checks.table(field, given[None] if given.shape == (4,) else given, 4)
    if not planes[:, :3].any(axis=1).all():
        raise ValueError(f"{field} must be planes (a, b, c, d) in which a, b and c are not all zero")
    return tuple(map(tuple, planes.tolist()))


class Clipped(TreeNode):
    """`clip_planes` are world planes (a, b, c, d). Here and below, what has ax + by + cz + d < 0 is neither drawn nor
    hit. `local_clip_planes` do the same, but are in this node's frame, and so move with it.
    """

    clip_planes = SystemField[Planes]((), _checked_planes, Clipping)
    local_clip_planes = SystemField[Planes]((), _checked_planes, Clipping)


def _in_world(planes: Array, frame: Array) -> Array:
    """Planes in a 3x4 frame, as world planes. Any will do for a flat frame, in which nothing is drawn."""
    with suppress(np.linalg.LinAlgError), np.errstate(all="ignore"):
        normals = planes[:, :3] @ np.linalg.inv(frame[:, :3])
        moved = _with_unit_normals(np.column_stack((normals, planes[:, 3] - normals @ frame[:, 3])))
        if np.isfinite(moved).all():
            return moved
    return planes


def _with_unit_normals(planes: Array) -> Array:
    planes /= np.abs(planes[:, :3]).max(axis=1, keepdims=True)
    planes /= np.linalg.norm(planes[:, :3], axis=1, keepdims=True)
    planes[:, 3] = planes[:, 3].clip(-1e30, 1e30)
    return planes
