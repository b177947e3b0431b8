"""From the triangle that a pass names to the exact point, normal and texture coordinate, in float64."""

import math
from typing import NamedTuple

from pickframe_common.types import Array, Vec2, Vec3
from pickframe_renderer.resources.mesh_pool import MeshData
from pickframe_renderer.vectors import Matrix, Ray, cross, dot, interpolate, subtract, transform_normal, transform_point

from .drawable import Surface

_ROUNDING = 1e-9  # of a triangle's size
_STEPS = 4  # shared edges to cross in search of the triangle under the pointer
_SEARCHED = 100_000  # triangles; in a larger mesh, looking through them all for a neighbour costs too much


class _Triangle(NamedTuple):
    """One triangle: its corners in the row's frame, and its first corner, two edges and normal in the world."""

    number: int
    corners: list[Vec3]
    a: Vec3
    ab: Vec3
    ac: Vec3
    normal: Vec3


def surface_on_mesh(
    mesh: MeshData,
    world: Matrix,
    placement: Matrix | None,
    instance: int | None,
    number: int,
    ray: Ray,
    pixel_ray: Ray,
    same_pixel: bool,
) -> Surface:
    """Where `ray` meets the triangle, or if it misses, where `pixel_ray` does. `placement` is an instance's transform.

    An edge may run between the pointer and the centre of its own pixel, so there the neighbours are tried too.
    """
    triangle = drawn = _triangle(mesh, number, placement, world)
    u, v = _barycentric(triangle, ray)
    steps = _STEPS if same_pixel and len(mesh.indices) <= _SEARCHED else 0
    while (outside := min(u, v, 1 - u - v) < -_ROUNDING) and steps:
        neighbour = _neighbour(mesh, triangle.number, (1 - u - v, u, v))
        if neighbour is None:
            break
        triangle, steps = _triangle(mesh, neighbour, placement, world), steps - 1
        if dot(triangle.normal, ray[1]) * dot(drawn.normal, ray[1]) <= 0:  # it is round the silhouette
            break
        u, v = _barycentric(triangle, ray)
    if outside:
        triangle, ray = drawn, pixel_ray
        u, v = _barycentric(triangle, ray)
    u, v = max(u, 0.0), max(v, 0.0)
    u, v = u / max(1, u + v), v / max(1, u + v)
    vertices = mesh.indices[triangle.number]
    local = interpolate(triangle.corners, u, v)
    point = transform_point(world, local)

    normal = triangle.normal
    if mesh.normals is not None:
        smooth = interpolate(mesh.normals.take(vertices, 0).tolist(), u, v)
        smooth = transform_normal(world, transform_normal(placement, smooth) if placement else smooth)
        normal = smooth if any(smooth) else normal
    scale = (-1 if dot(triangle.normal, ray[1]) > 0 else 1) / (math.hypot(*normal) or 1)  # to the side that is seen
    normal = normal[0] * scale, normal[1] * scale, normal[2] * scale
    uv = None if mesh.uvs is None else _uv(mesh.uvs.take(vertices, 0), u, v)
    return Surface(point, normal, local, uv, math.dist(point, ray[0]), triangle.number, instance)


def _triangle(mesh: MeshData, number: int, placement: Matrix | None, world: Matrix) -> _Triangle:
    corners: list[Vec3] = mesh.positions.take(mesh.indices[number], 0).tolist()
    if placement:
        corners = [transform_point(placement, corner) for corner in corners]
    a = transform_point(world, corners[0])
    ab, ac = subtract(transform_point(world, corners[1]), a), subtract(transform_point(world, corners[2]), a)
    return _Triangle(number, corners, a, ab, ac, cross(ab, ac))


def _neighbour(mesh: MeshData, number: int, weights: Vec3) -> int | None:
    """The triangle across the edge that a point with these barycentric coordinates lies farthest outside."""
    edge = mesh.indices[number].tolist()
    del edge[weights.index(min(weights))]
    flat = mesh.indices.ravel()
    first, second = (set(((flat == vertex).nonzero()[0] // 3).tolist()) for vertex in edge)
    return min(first & second - {number}, default=None)


def _barycentric(triangle: _Triangle, ray: Ray) -> Vec2:
    """The (u, v) at which the ray crosses the triangle's plane, by Möller and Trumbore; outside it if parallel."""
    (origin, along), (a, ab, ac) = ray, triangle[2:5]
    across = cross(along, ac)
    determinant = dot(ab, across)
    if determinant == 0:
        return -1.0, -1.0
    offset = subtract(origin, a)
    return dot(offset, across) / determinant, dot(along, cross(offset, ab)) / determinant


def _uv(corners: Array, u: float, v: float) -> Vec2:
    return interpolate([(x, y, 0) for x, y in corners.tolist()], u, v)[:2]
