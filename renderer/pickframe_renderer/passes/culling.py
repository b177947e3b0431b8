"""Frustum culling for picks: the rows by the table's BVH, and then the parts of each by its drawable."""

from functools import partial

import numpy as np

from pickframe_common.types import Array
from pickframe_renderer.drawables.drawable import Drawable
from pickframe_renderer.drawables.items import Items, groups
from pickframe_renderer.drawables.table import RowTable
from pickframe_renderer.matrices import compose

_THINNEST = 1.0  # logical pixels of radius: the shader draws no point too small to cover a pixel centre


def cull(
    table: RowTable, frusta: Array, scope: int, pixel_padding: Array | None = None, on_gpu_only: bool | None = None
) -> Items:
    """The pickable items that may touch each of the (k, p, 4) world frusta, whose place becomes the item's tile.

    Points and lines have a size on the screen alone, so they are found only given a view's `pixel_padding`.
    `on_gpu_only` keeps just the rows that only the GPU can place, or if it is False, just the others.
    """
    tile, row = table.query(frusta, pixel_padding)
    seen = table.picked_scope.take(row) & scope
    if on_gpu_only is not None and (table.displaces or table.has_gpu_arrays):
        seen *= table.are_on_gpu_only(row) == on_gpu_only
    if np.count_nonzero(seen) < len(row):
        tile, row = tile.compress(seen), row.compress(seen)
    count = table.small_triangles.take(row)
    small = np.count_nonzero(count)
    if small == len(row):
        return Items.of(tile, row, 0, 0, count)

    parts = []
    if small:
        parts.append(Items.of(tile, row, 0, 0, count).where(count))
        tile, row = tile[count == 0], row[count == 0]
    for slot, places in groups(table.drawable.take(row)):
        drawable, tiles, rows = table.drawables[slot], tile[places], row[places]
        own = frusta.take(tiles, 0)
        if drawable.screen_size and pixel_padding is not None:
            padded = partial(_padded, own, pixel_padding, table.world.take(rows, 0))
            parts.append(drawable.cull_by_size(padded, tiles, rows))
            continue
        own = compose(own, table.world.take(rows, 0))
        if table.displaces:
            reaches = table.reaches(rows)
            if (anywhere := np.isinf(reaches)).any():
                parts.append(Drawable.cull(drawable, own[anywhere], tiles[anywhere], rows[anywhere]))
                own, tiles, rows, reaches = (column[~anywhere] for column in (own, tiles, rows, reaches))
            own[..., 3] += reaches[:, None] * np.linalg.norm(own[..., :3], axis=2)
        if len(rows):
            parts.append(drawable.cull(own, tiles, rows))
    return Items.joined(parts)


def _padded(frusta: Array, pixel_padding: Array, world: Array, size: float) -> Array:
    """The frusta in their rows' frames, widened for points and lines that are `size` logical pixels across."""
    return compose(frusta + pixel_padding * max(size / 2, _THINNEST), world)
