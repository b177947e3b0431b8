"""The mesh drawable: indexed triangles, culled in small clusters, and the exact point of a hit on one, in float64."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np

from pickframe_common.types import Array, Vec2, Vec3
from pickframe_renderer.matrices import is_mirrored
from pickframe_renderer.resources.device import Gpu
from pickframe_renderer.resources.mesh_pool import MeshData, MeshPool
from pickframe_renderer.shaders import chunks
from pickframe_renderer.spatial import aabb
from pickframe_renderer.spatial.solids import is_solid
from pickframe_renderer.vectors import Matrix, Ray, cross, dot, interpolate, subtract, transform_normal, transform_point

from .clusters import Clusters
from .drawable import Binding, Drawable, OnTriangle, Surface, Triangles
from .items import CLUSTER, Items
from .patches import FACES, MOST_PATCHES, patches_of

_WGSL = """
fn local_vertex(item: Item, corner: u32) -> Vertex {
    return mesh_vertex(item, corner);
}
"""
_ROUNDING = 1e-9  # of a triangle's size
_STEPS = 4  # shared edges to cross in search of the triangle under the pointer
_SEARCHED = 100_000  # triangles; in a larger mesh, looking through them all for a neighbour costs too much


class MeshDrawable(Drawable):
    """The triangles of one `Geometry`."""

    wgsl = chunks("surface", "mesh_pool") + _WGSL
    is_masked = False
    has_faces = True
    bounds: Array
    data = MeshData(np.zeros((0, 3)), np.zeros((0, 3), np.uint32))
    keeps_vertex_count = False
    """It is set for good once a skin or morph targets have been given for these vertices."""
    _clusters: Clusters | None = None
    _deformed = False
    _is_solid: bool | None = None

    def replace(self, data: MeshData) -> None:
        old = self.data
        if self._clusters and data.indices is not old.indices and not np.array_equal(data.indices, old.indices):
            self._clusters = None
        self._deformed |= self._clusters is not None and data.positions is not old.positions
        if self._is_solid:  # a mesh that changes may do so in every frame, so it is not examined again
            self._is_solid = False
        self.data = data
        self.bounds = aabb.enclosing(data.positions)
        self.origin = aabb.storage_origin(self.bounds)
        self.triangles = len(data.indices)
        if data.colors is not old.colors:
            self.has_vertex_alpha = data.colors is not None and bool((data.colors[:, 3] < 1).any())
        self._changed()

    @property
    def is_solid(self) -> bool:  # type: ignore[override]
        if self._is_solid is None:
            self._is_solid = not self.is_on_gpu_only and is_solid(self.data.positions, self.data.indices)
        return self._is_solid

    def reflect(self, original: Self) -> None:
        data, flip = original.data, np.array((1, -1, 1), np.float32)
        normals = None if data.normals is None else data.normals * flip
        indices = data.indices.take((0, 2, 1), 1)  # so that the same side faces outwards
        positions = data.positions * flip
        self.replace(replace(data, positions=positions, normals=normals, indices=indices, is_reflected=True))

    def bind(self, gpu: Gpu, pool: MeshPool, previous: Binding | None) -> Binding:
        allocation = pool.allocation(self)
        return Binding(allocation.page.buffers, allocation)

    def clusters(self) -> Clusters | None:
        if self._clusters is None:
            self._clusters = Clusters.of(self.data.positions, self.data.indices)
        elif self._deformed:
            self._clusters = self._clusters.deformed(self.data.positions)
        self._deformed = False
        return self._clusters

    def patches_on(self, triangles: Array) -> Array:
        if len(triangles) > MOST_PATCHES or self.has_y_up:  # a row may draw its mirror image
            return patches_of()
        corners = self.data.positions.take(self.data.indices.take(triangles, 0), 0)
        return patches_of(FACES, np.hstack((corners.min(axis=1), corners.max(axis=1))))

    def mapped_triangles(self, most: int) -> tuple[Array, Array] | None:
        data = self.data
        if data.uvs is None or self.is_on_gpu_only or not 0 < self.triangles <= most:
            return None
        return data.positions[data.indices].astype(float), data.uvs[data.indices].astype(float)

    def surface(
        self, world: Matrix, element: int, triangle: int, ray: Ray, pixel_ray: Ray, same_pixel: bool
    ) -> Surface:
        return surface_on_mesh(self.data, world, None, None, triangle, ray, pixel_ray, same_pixel)

    def world_triangles(self, items: Items, world: Array) -> Triangles:
        return self.placed_triangles(items, world, self.data.positions.__getitem__)

    def placed_triangles(self, items: Items, world: Array, place: Callable[[Array], Array]) -> Triangles:
        """As `world_triangles`, where `place` gives the (n, 3) positions of n vertices by their numbers."""
        count = items.count
        item = np.arange(len(items)).repeat(count)
        number = self.cluster_order().take(np.arange(len(item)) + (items.first + count - count.cumsum()).take(item))
        each = world.take(item, 0)
        local = place(self.data.indices.take(number, 0).ravel()).reshape(-1, 3, 3)
        corners = local @ each[:, :, :3].transpose(0, 2, 1)
        return Triangles(item, number, corners + each[:, None, :, 3], is_mirrored(world).take(item))

    def anchors(self, items: Items) -> Array:
        corners: Array = self.data.positions[self.data.indices[self.cluster_order().take(items.first), 0]]
        return corners

    def cluster_order(self) -> Array:
        clusters = self.clusters() if self.triangles > CLUSTER else None
        return clusters.order if clusters else super().cluster_order()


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
    place = OnTriangle((1 - u - v, u, v), vertices.tolist(), ((0, 0, 0), triangle.ab, triangle.ac), mesh.is_reflected)
    return Surface(point, normal, local, uv, math.dist(point, ray[0]), triangle.number, instance, place)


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
