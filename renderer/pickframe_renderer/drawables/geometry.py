"""The Geometry: a mesh drawable as users see it."""

import copy
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from pickframe_common import checks
from pickframe_common.attributes import Strict, hinting_keywords
from pickframe_common.fields import instance_of
from pickframe_common.types import Array
from pickframe_renderer import limits
from pickframe_renderer.resources.colors import rgba_array
from pickframe_renderer.resources.gpu_array import GpuArray
from pickframe_renderer.resources.mesh_pool import MeshData
from pickframe_renderer.resources.tracking import editing_shared

from .gpu_mesh import GpuMeshDrawable
from .gpu_positions import placeholder
from .mesh import MeshDrawable

_KEEP: Any = ...


def _array(name: str) -> Any:
    def read(self: "Geometry") -> Array | GpuArray | None:
        if name == "positions" and isinstance(self._drawable, GpuMeshDrawable):
            return self._drawable.gpu_positions.array
        array = getattr(self._drawable.data, name)
        return None if array is None else checks.read_only(array)

    return property(read, lambda self, value: self.update(**{name: value}))


class Geometry(Strict):
    """Triangles, counter-clockwise seen from the front. Any number of nodes can share one.

    `positions` is (n, 3). `indices` is (m, 3) or flat; without it, every three positions are a triangle.
    `normals` (n, 3), `uvs` (n, 2, origin top left) and sRGB `colors` (n, 3 or 4) are optional; without
    normals, faces are shaded flat. Arrays are copied in and come out read-only: assign one to replace it.
    A geometry that is made with a `GpuArray` as its `positions` always has one. `uvs2` is a second set of
    uvs, for the textures that a material's `uv_maps` place on it.
    """

    positions: Array = _array("positions")
    indices: Array = _array("indices")
    normals: Array | None = _array("normals")
    uvs: Array | None = _array("uvs")
    colors: Array | None = _array("colors")
    uvs2: Array | None = _array("uvs2")

    _indexed = False

    @hinting_keywords
    def __init__(
        self,
        positions: ArrayLike | GpuArray,
        indices: ArrayLike | None = None,
        normals: ArrayLike | None = None,
        uvs: ArrayLike | None = None,
        colors: ArrayLike | None = None,
        uvs2: ArrayLike | None = None,
    ) -> None:
        self._drawable = _drawable_for(positions)
        self.update(positions=positions, indices=indices, normals=normals, uvs=uvs, colors=colors, uvs2=uvs2)

    def __repr__(self) -> str:
        return f"<Geometry of {self._drawable.triangles:,} triangles>"

    def __copy__(self) -> Self:
        twin, drawable = object.__new__(type(self)), _drawable_for(self.positions)
        drawable.replace(self._drawable.data)
        drawable.has_y_up = self._drawable.has_y_up
        vars(twin).update(vars(self), _drawable=drawable)
        return twin

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        twin = memo[id(self)] = copy.copy(self)  # the arrays are only ever replaced, so they can be shared
        vars(twin).update(copy.deepcopy({name: each for name, each in vars(self).items() if name != "_drawable"}, memo))
        return twin

    def update(
        self,
        *,
        positions: ArrayLike | GpuArray = _KEEP,
        indices: ArrayLike | None = _KEEP,
        normals: ArrayLike | None = _KEEP,
        uvs: ArrayLike | None = _KEEP,
        colors: ArrayLike | None = _KEEP,
        uvs2: ArrayLike | None = _KEEP,
    ) -> None:
        """Replace several arrays at once, as a change in the number of vertices needs. None drops one.

        A geometry that a `DeformedMesh` has been given keeps its number of vertices.
        """
        old = self._drawable.data
        points = old.positions if positions is _KEEP else _positions(positions, self._drawable.is_on_gpu_only)
        if self._drawable.keeps_vertex_count and len(points) != len(old.positions):
            raise ValueError(
                f"positions has {len(points):,} entries, but a DeformedMesh has been given this geometry with "
                f"{len(old.positions):,}: make a new Geometry, and a new DeformedMesh with a skin and targets to fit"
            )
        is_same = indices is _KEEP and len(points) == len(old.positions)
        if indices is _KEEP:
            indices = old.indices if self._indexed else None
        triangles = old.indices if is_same else _triangles(indices, len(points))
        new_normals = old.normals if normals is _KEEP else _attribute("normals", normals, 3)
        new_uvs = old.uvs if uvs is _KEEP else _attribute("uvs", uvs, 2)
        new_colors = old.colors if colors is _KEEP else _colors(colors, len(points))
        new_uvs2 = old.uvs2 if uvs2 is _KEEP else _attribute("uvs2", uvs2, 2)
        if new_uvs2 is not None:
            limits.refuse_past(limits.VERTICES // 2, len(new_uvs2), "positions in one geometry with uvs2")
        for name, array in (("normals", new_normals), ("uvs", new_uvs), ("colors", new_colors), ("uvs2", new_uvs2)):
            if array is not None and len(array) != len(points):
                raise ValueError(f"{name} has {len(array)} entries, but positions has {len(points)}")

        with editing_shared(self._drawable, self):
            self._indexed = indices is not None
            if isinstance(self._drawable, GpuMeshDrawable) and isinstance(positions, GpuArray):
                self._drawable.use(positions)
            self._drawable.replace(MeshData(points, triangles, new_normals, new_uvs, new_colors, new_uvs2))


def mesh_of(field: str, geometry: Geometry) -> MeshDrawable:
    """The drawable of what a user gave for a field, which must be a Geometry."""
    return _as_geometry(field, geometry)._drawable  # noqa: SLF001


def geometry_showing(drawable: MeshDrawable) -> Geometry:
    """The Geometry of a drawable that already has its arrays."""
    geometry = object.__new__(Geometry)
    vars(geometry).update(_drawable=drawable, _indexed=True)
    return geometry


_as_geometry = instance_of(Geometry)


def _drawable_for(positions: object) -> MeshDrawable:
    return GpuMeshDrawable(positions) if isinstance(positions, GpuArray) else MeshDrawable()


def _positions(value: ArrayLike | GpuArray, on_gpu: bool) -> Array:
    if isinstance(value, GpuArray) != on_gpu:
        raise TypeError("positions cannot change between an array and a GpuArray: make a new Geometry")
    count = value.count if isinstance(value, GpuArray) else checks.length(value)
    limits.refuse_past(limits.VERTICES, count, "positions in one geometry")
    return placeholder(count, 3) if on_gpu else checks.table("positions", value, 3)


def _triangles(indices: ArrayLike | None, vertices: int) -> Array:
    if indices is None:
        if vertices % 3:
            raise ValueError(f"positions has {vertices} entries; without indices it needs three a triangle")
        indices = np.arange(vertices)
    array = checks.indices("indices", indices, vertices)
    if array.size % 3 or (array.ndim != 1 and array.shape[1:] != (3,)):
        raise ValueError(f"indices must have shape (m, 3) or (3 * m,), not {array.shape}")
    limits.refuse_past(limits.TRIANGLES, array.size // 3, "triangles in one geometry")
    return array.astype(np.uint32, order="C").reshape(-1, 3)


def _attribute(field: str, value: ArrayLike | None, width: int) -> Array | None:
    return None if value is None else checks.table(field, value, width).astype(np.float32)


def _colors(value: ArrayLike | None, vertices: int) -> Array | None:
    if value is None:
        return None
    colors = rgba_array("colors", value)
    return np.tile(colors, (vertices, 1)) if colors.ndim == 1 else colors
