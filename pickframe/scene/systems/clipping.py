"""Clipping planes: checking a node's own, and gathering them down a tree."""

from contextlib import suppress
from typing import Any, TypeAlias

import numpy as np

from pickframe_common import checks
from pickframe_common.types import Array
from pickframe_renderer import limits
from pickframe_renderer.drawables.table import RowTable

Planes: TypeAlias = tuple[tuple[float, ...], ...]

_NO_PLANES = np.zeros((0, 4))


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
        self.local: dict[int, Planes] = {}
        """The planes that are in their rows' own frames."""
        self._table = table
        self._world: dict[int, Planes] = {}
        self._exempt: set[int] = set()  # the rows that their ancestors' world planes do not cut
        self._frames = b""  # the world matrices with which `local` was last gathered

    def read(self, rows: Array, world: list[Planes], local: list[Planes]) -> None:
        """Take these rows' own planes."""
        for kept, planes in ((self._world, world), (self.local, local)):
            if kept or any(planes):
                for row, own in zip(rows.tolist(), planes, strict=True):
                    if own:
                        kept[row] = own
                    else:
                        kept.pop(row, None)

    def exempt(self, rows: Array, exempted: list[int]) -> None:
        """Note which of these rows their ancestors' world planes do not cut."""
        if self._exempt:
            self._exempt.difference_update(rows.tolist())
        self._exempt.update(exempted)

    def inherit(self, level: Array, parents: Array) -> None:
        """Point each row at the nearest that has planes, or is exempt from some: itself, or an ancestor."""
        table = self._table
        if self._world or self.local or table.clip_planes:
            has_planes = np.isin(level, [*self._world, *self.local])
            inherited = table.clipper.take(parents)
            if self._exempt:
                has_planes |= np.isin(level, list(self._exempt)) & (inherited > 0)
            table.clipper[level] = np.where(has_planes, level, inherited)

    def gather(self, refreshed: Array, parent: Array, depth: Array) -> None:
        """Join each row's planes to its ancestors', if one that has or had any is refreshed, or local ones moved."""
        table, own = self._table, {*self._world, *self.local}
        if not (own or table.clip_planes):
            return
        own.update(row for row in self._exempt if table.clipper[row] == row)
        frames = table.world[list(self.local)].tobytes()
        if frames == self._frames and {*own, *table.clip_planes}.isdisjoint(refreshed.tolist()):
            return
        gathered: dict[int, Array] = {}
        local = {0: _NO_PLANES}  # those of `gathered` that are local planes
        for row in sorted(own, key=depth.item):
            local[row] = local[ancestor := table.clipper.item(parent[row])]
            parts = [gathered[ancestor] if ancestor and row not in self._exempt else local[ancestor]]
            if row in self._world:
                parts.append(_with_unit_normals(np.array(self._world[row])))
            if row in self.local:
                parts.append(_in_world(_with_unit_normals(np.array(self.local[row])), table.world[row]))
                local[row] = np.concatenate((local[row], parts[-1]))
            gathered[row] = np.concatenate(parts)
        table.clip_planes, self._frames = gathered, frames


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
