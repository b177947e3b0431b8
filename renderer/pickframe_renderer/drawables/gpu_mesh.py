"""The drawable of a geometry whose positions are in a GpuArray."""

import numpy as np

from pickframe_common.types import Array
from pickframe_renderer.resources.device import Gpu
from pickframe_renderer.resources.gpu_array import GpuArray
from pickframe_renderer.resources.mesh_pool import MeshData, MeshPool
from pickframe_renderer.vectors import Matrix, Ray

from .drawable import Binding, Surface, Triangles
from .gpu_positions import GpuPositions
from .items import CLUSTER, Items
from .mesh import MeshDrawable, surface_on_mesh

_CULL_WGSL = f"""
const CLUSTER = {CLUSTER}u;
@group(0) @binding(3) var<storage> positions: array<u32>;
@group(0) @binding(4) var<storage> indices: array<u32>;

fn corner(number: u32) -> vec3u {{
    let at = indices[number] * 3u;
    return vec3u(positions[at], positions[at + 1u], positions[at + 2u]);
}}

fn may_touch(frustum: Frustum, cluster: u32) -> bool {{
    let first = job.first_triangle + cluster * CLUSTER;
    for (var triangle = first; triangle < min(first + CLUSTER, job.end_triangle); triangle++) {{
        let a = corner(triangle * 3u);
        let b = corner(triangle * 3u + 1u);
        let c = corner(triangle * 3u + 2u);
        let reach = either(distances(frustum, a), either(distances(frustum, b), distances(frustum, c)));
        if is_inside(reach) && !is_gap(a) && !is_gap(b) && !is_gap(c) {{
            return true;
        }}
    }}
    return false;
}}
"""


class GpuMeshDrawable(MeshDrawable):
    """A mesh whose `data` has NaN for its positions. Its clusters are runs of triangles in the order given."""

    is_on_gpu_only = True

    def __init__(self, array: GpuArray) -> None:
        self.use(array)

    def use(self, array: GpuArray) -> None:
        """Take these positions. A `replace` with data of as many vertices must follow."""
        self.gpu_positions = GpuPositions(array, self, self._changed)

    def replace(self, data: MeshData) -> None:
        self.gpu_positions.invalidate()
        super().replace(data)
        self.bounds = None  # type: ignore[assignment]

    def bind(self, gpu: Gpu, pool: MeshPool, previous: Binding | None) -> Binding:
        allocation = pool.allocation(self)
        page, first = allocation.page, allocation.first_triangle
        buffers, span = (page.positions, page.indices), (first, first + self.triangles)
        self.gpu_positions.copy_into(gpu, buffers, 3 * allocation.first_vertex, 3, triangles=span)
        return Binding(page.buffers, allocation)

    def clusters(self) -> None:
        return None

    def cull(self, frusta: Array, tile: Array, row: Array) -> Items:
        pair, cluster = self.gpu_positions.cull(frusta, -(-self.triangles // CLUSTER), _CULL_WGSL)
        first = cluster * CLUSTER
        count = np.minimum(self.triangles - first, CLUSTER)
        return Items.of(tile.take(pair), row.take(pair), 0, first, count)

    def surface(
        self, world: Matrix, element: int, triangle: int, ray: Ray, pixel_ray: Ray, same_pixel: bool
    ) -> Surface:
        corners = self.data.indices[triangle]
        normals, uvs = (None if each is None else each[corners] for each in (self.data.normals, self.data.uvs))
        alone = MeshData(self.gpu_positions.read(corners), np.array([(0, 1, 2)]), normals, uvs)
        found = surface_on_mesh(alone, world, None, None, 0, ray, pixel_ray, False)
        place = found.on_triangle and found.on_triangle._replace(vertices=corners.tolist())
        return found._replace(primitive=triangle, on_triangle=place)

    def world_triangles(self, items: Items, world: Array) -> Triangles:
        return self.placed_triangles(items, world, self.gpu_positions.read)

    def anchors(self, items: Items) -> None:  # type: ignore[override]
        return None
