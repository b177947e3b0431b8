"""Triangle meshes on the GPU. Small ones share a page of buffers, so that one draw can cover many of them."""

import itertools
import weakref
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np
import wgpu

from pickframe_common.types import Array

from .colors import packed
from .device import Gpu

_FIRST_PAGE = 2**12  # vertices; a further page is as large as all the small meshes still in use
_LARGEST_PAGE = 2**18
_SPARSE = 4  # a page that is this many times as large as its meshes is retired
_NUMBERS = itertools.count(1)
_NO_NORMAL = 512 * (1 + 2**10 + 2**20)


@dataclass(frozen=True, slots=True, eq=False)
class MeshData:
    """The arrays of an indexed triangle mesh. They never change: an edit makes a new `MeshData`."""

    positions: Array
    indices: Array
    normals: Array | None = None
    uvs: Array | None = None
    colors: Array | None = None
    uvs2: Array | None = None
    is_reflected: bool = field(default=False, kw_only=True)
    """Whether it is a mirror image, with each triangle's last two corners swapped."""

    @property
    def size(self) -> tuple[int, int]:
        """How many vertices and triangles."""
        return len(self.positions), len(self.indices)


class PooledMesh(Protocol):
    """What the pool reads from a mesh."""

    data: MeshData
    origin: Array

    def cluster_order(self) -> Array: ...


class Page:
    """The four buffers of mesh_pool.wgsl. Space is handed out from the front, and never twice."""

    def __init__(self, gpu: Gpu, vertices: int, triangles: int, has_uvs2: bool = False) -> None:
        self.has_uvs2 = has_uvs2
        storage = wgpu.BufferUsage.STORAGE
        self.positions = gpu.buffer(vertices * 12, storage | wgpu.BufferUsage.COPY_SRC)
        self.attributes = gpu.buffer(vertices * 16 * (1 + has_uvs2), storage)
        self.indices = gpu.buffer(triangles * 12, storage | wgpu.BufferUsage.INDEX)
        self.cluster_order = gpu.buffer(triangles * 4, storage)
        self.buffers = self.positions, self.attributes, self.indices, self.cluster_order
        self.capacity = vertices, triangles
        self.used = 0, 0
        self.alive = 0  # the room that its allocations take, while something holds them
        self.is_retired = False
        self.number = next(_NUMBERS)


class Allocation:
    """One mesh's range of a page."""

    def __init__(self, gpu: Gpu, page: Page, mesh: PooledMesh) -> None:
        self.page = page
        self.size = mesh.data.size
        self.first_vertex, self.first_triangle = page.used
        page.used = self.first_vertex + self.size[0], self.first_triangle + self.size[1]
        self._room = _room(*self.size)
        page.alive += self._room
        self._gpu, self._mesh = gpu, mesh
        self._data: MeshData | None = None
        self._order: Array | None = None
        self.upload()
        self.upload_cluster_order()

    def __del__(self) -> None:
        self.page.alive -= self._room

    def upload(self) -> None:
        """Send those of the mesh's arrays that have changed."""
        data, old, page = self._mesh.data, self._data, self.page
        if data is old:
            return
        self._data, self.order_is_stale = data, True
        if old is None or data.positions is not old.positions:
            positions = np.empty(data.positions.shape, np.float32)
            origin = self._mesh.origin
            positions[:] = data.positions - origin if origin.any() else data.positions
            self._gpu.write(page.positions, self.first_vertex * 12, positions)
        if old is None or data.indices is not old.indices:
            self._gpu.write(page.indices, self.first_triangle * 12, data.indices + np.uint32(self.first_vertex))
        if old is None or any(getattr(data, x) is not getattr(old, x) for x in ("normals", "uvs", "colors", "uvs2")):
            self._upload_attributes(data)

    def _upload_attributes(self, data: MeshData) -> None:
        page = self.page
        attributes = np.empty((self.size[0], 4), np.uint32)
        attributes[:] = _NO_NORMAL, 0, 0, 0xFFFFFFFF
        if data.normals is not None:
            longest = np.abs(data.normals).max(axis=1, initial=1e-30, keepdims=True)
            steps = (data.normals / longest * 511 + 512.5).astype(np.uint32)
            attributes[:, 0] = steps[:, 0] | steps[:, 1] << 10 | steps[:, 2] << 20
        if data.uvs is not None:
            attributes[:, 1:3] = data.uvs.view(np.uint32)
        if data.colors is not None:
            attributes[:, 3] = packed(data.colors)
        self._gpu.write(page.attributes, self.first_vertex * 16, attributes)
        if data.uvs2 is not None:
            attributes[:, 1:3] = data.uvs2.view(np.uint32)
            self._gpu.write(page.attributes, (page.capacity[0] + self.first_vertex) * 16, attributes)

    def upload_cluster_order(self) -> None:
        """Upload the cluster order. Only the ID pass needs it, so a mesh that deforms unpicked can skip this."""
        order, self.order_is_stale = self._mesh.cluster_order(), False
        if order is not self._order:
            self._order = order
            self._gpu.write(self.page.cluster_order, self.first_triangle * 4, order + np.uint32(self.first_triangle))


