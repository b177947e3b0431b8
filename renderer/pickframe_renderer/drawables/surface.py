"""From the triangle a pass names to the exact point, normal and texture coordinate, in float64.

This runs for every hit, on three vertices, where plain floats are several times quicker than numpy.
"""

import math
from typing import NamedTuple, TypeAlias

from pickframe_common.types import Array, Vec2, Vec3

from .elements import InstanceSet, LineSet, PointSet, Strokes
from .geometry import Geometry
from .table import RowTable

Ray: TypeAlias = tuple[Vec3, Vec3]
"""An origin and a unit direction."""

_Matrix: TypeAlias = list[list[float]]

_ROUNDING = 1e-9  # of a triangle's size
_SEARCHED = 100_000  # triangles; in a larger mesh, looking through them all for a neighbour costs too much


class _Facet(NamedTuple):
    triangle: int
    corners: list[Vec3]  # in the row's frame
    a: Vec3  # the rest are in the world
    ab: Vec3
    ac: Vec3
    face: Vec3


class Surface(NamedTuple):
    row: int
    point: Vec3
    normal: Vec3
    local_point: Vec3
    uv: Vec2 | None
    distance: float
    primitive: int
    instance: int | None


def surface_at(
    rows: RowTable, row: int, element: int, triangle: int, ray: Ray, fallback: Ray, steps: int = 0
) -> Surface:
    """Where `ray` meets the triangle, or one up to `steps` shared edges away on the same side of the surface.

    If it misses those, the part of the triangle that `fallback` points at.
    """
    shape = rows.shapes[rows.shape.item(row)]
    world: _Matrix = rows.world[row].tolist()
    if isinstance(shape, Strokes):
        return _on_stroke(shape, row, element, world, ray)
    geometry = shape.geometry if isinstance(shape, InstanceSet) else shape
    assert isinstance(geometry, Geometry)
    placement = shape.transform(element) if isinstance(shape, InstanceSet) else None

    facet = named = _facet(geometry, triangle, placement, world)
    u, v = _crossing(facet, ray)
    while (outside := min(u, v, 1 - u - v) < -_ROUNDING) and steps and geometry._triangles <= _SEARCHED:
        beyond = _beyond(geometry, facet.triangle, (1 - u - v, u, v))
        if beyond is None:
            break
        facet, steps = _facet(geometry, beyond, placement, world), steps - 1
        if _dot(facet.face, ray[1]) * _dot(named.face, ray[1]) <= 0:
            break
        u, v = _crossing(facet, ray)
    if outside:
        facet, ray = named, fallback
        u, v = _crossing(facet, ray)
    u, v = max(u, 0.0), max(v, 0.0)
    u, v = u / max(1, u + v), v / max(1, u + v)
    triangle, corners, _, _, _, face = facet
    vertices = geometry._indices[triangle]
    local = _blend(corners, u, v)
    point = _moved(world, local)

    # Cofactors turn a normal just as the triangle's own cross product turns, mirrored or not.
    normal = face
    if geometry._normals is not None:
        normal = _blend(geometry._normals.take(vertices, 0).tolist(), u, v)
        if placement:
            normal = _cofactors(placement, normal)
        normal = _cofactors(world, normal)
        if not any(normal):
            normal = face
    sign = -1 if _dot(face, ray[1]) > 0 else 1  # to the side that is seen
    scale = sign / (math.hypot(*normal) or 1)
    return Surface(
        row,
        point,
        (normal[0] * scale, normal[1] * scale, normal[2] * scale),
        local,
        None if geometry._uvs is None else _uv(geometry._uvs.take(vertices, 0), u, v),
        math.dist(point, ray[0]),
        triangle,
        element if isinstance(shape, InstanceSet) else None,
    )


def _on_stroke(shape: Strokes, row: int, element: int, world: _Matrix, ray: Ray) -> Surface:
    """A point is hit at its centre, and a segment where it passes nearest to the ray."""
    origin, along = ray
    if isinstance(shape, PointSet):
        x, y, z = shape.arrays["positions"][element].tolist()
        local = x, y, z
    else:
        assert isinstance(shape, LineSet)
        ends = shape.arrays["positions"][element].tolist()
        start, end = _moved(world, ends[0]), _moved(world, ends[1])
        sideways = _cross(_minus(end, start), along)
        share = _dot(_cross(_minus(origin, start), along), sideways) / (_dot(sideways, sideways) or 1)
        local = _blend([ends[0], ends[1], ends[1]], min(max(share, 0.0), 1.0), 0.0)
    point = _moved(world, local)
    facing = -along[0], -along[1], -along[2]
    return Surface(row, point, facing, local, None, math.dist(point, origin), element, element)


def _facet(geometry: Geometry, triangle: int, placement: _Matrix | None, world: _Matrix) -> _Facet:
    corners: list[Vec3] = geometry._positions.take(geometry._indices[triangle], 0).tolist()
    if placement:
        corners = [_moved(placement, corner) for corner in corners]
    a, b, c = (_moved(world, corner) for corner in corners)
    ab, ac = _minus(b, a), _minus(c, a)
    return _Facet(triangle, corners, a, ab, ac, _cross(ab, ac))


def _beyond(geometry: Geometry, triangle: int, weights: Vec3) -> int | None:
    """The triangle across the edge that a point with these corner weights lies farthest outside."""
    edge = geometry._indices[triangle].tolist()
    del edge[weights.index(min(weights))]
    flat = geometry._indices.ravel()
    first, second = (set(((flat == vertex).nonzero()[0] // 3).tolist()) for vertex in edge)
    return min(first & second - {triangle}, default=None)


def _crossing(facet: _Facet, ray: Ray) -> Vec2:
    """How far along ab and ac the ray crosses the triangle's plane; outside it if they are parallel."""
    (origin, along), (a, ab, ac) = ray, facet[2:5]
    across = _cross(along, ac)
    determinant = _dot(ab, across)
    if determinant == 0:
        return -1.0, -1.0
    offset = _minus(origin, a)
    return _dot(offset, across) / determinant, _dot(along, _cross(offset, ab)) / determinant


def _uv(corners: Array, u: float, v: float) -> Vec2:
    (ax, ay), (bx, by), (cx, cy) = corners.tolist()
    return ax + u * (bx - ax) + v * (cx - ax), ay + u * (by - ay) + v * (cy - ay)


def _blend(corners: list[Vec3], u: float, v: float) -> Vec3:
    (ax, ay, az), (bx, by, bz), (cx, cy, cz) = corners
    return (
        ax + u * (bx - ax) + v * (cx - ax),
        ay + u * (by - ay) + v * (cy - ay),
        az + u * (bz - az) + v * (cz - az),
    )


def _moved(matrix: _Matrix, point: Vec3) -> Vec3:
    x, y, z = point
    a, b, c = matrix[0], matrix[1], matrix[2]
    return (
        a[0] * x + a[1] * y + a[2] * z + a[3],
        b[0] * x + b[1] * y + b[2] * z + b[3],
        c[0] * x + c[1] * y + c[2] * z + c[3],
    )


def _cofactors(matrix: _Matrix, normal: Vec3) -> Vec3:
    a, b, c = ((row[0], row[1], row[2]) for row in matrix[:3])
    return _dot(_cross(b, c), normal), _dot(_cross(c, a), normal), _dot(_cross(a, b), normal)


def _minus(a: Vec3, b: Vec3) -> Vec3:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


def _dot(a: Vec3, b: Vec3) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def _cross(a: Vec3, b: Vec3) -> Vec3:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]
