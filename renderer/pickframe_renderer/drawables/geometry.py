"""Triangle meshes."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pickframe_common import checks
from pickframe_common.types import Array
from pickframe_renderer import limits
from pickframe_renderer.resources.colors import rgba_array
from pickframe_renderer.spatial.bvh import BoxIndex
from pickframe_renderer.spatial.hilbert import hilbert_order

from .drawable import Shape, hull, origin_for

CLUSTER = 32
"""Triangles that the ID pass draws or skips together."""

_KEEP: Any = ...


@dataclass(frozen=True, slots=True)
class Clusters:
    """Cluster c is the triangles `order[c * CLUSTER:][:CLUSTER]`, and has id c in `index`."""

    order: Array
    index: BoxIndex
    slack: float  # how large the boxes were, against the whole mesh, when the order was made


def _array(name: str) -> Any:
    def read(self: "Geometry") -> Array | None:
        array = getattr(self, f"_{name}")
        return None if array is None else checks.read_only(array)

    return property(read, lambda self, value: self.update(**{name: value}))


class Geometry(Shape):
    """Triangles, counter-clockwise seen from the front. Any number of nodes can share one.

    `positions` is (n, 3). `indices` is (m, 3) or flat; without it, every three positions are a triangle.
    `normals` (n, 3), `uvs` (n, 2, origin top left) and sRGB `colors` (n, 3 or 4) are optional; without
    normals, faces are shaded flat. Arrays are copied in and come out read-only: assign one to replace it.
    """

    positions: Array = _array("positions")
    indices: Array = _array("indices")
    normals: Array | None = _array("normals")
    uvs: Array | None = _array("uvs")
    colors: Array | None = _array("colors")

    _positions: Array
    _indices: Array
    _normals: Array | None = None
    _uvs: Array | None = None
    _colors: Array | None = None
    _indexed = _deformed = False
    _version = 0
    _clusters: Clusters | None = None

    def __init__(
        self,
        positions: ArrayLike,
        indices: ArrayLike | None = None,
        normals: ArrayLike | None = None,
        uvs: ArrayLike | None = None,
        colors: ArrayLike | None = None,
    ) -> None:
        self.update(positions=positions, indices=indices, normals=normals, uvs=uvs, colors=colors)

    def __repr__(self) -> str:
        return f"<Geometry of {self._triangles:,} triangles>"

    def update(
        self,
        *,
        positions: ArrayLike = _KEEP,
        indices: ArrayLike | None = _KEEP,
        normals: ArrayLike | None = _KEEP,
        uvs: ArrayLike | None = _KEEP,
        colors: ArrayLike | None = _KEEP,
    ) -> None:
        """Replace several arrays at once, as a change in the number of vertices needs. None drops one."""
        limits.refuse_past(limits.VERTICES, checks.length(positions), "positions in one geometry")
        points = self._positions if positions is _KEEP else checks.table("positions", positions, 3)
        if indices is _KEEP:
            indices = self._indices if self._indexed else None
        triangles = _triangles(indices, len(points))
        new_normals = self._normals if normals is _KEEP else _attribute("normals", normals, 3)
        new_uvs = self._uvs if uvs is _KEEP else _attribute("uvs", uvs, 2)
        new_colors = self._colors if colors is _KEEP else _colors(colors, len(points))
        for name, array in (("normals", new_normals), ("uvs", new_uvs), ("colors", new_colors)):
            if array is not None and len(array) != len(points):
                raise ValueError(f"{name} has {len(array)} entries, but positions has {len(points)}")

        if self._version == 0 or not np.array_equal(triangles, self._indices):
            self._clusters = None
        self._deformed |= positions is not _KEEP
        self._positions, self._indices, self._indexed = points, triangles, indices is not None
        self._normals, self._uvs, self._colors = new_normals, new_uvs, new_colors
        self._bounds = hull(points)
        self._origin = origin_for(self._bounds)
        self._triangles = len(triangles)
        self._has_alpha = new_colors is not None and bool((new_colors[:, 3] < 1).any())
        self._version += 1
        self._changed()

    def _in_cluster_order(self, places: Array) -> Array:
        """The triangles at these places of the order in which the ID pass counts them."""
        return self._clustered().order.take(places) if self._triangles > CLUSTER else places

    def _clustered(self) -> Clusters:
        """The triangles in small neighbourhoods, worked out when first needed."""
        if self._clusters is None or self._deformed:
            self._clusters, self._deformed = _cluster(self._positions, self._indices, self._clusters), False
        return self._clusters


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


def _cluster(positions: Array, triangles: Array, old: Clusters | None) -> Clusters:
    """A mesh that has only been deformed keeps its order, unless that has scattered the clusters."""
    axes = np.ascontiguousarray(positions.T)
    order = old.order if old else hilbert_order([axis[triangles.T].sum(axis=0) for axis in axes]).astype(np.uint32)
    corners, starts = triangles.take(order, 0).ravel(), np.arange(0, triangles.size, 3 * CLUSTER)
    boxes = np.empty((6, len(starts)))
    for number, axis in enumerate(axes):
        values = axis.take(corners)
        boxes[number], boxes[number + 3] = np.minimum.reduceat(values, starts), np.maximum.reduceat(values, starts)
    slack = float((boxes[3:] - boxes[:3]).sum() / ((boxes[3:].max(axis=1) - boxes[:3].min(axis=1)).sum() or 1))
    if old and slack > 2 * old.slack:
        return _cluster(positions, triangles, None)
    index = BoxIndex()
    index.replace(boxes.T)
    index.prepare()
    return Clusters(order, index, old.slack if old else slack)
