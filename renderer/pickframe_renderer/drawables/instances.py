"""The instances drawable: copies of one mesh, each with its own transform and colour."""

from functools import partial
from typing import Any, ClassVar, Self

import numpy as np
import wgpu

from pickframe_common import checks
from pickframe_common.threads import ThreadGuard
from pickframe_common.types import Array
from pickframe_renderer import limits, matrices, quaternions
from pickframe_renderer.columns import grown
from pickframe_renderer.resources.device import Gpu
from pickframe_renderer.resources.mesh_pool import MeshPool
from pickframe_renderer.resources.tracking import Watched, guards_of, unwatch, watch
from pickframe_renderer.shaders import chunks
from pickframe_renderer.spatial import aabb
from pickframe_renderer.spatial.plucker import boxes_may_touch, is_worth_orienting
from pickframe_renderer.vectors import Matrix, Ray

from .clusters import cull_clusters
from .drawable import Binding, Surface, Triangles
from .elements import ALL, COLORS, Elements, read_vectors
from .gpu_positions import GpuPositions
from .items import CLUSTER, Items
from .mesh import MeshDrawable, surface_on_mesh

_WGSL = """
@group(1) @binding(4) var<storage> instances: array<vec4u>; // translation and colour; rotation; scale

fn rotate(q: vec4f, v: vec3f) -> vec3f {
    return v + 2.0 * cross(q.xyz, cross(q.xyz, v) + q.w * v);
}

fn local_vertex(item: Item, corner: u32) -> Vertex {
    var out = displaced(item, mesh_vertex(item, corner));
    let place = instances[item.element * 3u];
    let rotation = bitcast<vec4f>(instances[item.element * 3u + 1u]);
    let scale = bitcast<vec3f>(instances[item.element * 3u + 2u].xyz);
    let handedness = sign(scale.x) * sign(scale.y) * sign(scale.z);
    out.position = rotate(rotation, out.position * scale) + bitcast<vec3f>(place.xyz);
    // A gap shrinks to a point. Its bits are tested, because a compiler may assume that no float is NaN.
    out.position = select(out.position, vec3f(), any((place.xyz & vec3u(0x7fffffffu)) > vec3u(0x7f800000u)));
    out.normal = rotate(rotation, out.normal * (abs(scale.x) / scale) * handedness);
    out.color *= unpack_color(place.w);
    out.mirrored = handedness < 0.0;
    return out;
}
"""

# Tests the mesh's box, turned and scaled as the instance is, against each plane by the box's support function.
_CULL_WGSL = """
@group(0) @binding(3) var<storage> instances: array<vec4u>;

fn may_touch(frustum: Frustum, element: u32) -> bool {
    let place = instances[element * 3u].xyz;
    let q = bitcast<vec4f>(instances[element * 3u + 1u]);
    let scale = bitcast<vec3f>(instances[element * 3u + 2u].xyz);
    let centre = bitcast<vec3f>(place) + rotate(q, job.centre * scale);
    var reach = distances(frustum, bitcast<vec3u>(centre));
    for (var axis = 0u; axis < 3u; axis++) {
        let along = vec4f(rotate(q, select(vec3f(), job.half * scale, vec3u(0u, 1u, 2u) == vec3u(axis))), 0.0);
        reach.sides += abs(along * frustum.sides);
        reach.caps += abs(along * frustum.caps);
    }
    return !is_gap(place) && is_inside(reach);
}
"""

_TRANSLATION_ROUNDING = 2**-22
_FEW = 256  # instances on the GPU; the translations of so many are read back, to cull their meshes by clusters


def _on_cpu(mesh: MeshDrawable) -> MeshDrawable:
    if mesh.is_on_gpu_only:
        raise ValueError("geometry has its positions in a GpuArray, which Instances cannot copy: use a Mesh for each")
    return mesh


def _read_rotations(field: str, value: Any) -> Array:
    return quaternions.normalise(field, read_vectors(field, value, 4))


def _read_scales(field: str, value: Any) -> Array:
    array = checks.floats(field, value)
    # Three numbers are one scale for each axis. `_check_lengths` catches the case of three instances.
    if array.ndim == 1 and len(array) != 3:
        array = array[:, None]
    uniform = array.ndim == 0 or array.shape[1:] == (1,)
    return read_vectors(field, array * np.ones(3) if uniform else array)


