"""The deformed drawable: a mesh that the GPU morphs and skins, in the pose of one row."""

import threading
import weakref
from dataclasses import replace
from functools import cache, partial
from typing import ClassVar, cast

import numpy as np

from pickframe_common.threads import ThreadGuard
from pickframe_common.types import Array
from pickframe_renderer.columns import chunks as runs_of
from pickframe_renderer.resources.device import Gpu
from pickframe_renderer.resources.mesh_pool import MeshPool
from pickframe_renderer.resources.tracking import Watched, guards_of, watch
from pickframe_renderer.shaders import chunks
from pickframe_renderer.spatial import aabb
from pickframe_renderer.spatial.bvh import plane_tests, scan
from pickframe_renderer.vectors import Matrix, Ray

from .drawable import Binding, Drawable, Surface, Triangles
from .items import CLUSTER, Items
from .mesh import MeshDrawable, surface_on_mesh
from .rig import Deformation, Pose, Rig


@cache
def _wgsl(sets: int, morphed: bool) -> str:
    constants = f"const SKIN_SETS = {sets}u;\nconst MORPHED = {str(morphed).lower()};\n"
    return chunks("surface", "mesh_pool") + constants + chunks("deform")


class _PosedArray:
    """Stands for a mesh's positions or normals in a pose, and works out only the rows that are taken from it."""

    def __init__(self, rig: Rig, pose: Pose, normals: bool) -> None:
        self._rig, self._pose, self._normals = rig, pose, normals

    def take(self, vertices: Array, axis: int) -> Array:
        return self._rig.deform(self._pose, vertices, self._normals)


class _Followers:
    """Watches one mesh for all the drawables that deform it. Adding a watcher for each would take quadratic time."""

    _lock = threading.Lock()
    _by_mesh: ClassVar[weakref.WeakKeyDictionary[MeshDrawable, "_Followers"]] = weakref.WeakKeyDictionary()

    def __init__(self) -> None:
        self.drawables: weakref.WeakKeyDictionary[DeformedDrawable, None] = weakref.WeakKeyDictionary()

    @classmethod
    def add(cls, drawable: "DeformedDrawable") -> None:
        with cls._lock:
            followers = cls._by_mesh.setdefault(drawable.mesh, cls())
            followers.drawables[drawable] = None
        watch(drawable.mesh, followers)

    def notice(self, changed: Watched, affects: int) -> None:
        for drawable in self._living():
            drawable.follow()

    def guards(self, subject: Watched) -> list[ThreadGuard]:
        return list(dict.fromkeys(guard for drawable in self._living() for guard in guards_of(drawable)))

    def _living(self) -> list["DeformedDrawable"]:
        with self._lock:
            return list(self.drawables)


class DeformedDrawable(Drawable):
    """Each row has one of its own, whose `pose` and `bounds` the table's owner keeps up to date.

    Those with the same mesh and deformation bind the same buffers, so one draw call covers a crowd.
    """

    is_masked = False
    has_loose_bounds = True
    has_faces = True
    pose: Pose
    _measured: tuple[list[bytes], Array] | None  # a pose, and the exact bounds in it

    def __init__(self, mesh: MeshDrawable, deformation: Deformation) -> None:
        self.mesh, self.deformation = mesh, deformation
        mesh.keeps_vertex_count = True
        _Followers.add(self)
        self.follow()

    def bind(self, gpu: Gpu, pool: MeshPool, previous: Binding | None) -> Binding:
        allocation = pool.allocation(self.mesh)
        return Binding((*allocation.page.buffers, self.rig.buffer(gpu, allocation)), allocation)

    def cull(self, frusta: Array, tile: Array, row: Array) -> Items:
        boxes = self.rig.cluster_boxes(self.pose)
        columns = np.ones((7, len(boxes)))
        columns[:6] = boxes.T
        pair, cluster = scan(plane_tests(frusta), columns)
        first = cluster * CLUSTER
        return Items.of(tile.take(pair), row.take(pair), 0, first, np.minimum(self.triangles - first, CLUSTER))

    def surface(
        self, world: Matrix, element: int, triangle: int, ray: Ray, pixel_ray: Ray, same_pixel: bool
    ) -> Surface:
        positions, normals = (cast("Array", _PosedArray(self.rig, self.pose, each)) for each in (False, True))
        data = replace(self.rig.data, positions=positions, normals=None if self.rig.data.normals is None else normals)
        return surface_on_mesh(data, world, None, None, triangle, ray, pixel_ray, same_pixel)

    def world_triangles(self, items: Items, world: Array) -> Triangles:
        return self.mesh.placed_triangles(items, world, partial(self.rig.deform, self.pose))

    def anchors(self, items: Items) -> Array:
        return self.rig.deform(self.pose, self.rig.data.indices[self.mesh.cluster_order().take(items.first), 0])

    def exact_bounds(self) -> Array:
        pose = [each.tobytes() for each in self.pose]
        if self._measured is None or self._measured[0] != pose:
            parts = runs_of(np.arange(self.deformation.vertices))
            boxes = [aabb.enclosing(self.rig.deform(self.pose, vertices)) for vertices in parts]
            self._measured = pose, aabb.enclosing(np.array(boxes))
        return self._measured[1]

    def cluster_order(self) -> Array:
        return self.mesh.cluster_order()

    def joint_at(self, surface: Surface) -> int | None:
        """The place in its skin of the joint with the most weight, interpolated across the triangle."""
        if not (self.rig.joints and surface.on_triangle):
            return None
        source, vertices = self.deformation, surface.on_triangle.vertices
        weights = source.weights.take(vertices, 0) * np.reshape(surface.on_triangle.weights, (3, 1))
        joint = int(source.used[np.bincount(source.slots.take(vertices, 0).ravel(), weights.ravel()).argmax()])
        return None if joint < 0 else joint

    def follow(self) -> None:
        """Catch up with the mesh."""
        mesh = self.mesh
        self.rig, self._measured = self.deformation.rig(mesh), None
        self.wgsl = _wgsl(self.rig.sets, self.rig.targets > 0)
        self.bounds, self.origin = mesh.bounds, mesh.origin
        self.triangles, self.has_vertex_alpha = mesh.triangles, mesh.has_vertex_alpha
        self._changed()
