"""The order of drawing. Both passes sort here, which is why they agree where surfaces coincide."""

import numpy as np

from pickframe_common.types import Array
from pickframe_renderer import matrices
from pickframe_renderer.columns import distinct
from pickframe_renderer.drawables.drawable import Drawable
from pickframe_renderer.drawables.items import Items, groups
from pickframe_renderer.drawables.table import PHASE_SHIFT, RenderPhase, RowTable
from pickframe_renderer.spatial import aabb
from pickframe_renderer.spatial.viewpoint import Viewpoint

_TRANSPARENT = RenderPhase.TRANSPARENT << PHASE_SHIFT
_FLAT = 1e-6  # thickness along the view, as a share of size
_COMPARED = 256  # rows. Up to so many are compared in pairs, which often saves peeling them.


def sort_keys(table: RowTable, items: Items) -> Array:
    """Each item's sort key: its row's, unless it is an element that its own colour makes transparent."""
    keys = table.sort_key.take(items.row)
    mixed = table.mixed.take(items.row).nonzero()[0]
    for slot, places in groups(table.drawable.take(items.row.take(mixed))) if len(mixed) else ():
        these = mixed[places]
        keys[these[table.drawables[slot].element_alphas(items.element[these]) < 1]] = _TRANSPARENT
    return keys


def in_draw_order(table: RowTable, viewpoint: Viewpoint, items: Items) -> Items:
    """Tile by tile: opaque and masked items by state, transparent ones from far to near, then layers in tree order."""
    if len(items) < 2:
        return items
    by_state = sort_keys(table, items)
    keys = [items.first, items.element, table.sequence.take(items.row), by_state, items.tile]
    transparent = by_state == _TRANSPARENT
    if np.count_nonzero(transparent) > 1:
        nearness = np.zeros(len(items))
        nearness[transparent] = -_depths(table, viewpoint, items.where(transparent))
        keys.insert(3, nearness)
    return items.take(np.lexsort(keys))


def interleaved(table: RowTable, viewpoint: Viewpoint, items: Items) -> Items:
    """Merge sorted transparent items with the layers, so that each tints the layers behind it and no others.

    The layers of a stack keep their order, so each counts as being as far as the farthest that comes after it.
    """
    phase = table.sort_key.take(items.row) >> PHASE_SHIFT
    layers = np.flatnonzero(phase == RenderPhase.LAYERED)
    if len(layers) > 1:
        places = np.arange(len(items))
        places[layers] = layers[_by_stack(table, viewpoint, items.row.take(layers))]
        items = items.take(places)
    transparent = np.count_nonzero(phase < RenderPhase.LAYERED)
    if transparent in (0, len(items)):
        return items
    depths = np.where(phase == RenderPhase.ON_TOP, -np.inf, _depths(table, viewpoint, items))
    depths[transparent:] = np.maximum.accumulate(depths[transparent:][::-1])[::-1]
    return items.take(np.argsort(-depths, kind="stable"))


def _by_stack(table: RowTable, viewpoint: Viewpoint, rows: Array) -> Array:
    """The order that puts layers from far to near, and leaves those that may lie on one another as they are."""
    each = distinct(rows)
    near, far = _extents(table, viewpoint, each)
    order = np.argsort(np.nan_to_num(near, nan=-np.inf))  # one of unknown extent may lie on any other
    is_apart = near[order[1:]] > viewpoint.behind_stack(np.maximum.accumulate(far[order[:-1]]))
    stacks = np.zeros(table.count, np.intp)
    stacks[each[order[1:]]] = is_apart.cumsum()
    return np.argsort(-stacks.take(rows), kind="stable")


def level_with_previous(table: RowTable, viewpoint: Viewpoint, items: Items) -> Array:
    """Whether each item lies in one plane with the one before it, facing the camera."""
    depths = _depths(table, viewpoint, items)
    is_level = np.append(False, np.isclose(depths[1:], depths[:-1], rtol=1e-9, atol=0))
    if is_level.any():
        near, far = _extents(table, viewpoint, items.row)
        bounds = table.drawable_metadata(items.row, "bounds")
        world, sides = table.world.take(items.row, 0)[:, :, :3], bounds[:, 3:] - bounds[:, :3]
        is_flat = far - near <= _FLAT * matrices.apply(np.abs(world), sides).sum(axis=1)
        is_level[1:] &= is_flat[1:] & is_flat[:-1]
    return is_level


def are_one_stack(table: RowTable, viewpoint: Viewpoint, rows: Array) -> bool:
    """Whether these rows are known to lie so close together that, as layers, none hides a later one."""
    near, far = _extents(table, viewpoint, rows)
    if far.max() < viewpoint.behind_stack(near.min()):
        return True
    normal = matrices.cross(*table.world[rows[0], :, :2].T)  # of the first, if it is flat as cards and labels are
    low, high = _extents(table, viewpoint, rows, normal)
    return bool(high.max() - low.min() < _FLAT * np.abs(normal).max() * (far.max() - near.min()))


