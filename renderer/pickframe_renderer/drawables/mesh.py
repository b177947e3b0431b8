"""The mesh drawable: indexed triangles, culled in small clusters."""

from collections.abc import Callable
from dataclasses import replace
from typing import Self

import numpy as np

from pickframe_common.types import Array
from pickframe_renderer.matrices import is_mirrored
from pickframe_renderer.resources.device import Gpu
from pickframe_renderer.resources.mesh_pool import MeshData, MeshPool
from pickframe_renderer.shaders import chunks
from pickframe_renderer.spatial import aabb
from pickframe_renderer.spatial.solids import is_solid
from pickframe_renderer.vectors import Matrix, Ray

from .clusters import Clusters
from .drawable import Binding, Drawable, Surface, Triangles
from .items import CLUSTER, Items
from .mesh_surface import surface_on_mesh

_WGSL = """
fn local_vertex(item: Item, corner: u32) -> Vertex {
    return mesh_vertex(item, corner);
}
"""


class MeshDrawable(Drawable):
    """The triangles of one `Geometry`."""

    wgsl = chunks("surface", "mesh_pool") + _WGSL
    is_masked = False
    bounds: Array
    data = MeshData(np.zeros((0, 3)), np.zeros((0, 3), np.uint32))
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
        self.replace(replace(data, positions=data.positions * flip, normals=normals, indices=indices))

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
        """The triangles' numbers, in the order in which items count them."""
        clusters = self.clusters() if self.triangles > CLUSTER else None
        return clusters.order if clusters else np.arange(self.triangles, dtype=np.uint32)
