"""The order of drawing. Both passes sort here, which is why they agree where surfaces coincide."""

import numpy as np

from pickframe_common.types import Array
from pickframe_renderer import matrices
from pickframe_renderer.drawables.drawable import Kind
from pickframe_renderer.drawables.elements import Elements
from pickframe_renderer.drawables.items import Items, groups
from pickframe_renderer.drawables.table import PHASE_SHIFT, Phase, RowTable
from pickframe_renderer.spatial.viewpoint import Viewpoint


def batches(rows: RowTable, items: Items) -> Array:
    """Each item's `batch`: its row's, unless it is an element that its own colour makes glass."""
    batch = rows.batch.take(items.row)
    mixed = rows.mixed.take(items.row).nonzero()[0]
    for slot, places in groups(rows.shape.take(items.row.take(mixed))) if len(mixed) else ():
        shape, these = rows.shapes[slot], mixed[places]
        assert isinstance(shape, Elements)
        batch[these[shape.arrays["colors"][items.element[these], 3] < 1]] = Phase.GLASS << PHASE_SHIFT
    return batch


def in_draw_order(rows: RowTable, viewpoint: Viewpoint, items: Items) -> Items:
    """Tile by tile: opaque items in batches, glass from far to near, then layers in tree order."""
    if len(items) < 2:
        return items
    row = items.row
    batch = batches(rows, items)
    keys = [items.first, items.element, rows.sequence.take(row), batch, items.tile]
    glass = batch == Phase.GLASS << PHASE_SHIFT
    if np.count_nonzero(glass) > 1:
        nearness = np.zeros(len(items))
        nearness[glass] = -_depths(rows, viewpoint, items.where(glass))
        keys.insert(3, nearness)
    return items.take(np.lexsort(keys))


def interleaved(rows: RowTable, viewpoint: Viewpoint, items: Items) -> Items:
    """Sorted glass and layers, merged so that glass tints the layers behind it and not those in front.

    Layers keep their own order, so each counts as being as far as the farthest that comes after it.
    """
    glass = np.count_nonzero(rows.batch.take(items.row) >> PHASE_SHIFT < Phase.LAYERED)
    if glass in (0, len(items)):
        return items
    depths = _depths(rows, viewpoint, items)
    depths[glass:] = np.maximum.accumulate(depths[glass:][::-1])[::-1]
    return items.take(np.argsort(-depths, kind="stable"))


def _depths(rows: RowTable, viewpoint: Viewpoint, items: Items) -> Array:
    slots = rows.shape.take(items.row)
    bounds = rows.shapes.facts["bounds"].take(slots, 0)
    world = rows.world.take(items.row, 0)
    centres = (bounds[:, :3] + bounds[:, 3:]) / 2
    many = np.flatnonzero(rows.shapes.facts["kind"].take(slots) != Kind.MESH)
    for slot, places in groups(slots[many]):
        shape = rows.shapes[slot]
        assert isinstance(shape, Elements)
        centres[many[places]] = shape.centres(items.element[many[places]])
    return viewpoint.depths(matrices.apply(world[:, :3, :3], centres) + world[:, :3, 3])
