"""Geometry on the GPU. Small geometries share a page of buffers, so that one draw can cover many of them."""

import weakref

import numpy as np
import wgpu

from pickframe_renderer.drawables.geometry import CLUSTER, Geometry

from .colors import packed
from .device import Gpu

_FIRST_PAGE = 2**12  # vertices; a further page is as large as all the small geometries still in use
_LARGEST_PAGE = 2**18
_NO_NORMAL = 512 * (1 + 2**10 + 2**20)


class Page:
    """Space is handed out from the front and never reused. A page is freed with the last geometry in it."""

    def __init__(self, gpu: Gpu, vertices: int, triangles: int) -> None:
        storage = wgpu.BufferUsage.STORAGE
        self.positions = gpu.buffer(vertices * 12, storage)
        self.attributes = gpu.buffer(vertices * 16, storage)
        self.indices = gpu.buffer(triangles * 12, storage | wgpu.BufferUsage.INDEX)
        self.cluster_order = gpu.buffer(triangles * 4, storage)
        self.capacity = vertices, triangles
        self.used = 0, 0
        self._gpu = gpu
        self.group = self.group_with(self.attributes)  # plain meshes never read the elements

    def group_with(self, elements: wgpu.GPUBuffer) -> wgpu.GPUBindGroup:
        pipelines = self._gpu.pipelines
        buffers = self.positions, self.attributes, self.indices, self.cluster_order, elements
        return pipelines.group(pipelines.shape_layout, *buffers)


class Placed:
    """One geometry's stretch of a page."""

    def __init__(self, gpu: Gpu, page: Page, geometry: Geometry) -> None:
        self.page = page
        self.geometry = geometry
        self.size = _size(geometry)
        self.first_vertex, self.first_triangle = page.used
        page.used = self.first_vertex + self.size[0], self.first_triangle + self.size[1]
        self._gpu = gpu
        self._version = 0
        self._order: object = None
        self.follow()
        self.follow_clusters()

    def fits(self) -> bool:
        return self.size == _size(self.geometry)

    def follow(self) -> None:
        geometry, page = self.geometry, self.page
        if self._version == geometry._version:
            return
        self._version = geometry._version
        attributes = np.empty((self.size[0], 4), np.uint32)
        attributes[:] = _NO_NORMAL, 0, 0, 0xFFFFFFFF
        if geometry._normals is not None:
            longest = np.abs(geometry._normals).max(axis=1, initial=1e-30, keepdims=True)
            steps = (geometry._normals / longest * 511 + 512.5).astype(np.uint32)
            attributes[:, 0] = steps[:, 0] | steps[:, 1] << 10 | steps[:, 2] << 20
        if geometry._uvs is not None:
            attributes[:, 1:3] = geometry._uvs.view(np.uint32)
        if geometry._colors is not None:
            attributes[:, 3] = packed(geometry._colors)
        positions = (geometry._positions - geometry._origin).astype(np.float32)
        self._gpu.write(page.positions, self.first_vertex * 12, positions)
        self._gpu.write(page.attributes, self.first_vertex * 16, attributes)
        self._gpu.write(page.indices, self.first_triangle * 12, geometry._indices + np.uint32(self.first_vertex))

    def is_ordered(self) -> bool:
        clusters = None if self.geometry._deformed else self.geometry._clusters
        return self.size[1] <= CLUSTER or (clusters is not None and clusters.order is self._order)

    def follow_clusters(self) -> None:
        """Send the cluster order. Only the ID pass reads it, so a mesh that deforms unpicked never pays."""
        order = self.geometry._clustered().order if self.size[1] > CLUSTER else np.arange(self.size[1], dtype=np.uint32)
        if order is not self._order:
            self._order = order
            self._gpu.write(self.page.cluster_order, self.first_triangle * 4, order + np.uint32(self.first_triangle))


class Pages:
    def __init__(self, gpu: Gpu) -> None:
        self._gpu = gpu
        self._small: weakref.WeakSet[Placed] = weakref.WeakSet()
        self.open = Page(gpu, _FIRST_PAGE, 2 * _FIRST_PAGE)

    def place(self, geometry: Geometry) -> Placed:
        vertices, triangles = _size(geometry)
        need = max(vertices, triangles // 2 + 1)
        page = self.open
        if need > _LARGEST_PAGE // 8:
            return Placed(self._gpu, Page(self._gpu, vertices, triangles), geometry)
        if page.used[0] + vertices > page.capacity[0] or page.used[1] + triangles > page.capacity[1]:
            size = min(max(_FIRST_PAGE, 2 * need, sum(placed.size[0] for placed in self._small)), _LARGEST_PAGE)
            page = self.open = Page(self._gpu, size, 2 * size)
        placed = Placed(self._gpu, page, geometry)
        self._small.add(placed)
        return placed


def _size(geometry: Geometry) -> tuple[int, int]:
    return len(geometry._positions), geometry._triangles
