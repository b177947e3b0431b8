"""The order of drawing. Both passes sort here, which is why they agree where surfaces coincide."""

import numpy as np

from pickframe_common.types import Array
from pickframe_renderer import matrices
from pickframe_renderer.columns import distinct
from pickframe_renderer.drawables.drawable import Drawable
from pickframe_renderer.drawables.items import Items, groups
from pickframe_renderer.drawables.table import PHASE_SHIFT, RenderPhase, RowTable
from pickframe_renderer.spatial.viewpoint import Viewpoint

_TRANSPARENT = RenderPhase.TRANSPARENT << PHASE_SHIFT
_FLAT = 1e-6  # thickness along the view, as a share of size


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

    Layers keep their own order, so each counts as being as far as the farthest that comes after it.
    """
    transparent = np.count_nonzero(table.sort_key.take(items.row) >> PHASE_SHIFT < RenderPhase.LAYERED)
    if transparent in (0, len(items)):
        return items
    depths = _depths(table, viewpoint, items)
    if table.on_top:
        depths[table.sort_key.take(items.row) >> PHASE_SHIFT == RenderPhase.ON_TOP] = -np.inf
    depths[transparent:] = np.maximum.accumulate(depths[transparent:][::-1])[::-1]
    return items.take(np.argsort(-depths, kind="stable"))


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
    if table.displaces and table.shader_metadata(rows, "displaces").any():
        return False
    near, far = _extents(table, viewpoint, rows)
    if far.max() < viewpoint.behind_stack(near.min()):
        return True
    normal = matrices.cross(*table.world[rows[0], :, :2].T)  # of the first, if it is flat as cards and labels are
    low, high = _extents(table, viewpoint, rows, normal)
    return bool(high.max() - low.min() < _FLAT * np.abs(normal).max() * (far.max() - near.min()))


def may_be_out_of_order(table: RowTable, viewpoint: Viewpoint, items: Items) -> bool:
    """Whether, when these blended items are drawn in order, a pixel's last may not be the one that is hit."""
    rows = distinct(items.row)
    rows = rows[table.sort_key.take(rows) >> PHASE_SHIFT != RenderPhase.ON_TOP]
    is_layer = table.sort_key.take(rows) >> PHASE_SHIFT == RenderPhase.LAYERED
    if is_layer.all():
        return len(rows) > 0 and not are_one_stack(table, viewpoint, rows)
    drawables = (table.drawables[slot] for slot in distinct(table.drawable.take(rows)).tolist())
    if not is_layer.any() and all(_are_sorted_discs(each) for each in drawables):
        return False  # a point has one depth, so points sort exactly
    return len(items) > 1 or items.count.item(0) > 2


def _are_sorted_discs(drawable: Drawable) -> bool:
    return not drawable.is_on_gpu_only and drawable.disc_sizes(np.zeros(0, np.intp)) is not None


def _extents(table: RowTable, viewpoint: Viewpoint, rows: Array, axis: Array | None = None) -> tuple[Array, Array]:
    """How far from the eye each row's bounds start and end, along the view or an axis. NaN is unknown."""
    axis = -np.array(viewpoint.rows[2]) if axis is None else axis
    bounds, world = table.drawable_metadata(rows, "bounds"), table.world.take(rows, 0)
    ends = bounds.reshape(-1, 2, 3) * (axis @ world[:, :, :3])[:, None]
    origins = (world[:, :, 3] - viewpoint.eye) @ axis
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
