"""Find the few triangles that could lie in a thin volume: rows first, then elements, then clusters."""

import numpy as np

from pickframe_common.types import Array
from pickframe_renderer.drawables.elements import InstanceSet, Strokes
from pickframe_renderer.drawables.geometry import CLUSTER, Geometry
from pickframe_renderer.drawables.items import Items, groups
from pickframe_renderer.drawables.table import RowTable
from pickframe_renderer.matrices import compose
from pickframe_renderer.spatial.packed_bvh import box_tests

_MANY = 16  # copies of one geometry
_THINNEST = 1.0  # logical pixels of radius: the shader draws no point too small to cover a pixel centre


def cull(rows: RowTable, planes: Array, scope: int, widening: Array | None = None) -> Items:
    """The pickable items that may touch each of the (k, p, 4) world volumes.

    Points and lines have a size on the screen alone, so they are found only given a view's `widening`.
    """
    tile, row = rows.query(planes, widening)
    seen = rows.picked_scope.take(row) & scope
    if np.count_nonzero(seen) < len(row):
        tile, row = tile.compress(seen), row.compress(seen)
    count = rows.triangles.take(row)
    whole = np.count_nonzero(count)
    if whole == len(row):
        return Items.of(tile, row, 0, 0, count)

    parts = []
    if whole:
        parts.append(Items.of(tile, row, 0, 0, count).where(count))
        tile, row = tile[count == 0], row[count == 0]
    for slot, places in groups(rows.shape.take(row)):
        shape, these_tiles, these_rows = rows.shapes[slot], tile[places], row[places]
        volumes = planes.take(these_tiles, 0)
        if isinstance(shape, Strokes) and widening is not None:
            volumes += widening * max(shape._size / 2, _THINNEST)
        volumes = compose(volumes, rows.world.take(these_rows, 0))
        if isinstance(shape, Geometry):
            parts.append(_clusters(shape, volumes, these_tiles, these_rows, these_rows * 0))
            continue
        assert isinstance(shape, InstanceSet | Strokes)
        pair, element = shape.index.query(volumes)
        these_tiles, these_rows = these_tiles.take(pair), these_rows.take(pair)
        if isinstance(shape, InstanceSet) and shape._triangles > CLUSTER:
            volumes = compose(volumes.take(pair, 0), shape.transforms(element))
            parts.append(_clusters(shape.geometry, volumes, these_tiles, these_rows, element))
        else:
            parts.append(Items.of(these_tiles, these_rows, element, 0, shape._triangles))
    return Items.joined(parts)


def _clusters(geometry: Geometry, volumes: Array, tile: Array, row: Array, element: Array) -> Items:
    parts = []
    if len(volumes) > _MANY:  # under a lasso, a copy that lies wholly inside need not be taken apart
        whole = (box_tests(-volumes) @ np.append(geometry._bounds, 1)).max(axis=1) <= 0
        parts.append(Items.of(tile, row, element, 0, geometry._triangles).where(whole))
        volumes, tile, row, element = volumes[~whole], tile[~whole], row[~whole], element[~whole]
    pair, cluster = geometry._clustered().index.query(volumes)
    first = cluster * CLUSTER
    count = np.minimum(geometry._triangles - first, CLUSTER)
    return Items.joined([*parts, Items.of(tile.take(pair), row.take(pair), element.take(pair), first, count)])
