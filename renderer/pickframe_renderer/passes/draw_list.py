"""What the colour pass draws in one view, kept from frame to frame."""

from collections.abc import Iterator, Sequence

import numpy as np

from pickframe_common.types import Array
from pickframe_renderer.drawables.items import Items
from pickframe_renderer.drawables.table import PHASE_SHIFT, RenderPhase, RowTable
from pickframe_renderer.resources.device import Gpu
from pickframe_renderer.spatial.viewpoint import Box

from .damage import Changes
from .drawing import Drawing, Plan
from .sorting import in_draw_order, interleaved, peels_needed, sort_keys
from .view_resources import ViewResources
from .visibility import (
    NO_ROWS,
    items_in,
    may_blend,
    solids_seen_from_outside,
    triangles_of,
    whole_items,
    wholly_clipped,
)

_NO_ITEMS = Items.of(0, NO_ROWS, 0, 0, 0)


class DrawList:
    """The opaque draws, which moving things leaves as they are, and the blended ones, which it sorts again.

    How a blended item is drawn depends on the others. So there is one plan for all of them, and a part of the view
    takes its share of that.
    """

    def __init__(self, gpu: Gpu) -> None:
        self.triangles = 0
        """How many the whole view draws."""
        self._gpu = gpu
        self._whole, self._parts = Drawing(gpu), list[Drawing]()
        self._plan, self._blended = Plan(_NO_ITEMS, NO_ROWS, NO_ROWS), _NO_ITEMS
        self._rows = self._blending_rows = self._solids = self._clipped = NO_ROWS
        # What each of these was last worked out for.
        self._planes: object = None
        self._serials: object = None
        self._listed: object = None
        self._uploaded: object = None

    def update(self, view: ViewResources, changes: Changes | None) -> bool:
        """Catch up with a view whose billboards face its camera. Says whether all else is drawn as it was."""
        table, was_blending = view.table, self._blending_rows
        self._solids = solids_seen_from_outside(view) if table.has_finishes else NO_ROWS
        self._find_clipped(table, changes)
        self._list_rows(table, view.viewpoint.scope)
        if changes and not np.isin(np.append(was_blending, self._blending_rows), changes.touched).any():
            return True
        old, self._plan = self._plan, self._planned(view)
        return changes is not None and old.apart_from(changes) == self._plan.apart_from(changes)

    def whole(self, view: ViewResources) -> Drawing:
        table, scene = view.table, view.scene
        state = self._listed, self._solids.tobytes(), scene.version, scene.materials.textures.version
        if state != self._uploaded:
            self._whole.opaque.fill(view, self._opaque_plan(view, whole_items(table, self._rows)))
            self._uploaded = state
        self._whole.fill_blended(view, self._plan)
        self._whole.triangles = self.triangles
        return self._whole

    def within(self, view: ViewResources, boxes: Sequence[Box]) -> Iterator[Drawing]:
        """For each box, a drawing that gives it the same pixels as the whole. Billboards must face this view."""
        self._parts += (Drawing(self._gpu) for _ in boxes[len(self._parts) :])
        for box, drawing in zip(boxes, self._parts, strict=False):
            seen = items_in(view, box)
            drawing.triangles = int(seen.count.sum())
            drawing.opaque.fill(view, self._opaque_plan(view, seen))
            drawing.fill_blended(view, self._plan.within(seen))
            yield drawing

    def _find_clipped(self, table: RowTable, changes: Changes | None) -> None:
        serials = table.moved.serial, table.reposed.serial, table.draw_list_version
        if not table.clip_planes:
            self._clipped = NO_ROWS
        elif changes:
            others = self._clipped[~np.isin(self._clipped, rows := changes.touched)]
            self._clipped = np.sort(np.append(others, wholly_clipped(table, rows)), kind="stable")
        elif table.clip_planes is not self._planes or serials != self._serials:
            self._clipped = wholly_clipped(table, np.arange(table.count))
        self._planes, self._serials = table.clip_planes, serials

    def _list_rows(self, table: RowTable, scope: int) -> None:
        if (listed := (table.draw_list_version, scope, self._clipped.tobytes())) == self._listed:
            return
        seen = table.drawn_scope[: table.count] & scope
        seen[self._clipped] = 0
        self._listed, self._rows = listed, np.flatnonzero(seen)
        self.triangles = int(triangles_of(table, self._rows).sum())
        self._blending_rows = self._rows[may_blend(table, self._rows)]
        items = whole_items(table, self._blending_rows)
        self._blended = items.where(_are_blended(table, items))

    def _planned(self, view: ViewResources) -> Plan:
        if not self._blended:
            return Plan(_NO_ITEMS, NO_ROWS, NO_ROWS)
        table, viewpoint = view.table, view.viewpoint
        ordered = interleaved(table, viewpoint, in_draw_order(table, viewpoint, self._blended))
        return Plan.of(view, ordered, needed=peels_needed(table, viewpoint, ordered))

    def _opaque_plan(self, view: ViewResources, items: Items) -> Plan:
        opaque = items.where(~_are_blended(view.table, items))
        return Plan.of(view, in_draw_order(view.table, view.viewpoint, opaque), self._solids)


def _are_blended(table: RowTable, items: Items) -> Array:
    found: Array = sort_keys(table, items) >> PHASE_SHIFT >= RenderPhase.TRANSPARENT
    return found