def peels_needed(table: RowTable, viewpoint: Viewpoint, items: Items) -> float:
    """How many of a pixel's nearest surfaces must be peeled off, for these sorted items to blend in order behind them.

    It is infinite where bounds cannot tell.
    """
    rows = distinct(items.row)
    rows = rows[table.sort_key.take(rows) >> PHASE_SHIFT != RenderPhase.ON_TOP]
    is_layer = table.sort_key.take(rows) >> PHASE_SHIFT == RenderPhase.LAYERED
    if not len(rows) or (is_layer.all() and are_one_stack(table, viewpoint, rows)):
        return 0
    slots, places = np.unique(table.drawable.take(rows), return_inverse=True)
    is_discs = np.array([_are_sorted_discs(table.drawables[slot]) for slot in slots.tolist()])[places] & ~is_layer
    if is_discs.all() or len(rows) > _COMPARED:
        return 0 if is_discs.all() else np.inf

    # Each matrix says something of an earlier row, which is its first index, and a later one.
    first, last = np.zeros((2, table.count), np.intp)
    last[items.row], first[items.row[::-1]] = np.arange(len(items)), np.arange(len(items))[::-1]
    follows = first[rows, None] < last[rows]
    may_fold = (table.drawable_metadata(rows, "triangles") > 2) & ~_are_flat(table, rows)
    follows |= np.diag(may_fold)
    near, far = _extents(table, viewpoint, rows)
    tie = _FLAT * np.abs(near[:, None]) * (1 * is_layer - is_layer[:, None])  # a layer wins it
    limit = np.where(np.outer(is_layer, is_layer), viewpoint.behind_stack(near[:, None]), near[:, None] + tie)
    is_right = (far <= limit) | np.outer(is_discs, is_discs)  # a point has one depth, so points sort exactly
    overlaps = _may_overlap(table, viewpoint, rows)
    is_misplaced = (follows & ~is_right & overlaps).any(axis=0)
    surfaces = np.where(may_fold, np.inf, table.drawable_metadata(rows, "count"))
    not_behind = np.where(overlaps & ~(near > far[:, None]), surfaces, 0).sum(axis=1)
    return float(np.maximum(not_behind[is_misplaced] - 1, 1).max(initial=0))


def _are_flat(table: RowTable, rows: Array) -> Array:
    bounds = table.own_bounds(rows, False)
    is_flat: Array = (bounds[:, :3] == bounds[:, 3:]).any(axis=1)
    return is_flat & ~table.shader_metadata(rows, "displaces") if table.displaces else is_flat


def _may_overlap(table: RowTable, viewpoint: Viewpoint, rows: Array) -> Array:
    """Whether each pair of rows may share a pixel."""
    x, y, depth = viewpoint.project(table.aabbs(rows)[:, aabb.CORNERS].reshape(-1, 3)).reshape(3, -1, 8)
    is_known = (depth.min(axis=1) > 0) & (table.drawable_metadata(rows, "screen_size") == 0)
    is_known &= np.isfinite(_extents(table, viewpoint, rows)[0])
    is_before = (x.max(axis=1)[:, None] < x.min(axis=1)) | (y.max(axis=1)[:, None] < y.min(axis=1))
    is_apart: Array = (is_before | is_before.T) & np.outer(is_known, is_known)
    return ~is_apart


def _are_sorted_discs(drawable: Drawable) -> bool:
    return not drawable.is_on_gpu_only and drawable.disc_sizes(np.zeros(0, np.intp)) is not None


def _extents(table: RowTable, viewpoint: Viewpoint, rows: Array, axis: Array | None = None) -> tuple[Array, Array]:
    """How far from the eye each row's bounds start and end, along the view or an axis. NaN is unknown."""
    axis = -np.array(viewpoint.rows[2]) if axis is None else axis
    bounds, world = table.drawable_metadata(rows, "bounds"), table.world.take(rows, 0)
    ends = bounds.reshape(-1, 2, 3) * (axis @ world[:, :, :3])[:, None]
    origins = (world[:, :, 3] - viewpoint.eye) @ axis
    if table.displaces:
        origins[table.shader_metadata(rows, "displaces")] = np.nan
    return origins + ends.min(axis=1).sum(axis=1), origins + ends.max(axis=1).sum(axis=1)


def _depths(table: RowTable, viewpoint: Viewpoint, items: Items) -> Array:
    """How far along the view each item's centre is."""
    slots, metadata = table.drawable.take(items.row), table.drawables.metadata
    bounds, world = metadata["bounds"].take(slots, 0), table.world.take(items.row, 0)
    centres = (bounds[:, :3] + bounds[:, 3:]) / 2
    asked = np.flatnonzero(metadata["has_elements"].take(slots) | metadata["is_unbounded"].take(slots))
    for slot, places in groups(slots[asked]):
        centres[asked[places]] = table.drawables[slot].element_centres(items.element[asked[places]])
    return viewpoint.depths(matrices.apply(world[:, :3, :3], centres) + world[:, :3, 3])
