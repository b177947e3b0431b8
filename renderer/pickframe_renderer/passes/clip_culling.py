"""Finding the rows that their clipping planes cut off whole, so that a long clipped list draws only what shows."""

import numpy as np

from pickframe_common.types import Array
from pickframe_renderer.drawables.items import groups
from pickframe_renderer.drawables.table import RowTable

_ON_PLANE = 1e-6  # of a box's coordinates, as in row_data.wgsl: what lies in a plane is kept
_NO_ROWS = np.zeros(0, np.intp)


class ClipCulling:
    """Keeps its answer for as long as nothing moves. `version` rises when the answer changes."""

    def __init__(self) -> None:
        self.version = 0
        self._rows = _NO_ROWS
        self._planes: object = None
        self._serials: object = None

    def update(self, table: RowTable) -> Array:
        """The drawn rows whose AABB is wholly outside one of their planes."""
        serials = table.clip_planes and (table.moved.serial, table.reposed.serial, table.draw_list_version)
        if table.clip_planes is not self._planes or serials != self._serials:
            rows = _wholly_clipped(table) if table.clip_planes else _NO_ROWS
            self.version += not np.array_equal(rows, self._rows)
            self._rows, self._planes, self._serials = rows, table.clip_planes, serials
        return self._rows


def _wholly_clipped(table: RowTable) -> Array:
    rows = np.flatnonzero((table.clipper[: table.count] > 0) & (table.drawn_scope[: table.count] > 0))
    # What is sized in pixels overhangs its AABB, and so may what a shader displaces.
    rows = rows.compress(table.drawable_metadata(rows, "screen_size") == 0)
    if table.displaces:
        rows = rows.compress(np.isfinite(table.reaches(rows)))
    boxes, is_outside = table.aabbs(rows), np.zeros(len(rows), bool)  # unknown bounds are NaN, and never outside
    for clipper, places in groups(table.clipper.take(rows)):
        normals, distances = table.clip_planes[clipper][:, :3], table.clip_planes[clipper][:, 3:]
        farthest_corners = np.hstack((np.minimum(normals, 0), np.maximum(normals, 0)))
        own = boxes.take(places, 0).T
        inside_by = farthest_corners @ own + distances + _ON_PLANE * (1 + np.abs(farthest_corners) @ np.abs(own))
        is_outside[places] = (inside_by < 0).any(axis=0)
    return rows.compress(is_outside)