class InstancesDrawable(Elements):
    """The arrays of an `Instances` node."""

    wgsl = chunks("surface", "mesh_pool") + _WGSL
    _READERS: ClassVar = {
        "translations": (partial(read_vectors, allow_nan=True), np.zeros(3)),
        "rotations": (_read_rotations, np.array(quaternions.IDENTITY)),
        "scales": (_read_scales, np.ones(3)),
        "colors": COLORS,
    }
    _NOUN, _LIMIT, _WORDS = "instances", limits.INSTANCES, 12
    _offsets: Array  # each instance's AABB less its translation, kept because most updates only move instances
    _mesh_bounds: Array  # the bounds from which `_offsets` was made
    reflected_serial = 0  # in a mirror image, how far it has read the original's journal

    def __init__(self, mesh: MeshDrawable, **values: Any) -> None:
        data = _on_cpu(mesh).data
        self.mesh, self.triangles, self.has_vertex_alpha = mesh, mesh.triangles, mesh.has_vertex_alpha
        self.has_y_up = mesh.has_y_up
        super().__init__(**values)
        watch(mesh, self)
        if mesh.data is not data:  # the thread that shows the mesh has edited it meanwhile
            self.notice(mesh)

    @property
    def vertex_origin(self) -> Array:
        return self.mesh.origin

    def use(self, mesh: MeshDrawable) -> None:
        _on_cpu(mesh)
        unwatch(self.mesh, self)
        self.mesh, self.has_y_up = mesh, mesh.has_y_up
        watch(mesh, self)
        self.notice(mesh)

    def mirror_image(self) -> Self:
        image = self.clone()
        image.use(self.mesh.with_y_down())
        image.reflected_serial = self.journal.serial
        return image

    def reflect(self, original: Self) -> None:
        """The instances stay where they are, and only their mesh is mirrored."""
        if (mesh := original.mesh.with_y_down()) is not self.mesh:
            self.use(mesh)
        journal = original.journal
        edited = journal.since(self.reflected_serial) if journal.serial > self.reflected_serial else None
        self.reflected_serial = journal.serial
        if edited is None or original.gpu_positions or original.count != self.count:
            on_gpu = {"translations": original.gpu_positions.array} if original.gpu_positions else {}
            self.assign(**{**original.arrays, **on_gpu})
        else:  # an edit of a few must not cost a copy of all
            self.update(edited, **{name: array[edited] for name, array in original.arrays.items()})

    def notice(self, changed: Watched, affects: int = 0) -> None:
        self.triangles, self.has_vertex_alpha = self.mesh.triangles, self.mesh.has_vertex_alpha
        if np.array_equal(self._mesh_bounds, self.mesh.bounds):
            self._changed()
        else:
            self._refresh(ALL, set(self.arrays))

    def guards(self, subject: Watched) -> list[ThreadGuard]:
        return guards_of(self)

    def bind(self, gpu: Gpu, pool: MeshPool, previous: Binding | None) -> Binding:
        own, allocation = super().bind(gpu, pool, previous), pool.allocation(self.mesh)
        return Binding(allocation.page.buffers + own.buffers, allocation, own.records)

    def cull(self, frusta: Array, tile: Array, row: Array) -> Items:
        pair, element = self._candidates(frusta)
        copies = Items.of(tile.take(pair), row.take(pair), element, 0, self.triangles)
        if self.gpu_positions and (len(element) > _FEW or not self.gpu_positions.is_copied):
            return copies
        is_crowded = is_worth_orienting(
            len(copies), len(frusta), lambda some: self._boxes_touch(self._in_mesh(frusta, pair[some], element[some]))
        )
        if self.triangles <= CLUSTER and not is_crowded:
            return copies
        in_mesh = self._in_mesh(frusta, pair, element)
        if is_crowded:
            touching = self._boxes_touch(in_mesh)
            in_mesh, copies = in_mesh[touching], copies.where(touching)
        clusters = self.mesh.clusters() if self.triangles > CLUSTER else None
        return cull_clusters([clusters], (0, len(copies)), in_mesh, copies) if clusters else copies

    def _in_mesh(self, frusta: Array, pair: Array, element: Array) -> Array:
        """Each of `frusta[pair]` in the frame of its element's copy of the mesh."""
        transforms, around = self._transforms(element), frusta.take(pair, 0)
        # The GPU has the translations as float32, and draws each copy where that puts it.
        slack = _TRANSLATION_ROUNDING * np.abs(transforms[:, :, 3] - self.origin).sum(axis=1, keepdims=True)
        around[..., 3] += slack * np.hypot.reduce(around[..., :3], 2)
        return matrices.compose(around, transforms)

    def _boxes_touch(self, in_mesh: Array) -> Array:
        return boxes_may_touch(in_mesh, self.mesh.bounds[None].repeat(len(in_mesh), 0))

    def _centres(self, elements: Array) -> Array:
        offsets = self._offsets[elements]
        middles: Array = self.arrays["translations"][elements] + (offsets[:, :3] + offsets[:, 3:]) / 2
        return middles

    def surface(
        self, world: Matrix, element: int, triangle: int, ray: Ray, pixel_ray: Ray, same_pixel: bool
    ) -> Surface:
        fields = (self.arrays[name][element].tolist() for name in ("rotations", "scales"))
        placement = quaternions.trs_matrix(self._translations(np.array([element]))[0].tolist(), *fields)
        return surface_on_mesh(self.mesh.data, world, placement, element, triangle, ray, pixel_ray, same_pixel)

    def world_triangles(self, items: Items, world: Array) -> Triangles:
        return self.mesh.world_triangles(items, matrices.compose(world, self._transforms(items.element)))

    def anchors(self, items: Items) -> Array | None:
        if self.gpu_positions:
            return None
        corner = self.mesh.data.positions[self.mesh.data.indices[0, 0]]
        moved: Array = self._linear(items.element) @ corner + self.arrays["translations"][items.element]
        return moved

    def cluster_order(self) -> Array:
        return self.mesh.cluster_order()

    def _like(self, arrays: dict[str, Any]) -> Self:
        return type(self)(self.mesh, **arrays)

    def _candidates(self, frusta: Array) -> tuple[Array, Array]:
        if self.gpu_positions:
            box = self.mesh.bounds - np.tile(self.mesh.origin, 2)
            return self.gpu_positions.cull(frusta, self.count, _CULL_WGSL, box)
        return self._bvh.query(frusta)

    def _copy_positions(self, positions: GpuPositions, gpu: Gpu, records: wgpu.GPUBuffer) -> None:
        positions.copy_into(gpu, [records], 0, self._WORDS, self.mesh.origin)

    def _translations(self, chosen: Array) -> Array:
        if not self.gpu_positions:
            return self.arrays["translations"].take(chosen, 0)
        translations: Array = self.gpu_positions.read(chosen) - self._linear(chosen) @ self.mesh.origin
        return translations

    def _check_lengths(self, given: dict[str, Array], count: int, values: dict[str, Any]) -> None:
        if count == 3 and "scales" in given and np.shape(values["scales"]) == (3,) and np.ptp(given["scales"]):
            raise ValueError("scales of shape (3,) is ambiguous for three instances: give (3, 1) or (3, 3)")
        super()._check_lengths(given, count, values)

    def _transforms(self, chosen: Array) -> Array:
        """(n, 3, 4) transforms from the mesh's frame to the row's."""
        return matrices.affine(self._linear(chosen), self._translations(chosen))

    def _linear(self, chosen: Array | slice) -> Array:
        return quaternions.to_matrices(self.arrays["rotations"][chosen]) * self.arrays["scales"][chosen, None]

    def _aabbs(self, chosen: Array | slice, changed: set[str]) -> Array:
        if changed & {"rotations", "scales"}:
            handedness = np.sign(self.arrays["scales"][chosen]).prod(axis=1)
            offsets = np.ascontiguousarray(aabb.transformed(self._linear(chosen), np.zeros(3), self.mesh.bounds))
            offsets[handedness == 0] = np.nan
            if isinstance(chosen, slice):
                self._offsets, self.is_masked, self._mesh_bounds = offsets, False, self.mesh.bounds
                self.largest_scale = 0.0
            elif len(self._offsets) != self.count:
                self._offsets = grown(self._offsets[: self.count], self.count)
            self._offsets[chosen] = offsets
            self.largest_scale = float(np.abs(self.arrays["scales"][chosen]).max(initial=self.largest_scale))
            self.is_masked |= bool((handedness < 0).any())
        translations = self.arrays["translations"][chosen]
        boxes: Array = self._offsets[chosen] + self._without_gaps(translations, translations)
        return boxes

    def _fill(self, records: Array, span: slice) -> None:
        translations = self.arrays["translations"][span] - self.origin
        if self.mesh.origin.any():
            translations += self._linear(span) @ self.mesh.origin
        records[:, :3], records[:, 4:8] = translations, self.arrays["rotations"][span]
        records[:, 8:11] = self.arrays["scales"][span]
        records[np.isnan(self._offsets[span, 0]), 8:11] = 0  # flat along one axis, and so not drawn at all
