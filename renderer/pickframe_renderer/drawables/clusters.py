"""A mesh's triangles in clusters: the broad phase culls those by their AABBs, and the narrow phase each triangle."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from pickframe_common.types import Array
from pickframe_renderer import matrices
from pickframe_renderer.spatial import aabb, plucker
from pickframe_renderer.spatial.bvh import SCAN_UP_TO, Bvh
from pickframe_renderer.spatial.hilbert import hilbert_order
from pickframe_renderer.spatial.packed_bvh import plane_tests, scan

from .items import CLUSTER, Items

_FEW = 6  # clusters; drawing so many costs no more than the narrow phase
_MOST = 2**15  # clusters in one narrow phase, which bounds its memory
_AT_ONCE = 256  # clusters; a mesh of so few has all its edges worked out together
_MANY_COPIES = 16
_APART = 8  # if fewer than one triangle in so many is left, each is drawn alone


class _Layout(NamedTuple):
    """Which triangles make each cluster. It outlasts a deformation."""

    order: Array
    """Cluster c is the triangles `order[c * CLUSTER:][:CLUSTER]`."""
    looseness: float
    """How large the clusters' AABBs were, against the whole mesh's, when the order was made."""
    vertices: tuple[Array, Array] | None = None
    """Once the mesh has been deformed: each cluster's distinct vertices, end to end, and where each cluster's start."""


class Clusters:
    """The clusters of a mesh in one pose. They follow a Hilbert curve, and so are compact."""

    def __init__(self, positions: Array, indices: Array, layout: _Layout, boxes: Array) -> None:
        self.order = layout.order
        self._positions, self._indices, self._layout = positions, indices, layout
        self._boxes, self._bvh = boxes, None
        if boxes.shape[1] > SCAN_UP_TO:
            self._boxes, self._bvh = boxes[:, :0].copy(), Bvh(starts_at_rest=layout.vertices is None)
            self._bvh.replace(boxes[:6].T)
            self._bvh.prepare()
        self.bounds = bounds = aabb.enclosing(boxes[:6].T)
        self._origin = aabb.storage_origin(bounds)
        self._tolerance = plucker.ROUNDING * float(np.abs(bounds.reshape(2, 3) - self._origin).max())
        sizes = (boxes[3:6] - boxes[:3]).max(axis=0)
        size = (sizes**3).sum() / ((sizes**2).sum() or 1)  # the mean, by how likely each is to be under a pointer
        self.summary = np.array((*(bounds[:3] + bounds[3:]) / 2, *self._origin, size))
        """The centre, the point that `edges` are measured from, and the size of a usual cluster."""
        self._edges: Array | None = None
        self._lacks_edges: Array | None = np.ones(boxes.shape[1], bool)

    @classmethod
    def of(cls, positions: Array, indices: Array) -> Self:
        axes = np.ascontiguousarray(positions.T)
        order = hilbert_order([axis[indices.T].sum(axis=0) for axis in axes]).astype(np.uint32)
        boxes = _boxes(axes, indices.take(order, 0).ravel(), np.arange(0, indices.size, 3 * CLUSTER))
        return cls(positions, indices, _Layout(order, _looseness(boxes)), boxes)

    def deformed(self, positions: Array) -> "Clusters":
        """The same clusters with new positions, unless that has scattered them."""
        vertices = self._layout.vertices or _distinct_vertices(self._indices.take(self.order, 0))
        boxes = _boxes(np.ascontiguousarray(positions.T), *vertices)
        if _looseness(boxes) > 2 * self._layout.looseness:
            return self.of(positions, self._indices)
        return Clusters(positions, self._indices, self._layout._replace(vertices=vertices), boxes)

    def query(self, frusta: Array, tests: Array) -> tuple[Array, ...]:
        """The (frustum, cluster) pairs that may touch. `tests` are the frusta's `plane_tests`."""
        return self._bvh.query(frusta) if self._bvh else scan(tests, self._boxes)

    def edges(self, chosen: Array) -> Array:
        """The lines along some clusters' triangles' edges: (m, 6, 3 * CLUSTER), kept from their first use."""
        lacks = self._lacks_edges
        if self._edges is None:
            assert lacks is not None
            self._edges = np.empty((len(lacks), 6, 3 * CLUSTER), np.float32)  # resident only once it is written
        if lacks is not None and (lacking := chosen[lacks.take(chosen)]).size:
            if len(lacks) <= _AT_ONCE:
                lacking, self._lacks_edges = np.arange(len(lacks)), None
            self._edges[lacking], lacks[lacking] = self._work_out_edges(lacking), False
        return self._edges.take(chosen, 0)

    def _work_out_edges(self, chosen: Array) -> Array:
        places = chosen[:, None] * CLUSTER + np.arange(CLUSTER)
        corners = self._indices.take(self.order.take(places, mode="clip"), 0).transpose(0, 2, 1)
        points = np.ascontiguousarray(np.moveaxis(self._positions.take(corners, 0) - self._origin, 3, 0))
        lines = plucker.lines_through(points, points.take((1, 2, 0), 2), self._tolerance)
        lines.transpose(1, 3, 0, 2)[places >= len(self.order)] = np.nan  # the last cluster may be short
        return lines.reshape(6, len(chosen), -1).swapaxes(0, 1)


