"""The nearest triangle along a ray, on the CPU, through the same BVHs as the ID pass."""

from collections.abc import Callable

import numpy as np

from pickframe_common.types import Array
from pickframe_renderer.drawables.drawable import Surface
from pickframe_renderer.drawables.items import Items, groups
from pickframe_renderer.drawables.metadata import DOUBLE_SIDED
from pickframe_renderer.drawables.table import RowTable
from pickframe_renderer.matrices import cross, dot
from pickframe_renderer.vectors import Ray

from .culling import cull

_ROUNDING = 1e-9  # relative; keeps a ray from slipping between two triangles, and says which distances tie


def cast(table: RowTable, ray: Ray, scope: int, accept: Callable[[int], bool] | None) -> tuple[int, Surface] | None:
    """The row and surface of the nearest hit on a pickable row that `accept` allows. GPU-only rows are skipped."""
    is_placed = (lambda rows: ~table.are_on_gpu_only(rows)) if table.may_have_gpu_only_rows else None
    items = _accepted(cull(table, _frustum(ray), scope, keep=is_placed), accept)
    parts = []
    for slot, places in groups(table.drawable.take(items.row)):
        some = items.take(places)
        if found := table.drawables[slot].world_triangles(some, table.world.take(some.row, 0)):
            parts.append((some.row.take(found.item), some.element.take(found.item), *found[1:]))
    if not parts:
        return None
    row, element, triangle, corners, mirrored = (
        parts[0] if len(parts) == 1 else map(np.concatenate, zip(*parts, strict=True))
    )

    # Möller and Trumbore's test, on all the triangles at once.
    origin, along = np.array(ray)
    ab, ac, offset = corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0], origin - corners[:, 0]
    across, upward = cross(along, ac), cross(offset, ab)
    facing = dot(ab, across)
    with np.errstate(divide="ignore", invalid="ignore"):
        u, v, distance = dot(offset, across) / facing, upward @ along / facing, dot(ac, upward) / facing
        inside = (np.minimum(u, v) >= -_ROUNDING) & (u + v <= 1 + _ROUNDING) & (distance >= 0)
    two_sided = table.material_metadata(row, "flags") & DOUBLE_SIDED > 0
    met = np.flatnonzero(inside & (two_sided | ((facing > 0) != mirrored)))
    if table.clip_planes:
        met = met[~table.are_clipped(row[met], origin + distance[met, None] * along)]
    if not len(met):
        return None
    tied = met[distance[met] <= distance[met].min() * (1 + _ROUNDING)]
    top = tied[np.lexsort((element[tied], table.sequence[row[tied]], table.sort_key[row[tied]]))[-1]]  # drawn last
    hit_row = row.item(top)
    drawable, world = table.drawables[table.drawable.item(hit_row)], table.world[hit_row].tolist()
    surface = drawable.surface(world, element.item(top), triangle.item(top), ray, ray, False)
    if surface is None:
        point, instance = origin + along * distance[top], element.item(top) if drawable.has_elements else None
        surface = Surface.facing(ray, table.world[hit_row], tuple(point.tolist()), triangle.item(top), instance)
    return hit_row, surface


def unseen(table: RowTable, ray: Ray, length: float, scope: int, accept: Callable[[int], bool] | None) -> int | None:
    """A row that only the GPU can place, and that the ray may meet within this length, if there is one."""
    if not table.may_have_gpu_only_rows:
        return None
    origin, along = np.array(ray)
    frustum = np.append(_frustum(ray), [[(*-along, along @ origin + min(length, 1e30))]], axis=1)
    rows = _accepted(cull(table, frustum, scope, keep=table.are_on_gpu_only), accept).row
    return rows.item(0) if len(rows) else None


def _accepted(items: Items, accept: Callable[[int], bool] | None) -> Items:
    if accept is None:
        return items
    return items.where(np.isin(items.row, [row for row in set(items.row.tolist()) if accept(row)]))


def _frustum(ray: Ray) -> Array:
    """Planes round a ray: two facing pairs that hold it, and one through its origin."""
    origin, along = np.array(ray)
    first = cross(along, np.eye(3)[np.abs(along).argmin()])
    second = cross(along, first)
    normals = np.array((first, second, -first, -second, along))
    return np.column_stack((normals, _ROUNDING * (1 + np.abs(origin).max()) - normals @ origin))[None]
