"""The mesh drawable: indexed triangles, culled in small clusters."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from pickframe_common.types import Array
from pickframe_renderer.matrices import is_mirrored
from pickframe_renderer.resources.device import Gpu
from pickframe_renderer.resources.mesh_pool import MeshData, MeshPool
from pickframe_renderer.shaders import chunks
from pickframe_renderer.spatial import aabb
from pickframe_renderer.spatial.bvh import Bvh
from pickframe_renderer.spatial.hilbert import hilbert_order
from pickframe_renderer.spatial.packed_bvh import plane_tests
from pickframe_renderer.spatial.solids import is_solid
from pickframe_renderer.vectors import Matrix, Ray

from .drawable import Binding, Drawable, Surface, Triangles
from .items import CLUSTER, Items
from .mesh_surface import surface_on_mesh

_MANY = 16  # copies of one mesh

_WGSL = """
fn local_vertex(item: Item, corner: u32) -> Vertex {
    return mesh_vertex(item, corner);
}
"""


@dataclass(frozen=True, slots=True)
class _Clusters:
    """Cluster c is the triangles `order[c * CLUSTER:][:CLUSTER]`, and has the id c in `bvh`."""

    order: Array
    bvh: Bvh
    looseness: float  # how large the clusters' AABBs were, against the whole mesh's, when the order was made


class MeshDrawable(Drawable):
    """The triangles of one `Geometry`."""

    wgsl = chunks("surface", "mesh_pool") + _WGSL
    is_masked = False
    bounds: Array
    data = MeshData(np.zeros((0, 3)), np.zeros((0, 3), np.uint32))
    _clusters: _Clusters | None = None
    _deformed = False
    _is_solid: bool | None = None

    def replace(self, data: MeshData) -> None:
        if self._clusters and not np.array_equal(data.indices, self.data.indices):
            self._clusters = None
        self._deformed |= self._clusters is not None and data.positions is not self.data.positions
        if self._is_solid:  # a mesh that changes may do so in every frame, so it is not examined again
            self._is_solid = False
        self.data = data
        self.bounds = aabb.enclosing(data.positions)
        self.origin = aabb.storage_origin(self.bounds)
        self.triangles = len(data.indices)
        self.has_vertex_alpha = data.colors is not None and bool((data.colors[:, 3] < 1).any())
        self._changed()

    @property
    def is_solid(self) -> bool:  # type: ignore[override]
        if self._is_solid is None:
            self._is_solid = not self.is_on_gpu_only and is_solid(self.data.positions, self.data.indices)
        return self._is_solid

    def bind(self, gpu: Gpu, pool: MeshPool, previous: Binding | None) -> Binding:
        allocation = pool.allocation(self)
        return Binding(allocation.page.buffers, allocation)

    def cull(self, frusta: Array, tile: Array, row: Array) -> Items:
        return self.cull_copies(frusta, tile, row, row * 0)

    def cull_copies(self, frusta: Array, tile: Array, row: Array, element: Array) -> Items:
        """As `cull`, where each frustum is in the frame of one element's copy of this mesh."""
        parts = []
        if len(frusta) > _MANY:  # under a lasso, a copy that lies wholly inside need not be taken apart
            whole = (plane_tests(-frusta) @ np.append(self.bounds, 1)).max(axis=1) <= 0
            parts.append(Items.of(tile, row, element, 0, self.triangles).where(whole))
            frusta, tile, row, element = frusta[~whole], tile[~whole], row[~whole], element[~whole]
        pair, cluster = self._clustered().bvh.query(frusta)
        first = cluster * CLUSTER
        count = np.minimum(self.triangles - first, CLUSTER)
        return Items.joined([*parts, Items.of(tile.take(pair), row.take(pair), element.take(pair), first, count)])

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
        return self._clustered().order if self.triangles > CLUSTER else np.arange(self.triangles, dtype=np.uint32)

    def _clustered(self) -> _Clusters:
        if self._clusters is None or self._deformed:
            self._clusters, self._deformed = _cluster(self.data.positions, self.data.indices, self._clusters), False
        return self._clusters


def _cluster(positions: Array, triangles: Array, old: _Clusters | None) -> _Clusters:
    """Group triangles along a Hilbert curve. A deformed mesh keeps its order, unless that has scattered them."""
    axes = np.ascontiguousarray(positions.T)
    order = old.order if old else hilbert_order([axis[triangles.T].sum(axis=0) for axis in axes]).astype(np.uint32)
    corners, starts = triangles.take(order, 0).ravel(), np.arange(0, triangles.size, 3 * CLUSTER)
    boxes = np.empty((6, len(starts)))
    for number, axis in enumerate(axes):
        values = axis.take(corners)
        boxes[number], boxes[number + 3] = np.minimum.reduceat(values, starts), np.maximum.reduceat(values, starts)
    looseness = float((boxes[3:] - boxes[:3]).sum() / ((boxes[3:].max(axis=1) - boxes[:3].min(axis=1)).sum() or 1))
    if old and looseness > 2 * old.looseness:
        return _cluster(positions, triangles, None)
    bvh = Bvh()
    bvh.replace(boxes.T)
    bvh.prepare()
    return _Clusters(order, bvh, old.looseness if old else looseness)
