"""The bounds of all that a view can show, kept up to date at a cost that follows the edits and not the scene."""

import math
import weakref
from typing import NamedTuple

import numpy as np

from pickframe.scene.core.tree import flushed_tree
from pickframe.scene.systems.markers import host_layers
from pickframe.scene.systems.placement import pinned_rows
from pickframe.scene.viewports import Viewport
from pickframe_common.types import Array, Vec3
from pickframe_renderer.columns import distinct
from pickframe_renderer.drawables.table import RowTable
from pickframe_renderer.spatial import aabb

_BLOCK = 256  # rows that share one AABB
_ROWS_AT_ONCE = 16_384


class Sphere(NamedTuple):
    """A bounding sphere in the world."""

    centre: Vec3
    radius: float


class SceneBounds:
    """Keeps an AABB for each row of the tree and each block of rows, and renews only those that a move has changed."""

    def __init__(self) -> None:
        self.sides: Vec3 = (0.0, 0.0, 0.0)
        """The sides of the AABB inside the sphere that `of` last gave."""
        self.box: Array | None = None
        """That AABB, even if it is one point, or None if the scene is empty or has no known size."""
        self._rows = np.zeros((6, 0))  # with the sides first, so that a block's are quick to reduce
        self._blocks = np.zeros((0, 6))
        self._serials = -1, -1
        self._setting: object = None
        self._sphere: Sphere | None = None

    def of(self, view: Viewport) -> Sphere | None:
        """The sphere round all that the camera draws and does not carry, or None if that has no known size."""
        tree, camera = flushed_tree(view.scene), view.camera
        if host_layers(tree):  # only the host knows how far its things reach
            self.sides, self.box, self._setting = (math.inf, math.inf, math.inf), None, None
            return None
        table, scope = tree.table, camera.scope % 2**32
        carried = [tree.row_of(node) for node in camera.walk()] if tree.contains(camera) else []
        carried += pinned_rows(tree).tolist()  # their size follows the camera too
        count = -(-table.count // _BLOCK)
        setting = scope, carried, count, weakref.ref(table)  # a tree replaces its table when it shrinks
        serials = table.moved.serial, table.reposed.serial
        if setting == self._setting and serials == self._serials:
            return self._sphere
        moved = _changed_rows(table, self._serials) if setting == self._setting else None
        if moved is None:
            self._rows, self._blocks = np.full((6, count * _BLOCK), np.nan), np.zeros((count, 6))
        self._renew(table, np.arange(table.count) if moved is None else moved, scope, carried)
        self._serials, self._setting = serials, setting
        left, bottom, back, right, top, front = (box := aabb.enclosing(self._blocks)).tolist()
        radius = math.dist((left, bottom, back), (right, top, front)) / 2
        centre = (left + right) / 2, (bottom + top) / 2, (back + front) / 2
        self.sides = right - left, top - bottom, front - back
        self.box = box if radius < math.inf else None
        self._sphere = Sphere(centre, radius) if 0 < radius < math.inf else None
        return self._sphere

    def exact_box(self, view: Viewport) -> Array | None:
        """As `box` just after `of`, but with no room to spare round a pose. This measures the whole scene."""
        if self.box is None:
            return None
        rows = np.flatnonzero(~np.isnan(self._rows[0]))
        return aabb.enclosing(view.tree.table.aabbs(rows, exact=True))

    def _renew(self, table: RowTable, rows: Array, scope: int, carried: list[int]) -> None:
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            some = rows[start : start + _ROWS_AT_ONCE]
            self._rows[:, some] = _aabbs_of(table, some, scope, carried).T
        stale = distinct(rows // _BLOCK)
        sides = self._rows.reshape(6, -1, _BLOCK).take(stale, 1)
        self._blocks[stale] = np.concatenate((np.fmin.reduce(sides[:3], 2), np.fmax.reduce(sides[3:], 2))).T


def _changed_rows(table: RowTable, serials: tuple[int, int]) -> Array | None:
    """The rows that have moved or changed their pose since the journals had these serials, or None for all."""
    journals = zip((table.moved, table.reposed), serials, strict=True)
    parts = [journal.since(serial) for journal, serial in journals if journal.serial != serial]
    known = [part for part in parts if part is not None]
    return np.concatenate(known) if len(known) == len(parts) else None


def _aabbs_of(table: RowTable, rows: Array, scope: int, carried: list[int]) -> Array:
    boxes = table.aabbs(rows)
    boxes[table.drawables.metadata["is_unbounded"].take(table.drawable.take(rows))] = np.repeat((-np.inf, np.inf), 3)
    boxes[(table.drawn_scope.take(rows) & scope == 0) | np.isin(rows, carried)] = np.nan
    return boxes
