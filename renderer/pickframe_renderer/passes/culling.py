"""Frustum culling for picks: the rows by the table's BVH, and then the parts of each by its drawable."""

from collections.abc import Callable
from functools import partial

import numpy as np

from pickframe_common.types import Array
from pickframe_renderer.drawables.clusters import cull_clusters
from pickframe_renderer.drawables.drawable import Drawable
from pickframe_renderer.drawables.items import Items, groups, runs
from pickframe_renderer.drawables.table import RowTable
from pickframe_renderer.matrices import compose
from pickframe_renderer.spatial.plucker import boxes_may_touch, is_worth_orienting

_THINNEST = 1.0  # logical pixels of radius: the shader draws no point too small to cover a pixel centre


def cull(
    table: RowTable,
    frusta: Array,
    scope: int,
    pixel_padding: Array | None = None,
    keep: Callable[[Array], Array] | None = None,
    drawn: bool = False,
) -> Items:
    """The pickable items that may touch each of the (k, p, 4) world frusta. An item's tile is its frustum's index.

    Drawables that are sized in pixels are found only given a view's `pixel_padding`.
    `keep` maps rows to a mask of those that are wanted.
    With `drawn`, these are the items that are drawn, whether they are pickable or not.
    """
    tile, row = table.query(frusta, pixel_padding)
    seen = (table.drawn_scope if drawn else table.picked_scope).take(row) & scope
    if keep:
        seen *= keep(row)
    if np.count_nonzero(seen) < len(row):
        tile, row = tile.compress(seen), row.compress(seen)
    may_touch = partial(_oriented_boxes_touch, table, frusta, tile, row)
    if is_worth_orienting(len(row), len(frusta), may_touch):
        touching = may_touch(slice(None))
        tile, row = tile.compress(touching), row.compress(touching)
    count = table.small_triangles.take(row)
    small = np.count_nonzero(count)
    if small == len(row):
        return Items.of(tile, row, 0, 0, count)

    parts = []
    if small:
        parts.append(Items.of(tile, row, 0, 0, count).where(count))
        tile, row = tile[count == 0], row[count == 0]
    return Items.joined(parts + _cull_parts(table, frusta, pixel_padding, tile, row))


def _cull_parts(table: RowTable, frusta: Array, pixel_padding: Array | None, tile: Array, row: Array) -> list[Items]:
    parts = []
    if table.displaces and (anywhere := np.isinf(table.reaches(row))).any():
        for slot, places in groups(table.drawable.take(row[anywhere])):
            tiles, rows = tile[anywhere][places], row[anywhere][places]
            parts.append(Drawable.cull(table.drawables[slot], frusta.take(tiles, 0), tiles, rows))
        tile, row = tile[~anywhere], row[~anywhere]
    slots = table.drawable.take(row)
    if len(row) > 1:
        order = slots.argsort(kind="stable")
        tile, row, slots = tile.take(order), row.take(order), slots.take(order)
    own = frusta.take(tile, 0)
    local = _in_frames(table, own, row)
    meshes, spans, starts = [], [], [0]
    for slot, start, end in runs(slots):
        drawable, span = table.drawables[slot], slice(start, end)
        if clusters := drawable.clusters():
            meshes.append(clusters)
            spans.append(span)
            starts.append(starts[-1] + end - start)
        elif drawable.screen_size and pixel_padding is not None:
            padded = partial(_padded, own[span], pixel_padding, table.world.take(row[span], 0))
            parts.append(drawable.cull_by_size(padded, tile[span], row[span]))
        else:
            parts.append(drawable.cull(local[span], tile[span], row[span]))
    if meshes:
        copies = Items.of(tile, row, 0, 0, table.drawables.metadata["triangles"].take(slots))
        if starts[-1] < len(row):
            chosen = np.r_[tuple(spans)]
            local, copies = local[chosen], copies.take(chosen)
        parts.append(cull_clusters(meshes, starts, local, copies))
    return parts


def _in_frames(table: RowTable, frusta: Array, rows: Array) -> Array:
    """Each frustum in its row's frame, widened by how far a shader may move the row's vertices."""
    local = compose(frusta, table.world.take(rows, 0))
    if table.displaces:
        local[..., 3] += np.nan_to_num(table.reaches(rows), posinf=0)[:, None] * np.linalg.norm(local[..., :3], axis=2)
    return local


def _oriented_boxes_touch(table: RowTable, frusta: Array, tile: Array, row: Array, some: slice) -> Array:
    """Test the rows' oriented boxes, which fit a long, turned part far better than its AABB does."""
    frusta, rows = frusta.take(tile[some], 0), row[some]
    metadata = table.drawables.metadata.take(table.drawable.take(rows))
    is_unsure = metadata["screen_size"] > 0
    if table.displaces:
        is_unsure |= np.isinf(table.reaches(rows))
    return is_unsure | boxes_may_touch(_in_frames(table, frusta, rows), metadata["bounds"])


def _padded(frusta: Array, pixel_padding: Array, world: Array, size: float) -> Array:
    """The frusta in their rows' frames, widened for points and lines that are `size` logical pixels across."""
    return compose(frusta + pixel_padding * max(size / 2, _THINNEST), world)
