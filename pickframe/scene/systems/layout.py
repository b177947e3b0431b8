"""The box round a subtree in its own frame, and telling the nodes that watch theirs when it may have changed."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from pickframe.scene.core.ancestry import lineage
from pickframe_common.types import Array
from pickframe_renderer import matrices
from pickframe_renderer.drawables.table import RowTable
from pickframe_renderer.spatial import aabb

if TYPE_CHECKING:
    from pickframe.scene.nodes.node import Node

    from .clipping import Planes

_ROUNDS = 8  # in a row; watchers that keep changing their own bounds get the rest at the next flush


class Columns(NamedTuple):
    """What a box is worked out from, by row."""

    table: RowTable
    local: Array
    parent: Array
    visible_children: Callable[[Array], Array]
    local_planes: Mapping[int, Planes]


class BoundsWatchers:
    """The rows of one tree whose nodes override `on_bounds_change`, and the boxes that are still good for them."""

    def __init__(self) -> None:
        self.rows: set[int] = set()
        self.untold: set[int] = set()
        self.boxes: dict[int, Array] = {}
        self._is_telling = False

    def discard(self, row: int) -> None:
        self.rows.discard(row)
        self.untold.discard(row)
        self.boxes.pop(row, None)

    def note(self, changed: Array, parent: Array) -> None:
        """The boxes of these rows may have changed, and so may their ancestors'."""
        is_stale = np.zeros(len(parent), bool)
        while len(changed := changed.compress(~is_stale.take(changed))):
            is_stale[changed] = True
            changed = parent.take(changed)
        rows = np.fromiter(self.rows, np.intp)
        for row in rows.compress(is_stale.take(rows)).tolist():
            self.untold.add(row)
            self.boxes.pop(row, None)

    def tell(self, node_at: Callable[[int], Node], flush: Callable[[], None]) -> None:
        """Call the watchers that are due, deepest first, and flush what they edit. They may flush meanwhile too."""
        if self._is_telling:
            return
        self._is_telling = True
        try:
            for _ in range(_ROUNDS):
                for row in sorted(self.untold, key=lambda row: (-len(lineage(node_at(row))), row)):
                    if row in self.untold:
                        self.untold.remove(row)
                        node_at(row).on_bounds_change()
                flush()
                if not self.untold:
                    return
        finally:
            self._is_telling = False


def local_box(columns: Columns, watchers: BoundsWatchers, top: int) -> Array:
    """The AABB of a row and of what is visible below it, in its frame. It goes down one depth at a time."""
    if (box := watchers.boxes.get(top)) is not None:
        return box
    table, apart = columns.table, [*watchers.rows, *columns.local_planes]
    bounds = table.drawables.metadata["bounds"]
    level, frames, parts = np.array([top]), np.eye(3, 4)[None], [bounds[table.drawable[top]][None]]
    while len(children := np.sort(columns.visible_children(level))):
        parents = frames.take(level.searchsorted(columns.parent.take(children)), 0)
        frames = matrices.compose(parents, columns.local.take(children, 0))
        boxes = bounds.take(table.drawable.take(children), 0)
        # Those that clip, or keep a box, answer for all that is below them.
        is_apart = np.isin(children, apart)
        for place in np.flatnonzero(is_apart).tolist():
            boxes[place] = local_box(columns, watchers, children.item(place))
        parts.append(aabb.transformed(frames[:, :, :3], frames[:, :, 3], boxes))
        level, frames = children[~is_apart], frames[~is_apart]
    box = _cut(aabb.enclosing(np.concatenate(parts)), columns.local_planes.get(top, ()))
    if top in watchers.rows:
        watchers.boxes[top] = box
    return box


def _cut(box: Array, planes: Planes) -> Array:
    """What is left of a box by those planes that are square to an axis."""
    for *normal, distance in planes:
        if len(axes := np.flatnonzero(normal)) == 1:
            axis = axes.item()
            side, tighter = (axis, np.maximum) if normal[axis] > 0 else (axis + 3, np.minimum)
            box[side] = tighter(box[side], -distance / normal[axis])
    return box if (box[:3] <= box[3:]).all() else np.full(6, np.nan)