class MeshPool:
    """Gives each mesh one allocation, which lasts as long as something holds it.

    It is a generational copying collector. New meshes fill one page. Those left in a page that has mostly been
    freed move to another, where meshes that come and go do not make them move again.
    """

    def __init__(self, gpu: Gpu) -> None:
        self._gpu = gpu
        self._allocations: weakref.WeakValueDictionary[PooledMesh, Allocation] = weakref.WeakValueDictionary()
        self._shared: weakref.WeakSet[Page] = weakref.WeakSet()
        self._open: dict[bool, Page] = {}  # by whether it takes the meshes that have moved

    def allocation(self, mesh: PooledMesh) -> Allocation:
        """Where the mesh is on the GPU, brought up to date. If its page has been retired, it moves."""
        allocation = self._allocations.get(mesh)
        has_uvs2 = mesh.data.uvs2 is not None
        if allocation is None or allocation.size != mesh.data.size or allocation.page.has_uvs2 != has_uvs2:
            allocation = self._allocations[mesh] = self._allocate(mesh, has_moved=False)
        elif allocation.page.is_retired:
            allocation = self._allocations[mesh] = self._allocate(mesh, has_moved=True)
        allocation.upload()
        return allocation

    def retire_sparse_pages(self) -> list[int]:
        """The numbers of the pages that are mostly waste. Each is freed once all its meshes are asked for again."""
        largest_open = _SPARSE * max(_FIRST_PAGE, 2 * self._alive())
        self._open = {key: page for key, page in self._open.items() if page.capacity[0] <= largest_open}
        for page in self._shared:
            page.is_retired |= page.alive * _SPARSE < page.capacity[0] and page not in self._open.values()
        return [page.number for page in self._shared if page.is_retired]

    def _alive(self) -> int:
        return sum(page.alive for page in self._shared)

    def _allocate(self, mesh: PooledMesh, has_moved: bool) -> Allocation:
        vertices, triangles = mesh.data.size
        need, page = _room(vertices, triangles), self._open.get(has_moved)
        has_uvs2 = mesh.data.uvs2 is not None
        if need > _LARGEST_PAGE // 8 or has_uvs2:
            return Allocation(self._gpu, Page(self._gpu, vertices, triangles, has_uvs2), mesh)
        if page is None or page.used[0] + vertices > page.capacity[0] or page.used[1] + triangles > page.capacity[1]:
            size = min(max(_FIRST_PAGE, 2 * need, self._alive()), _LARGEST_PAGE)
            page = self._open[has_moved] = Page(self._gpu, size, 2 * size)
            self._shared.add(page)
        return Allocation(self._gpu, page, mesh)


def _room(vertices: int, triangles: int) -> int:
    """How much of a shared page a mesh takes, in vertices. Such a page has two triangles for each."""
    return max(vertices, triangles // 2 + 1)