def cull_clusters(meshes: Sequence[Clusters], starts: Sequence[int], frusta: Array, copies: Items) -> Items:
    """The parts of whole meshes that may touch (k, p, 4) frusta, each in the frame of its own one of `copies`.

    The copies of `meshes[i]` are those from `starts[i]` up to `starts[i + 1]`. Many meshes share each step.
    """
    tests = plane_tests(frusta)
    found: list[tuple[Array, ...]] = []
    spans = list(itertools.pairwise(starts))
    whole = []
    for mesh, (start, end) in zip(meshes, spans, strict=True):
        if end - start > _MANY_COPIES:  # under a lasso, a copy that lies wholly inside need not be taken apart
            is_whole = (plane_tests(-frusta[start:end]) @ np.append(mesh.bounds, 1)).max(axis=1) <= 0
            whole.append(copies.take(start + is_whole.nonzero()[0]))
            cut = (~is_whole).nonzero()[0]
            pair, cluster = mesh.query(frusta[start + cut], tests[start + cut])
            found.append((cut.take(pair), cluster))
        else:
            found.append(mesh.query(frusta[start:end], tests[start:end]))
    counts = [len(pair) for pair, _ in found]
    if len(found) == 1:
        pair, cluster = found[0]
    else:
        pair, cluster = map(np.concatenate, zip(*found, strict=True))
        pair += np.array(starts[:-1]).repeat(counts)
    items = copies.take(pair)
    first = items.columns[3] = cluster * CLUSTER
    items.columns[4] = np.minimum(items.count - first, CLUSTER)
    if _FEW < len(items) <= _MOST:
        summary = np.array([mesh.summary for mesh in meshes]).repeat([end - start for start, end in spans], 0)
        if _are_narrow(frusta, summary, pair):
            rays = plucker.corner_rays(frusta, summary[:, 3:6]).astype(np.float32).take(pair, 0)
            edges = [mesh.edges(own) for mesh, (_, own) in zip(meshes, found, strict=True) if len(own)]
            products = rays @ (edges[0] if len(edges) == 1 else np.concatenate(edges))
            items = _only(items, plucker.triangles_may_touch(products.reshape(-1, 4, 3, CLUSTER)))
    return Items.joined([*whole, items])


def _are_narrow(frusta: Array, summary: Array, pair: Array) -> bool:
    """Whether most of the clusters are larger than their frustum is wide, so that few of their triangles touch."""
    across = frusta[:, 0] + frusta[:, 2]
    widths = matrices.dot(across[:, :3], summary[:, :3]) + across[:, 3]
    is_narrow = widths < summary[:, 6] * np.hypot.reduce(frusta[:, 0, :3], 1)
    return bool(2 * np.count_nonzero(is_narrow.take(pair)) >= len(pair))


def _only(clusters: Items, touching: Array) -> Items:
    """The items for those of the clusters' triangles that a mask marks."""
    place, triangle = touching.nonzero()
    if _APART * len(place) > touching.size:
        return clusters.where(np.logical_or.reduce(touching, 1))
    items = clusters.take(place)
    items.columns[3] += triangle
    items.columns[4] = 1
    return items


def _boxes(axes: Array, vertices: Array, starts: Array) -> Array:
    """The (7, n) columns of the AABBs round runs of vertices."""
    boxes = np.ones((7, len(starts)))
    for number, axis in enumerate(axes):
        values = axis.take(vertices)
        boxes[number], boxes[number + 3] = np.minimum.reduceat(values, starts), np.maximum.reduceat(values, starts)
    return boxes


def _looseness(boxes: Array) -> float:
    low, high = boxes[:3], boxes[3:6]
    return float((high - low).sum() / ((high.max(axis=1) - low.min(axis=1)).sum() or 1))


def _distinct_vertices(triangles: Array) -> tuple[Array, Array]:
    corners = np.pad(triangles.ravel(), (0, -triangles.size % (3 * CLUSTER)), "edge").reshape(-1, 3 * CLUSTER)
    corners.sort(axis=1)
    is_new = np.ones(corners.shape, bool)
    is_new[:, 1:] = corners[:, 1:] != corners[:, :-1]
    counts = is_new.sum(axis=1)
    return corners[is_new].astype(np.intp), counts.cumsum() - counts
