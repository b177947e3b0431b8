"""Which items the colour pass draws: all of a view's, or those that may touch one box of its pixels."""

import numpy as np

from pickframe_common.types import Array
from pickframe_renderer import matrices
from pickframe_renderer.columns import distinct
from pickframe_renderer.drawables.items import CLUSTER, Items, groups
from pickframe_renderer.drawables.table import PHASE_SHIFT, WHOLLY_SEEN, RenderPhase, RowTable
from pickframe_renderer.spatial.rectangles import cut_to, on_screen, sizes
from pickframe_renderer.spatial.viewpoint import Box

from .culling import cull
from .view_resources import ViewResources

_WORTH_CULLING = 500  # triangles. A mesh with fewer is not examined.
_RUN = 8  # triangles in the order given, which are drawn or left out together
_ON_PLANE = 1e-6  # of a box's coordinates, as in row_data.wgsl: what lies in a plane is kept
NO_ROWS = np.zeros(0, np.intp)


def may_blend(table: RowTable, rows: Array) -> Array:
    """Whether each row is blended, or has elements that are."""
    found: Array = (table.sort_key.take(rows) >> PHASE_SHIFT >= RenderPhase.TRANSPARENT) | table.mixed.take(rows)
    return found


def triangles_of(table: RowTable, rows: Array) -> Array:
    """How many triangles each row draws, in all its elements."""
    triangles: Array = table.drawable_metadata(rows, "triangles") * table.drawable_metadata(rows, "count")
    return triangles


def whole_items(table: RowTable, rows: Array) -> Items:
    """All that these rows draw."""
    spans, count, triangles = (table.drawable_metadata(rows, x) for x in ("spans_elements", "count", "triangles"))
    spanned = spans & ~may_blend(table, rows)  # where one item can span the elements, they are apart only to be sorted
    copies = np.where(spanned, 1, count)
    element = np.arange(copies.sum()) - np.repeat(copies.cumsum() - copies, copies)
    return Items.of(0, rows.repeat(copies), element, 0, (np.where(spanned, count, 1) * triangles).repeat(copies))


def items_in(view: ViewResources, box: Box) -> Items:
    """The items that may touch any sample in a box, sorted. Their triangles count in the order given."""
    table, viewpoint = view.table, view.viewpoint
    left, top, right, bottom = box
    frusta, padding = viewpoint.frusta([(left - 1, top - 1, right + 1, bottom + 1)]), viewpoint.pixel_padding
    rows = distinct(table.query(frusta, padding)[1])
    rows = rows[table.drawn_scope.take(rows) & viewpoint.scope > 0]
    large = rows[triangles_of(table, rows) >= _WORTH_CULLING]
    covered = on_screen(viewpoint, table.aabbs(large), np.ones(1), (0, 0, viewpoint.width, viewpoint.height))[0]
    large = large[2 * sizes(cut_to(covered, box)) <= sizes(covered)]  # of the others, culling would leave too much
    items = whole_items(table, np.setdiff1d(rows, large, assume_unique=True))
    if not len(large):
        return items
    parts = cull(table, frusta, viewpoint.scope, padding, lambda found: np.isin(found, large), drawn=True)
    runs = (_in_given_order(view, row, parts.take(places)) for row, places in groups(parts.row))
    items = Items.joined([items, *runs])
    return items.take(items.row.argsort(kind="stable"))


def _in_given_order(view: ViewResources, row: int, clusters: Items) -> Items:
    """Sorted items that hold some clusters of one row's elements."""
    table, slot = view.table, view.table.drawable.item(row)
    drawable, elements = table.drawables[slot], distinct(clusters.element)
    whole = Items.of(0, np.full(len(elements), row), elements, 0, triangles := drawable.triangles)
    is_glass = table.materials.metadata["is_glass"][table.material[row]]  # which blends draw by draw
    if is_glass or not view.scene.is_pooled[slot] or 4 * clusters.count.sum() > len(elements) * triangles:
        return whole
    clusters = clusters.in_clusters(np.ones(len(clusters), bool))
    places = clusters.first[:, None] + np.minimum(np.arange(CLUSTER), clusters.count[:, None] - 1)
    keys = clusters.element[:, None] << 32 | drawable.cluster_order().take(places) // _RUN * _RUN
    element, first = np.divmod(distinct(keys.ravel()), 1 << 32)
    return Items.of(0, np.full(len(first), row), element, first, np.minimum(triangles - first, _RUN))


def wholly_clipped(table: RowTable, rows: Array) -> Array:
    """Those of these rows that are drawn, and whose AABB is wholly outside one of their planes."""
    rows = rows.compress((table.clipper.take(rows) > 0) & (table.drawn_scope.take(rows) > 0))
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


def solids_seen_from_outside(view: ViewResources) -> Array:
    """The double-sided rows whose back faces can be culled all the same, which halves their cost.

    Exporters mark most materials as double-sided, whatever they cover.
    """
    table, viewpoint = view.table, view.viewpoint
    rows = np.flatnonzero((table.finish[: table.count] & WHOLLY_SEEN > 0) & (table.drawn_scope[: table.count] > 0))
    rows = rows[table.drawable_metadata(rows, "triangles") >= _WORTH_CULLING]
    rows = rows[table.sort_key.take(rows) >> PHASE_SHIFT == RenderPhase.MASKED]
    if not len(rows):
        return NO_ROWS
    clip = viewpoint.clip_matrix()
    near, boxes = clip[3] - clip[2], table.aabbs(rows) - np.tile(viewpoint.eye, 2)
    is_beyond_near = np.minimum(boxes[:, :3] * near[:3], boxes[:, 3:] * near[:3]).sum(axis=1) + near[3] > 0
    is_bent = table.shader_metadata(rows, "displaces") | matrices.is_mirrored(table.world.take(rows, 0))
    rows = rows[is_beyond_near & ~is_bent]
    slots, places = np.unique(table.drawable.take(rows), return_inverse=True)
    solids: Array = rows[np.array([table.drawables[slot].is_solid for slot in slots.tolist()], bool).take(places)]
    return solids
