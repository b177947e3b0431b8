"""The nearest triangle along a ray, on the CPU, through the same index as the ID pass."""

from collections.abc import Callable

import numpy as np

from pickframe_common.types import Array
from pickframe_renderer.drawables.elements import InstanceSet
from pickframe_renderer.drawables.geometry import Geometry
from pickframe_renderer.drawables.items import Items, groups
from pickframe_renderer.drawables.metadata import DOUBLE_SIDED
from pickframe_renderer.drawables.surface import Ray, Surface, surface_at
from pickframe_renderer.drawables.table import RowTable
from pickframe_renderer.matrices import compose, cross, dot, is_mirrored

from .culling import cull

_ROUNDING = 1e-9  # relative; keeps a ray from slipping between two triangles, and says which distances tie


def cast(rows: RowTable, ray: Ray, scope: int, accept: Callable[[int], bool] | None) -> Surface | None:
    """The nearest hit on a pickable row that `accept` allows. Points and lines have no thickness to hit."""
    items = cull(rows, _tube(ray), scope)
    if accept is not None:
        items = items.where(np.isin(items.row, [row for row in set(items.row.tolist()) if accept(row)]))
    if not len(items):
        return None
    parts = [_triangles(rows, slot, items.take(places)) for slot, places in groups(rows.shape.take(items.row))]
    row, element, triangle, corners, mirrored = (
        parts[0] if len(parts) == 1 else map(np.concatenate, zip(*parts, strict=True))
    )

    origin, along = np.array(ray)
    ab, ac, offset = corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0], origin - corners[:, 0]
    across, upward = cross(along, ac), cross(offset, ab)
    facing = dot(ab, across)
    with np.errstate(divide="ignore", invalid="ignore"):
        u, v, distance = dot(offset, across) / facing, upward @ along / facing, dot(ac, upward) / facing
        inside = (np.minimum(u, v) >= -_ROUNDING) & (u + v <= 1 + _ROUNDING) & (distance >= 0)
    two_sided = rows.materials.facts["style"].take(rows.material.take(row)) & DOUBLE_SIDED > 0
    met = np.flatnonzero(inside & (two_sided | ((facing > 0) != mirrored)))
    if not len(met):
        return None
    tied = met[distance[met] <= distance[met].min() * (1 + _ROUNDING)]
    top = tied[np.lexsort((element[tied], rows.sequence[row[tied]], rows.batch[row[tied]]))[-1]]  # drawn last
    return surface_at(rows, row.item(top), element.item(top), triangle.item(top), ray, ray)


def _tube(ray: Ray) -> Array:
    """Planes round a ray: two facing pairs that hold it, and one through its origin."""
    origin, along = np.array(ray)
    first = cross(along, np.eye(3)[np.abs(along).argmin()])
    second = cross(along, first)
    normals = np.array((first, -first, second, -second, along))
    return np.column_stack((normals, _ROUNDING * (1 + np.abs(origin).max()) - normals @ origin))[None]


def _triangles(rows: RowTable, slot: int, items: Items) -> tuple[Array, Array, Array, Array, Array]:
    """For each triangle of one shape's items: row, element, number, world corners, and whether it is mirrored."""
    shape = rows.shapes[slot]
    world = rows.world.take(items.row, 0)
    if isinstance(shape, InstanceSet):
        world, shape = compose(world, shape.transforms(items.element)), shape.geometry
    assert isinstance(shape, Geometry)
    count = items.count
    owner = np.arange(len(items)).repeat(count)
    triangle = shape._in_cluster_order(np.arange(len(owner)) + (items.first + count - count.cumsum()).take(owner))
    moved = world.take(owner, 0)
    corners = shape._positions[shape._indices.take(triangle, 0)] @ moved[:, :, :3].transpose(0, 2, 1)
    corners += moved[:, None, :, 3]
    return items.row.take(owner), items.element.take(owner), triangle, corners, is_mirrored(world).take(owner)
