"""A mesh's triangles in clusters, and their culling: a broad phase by AABBs, then a narrow phase by triangle."""

import threading
from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import NamedTuple, Self

import numpy as np

from pickframe_common.types import Array
from pickframe_renderer import matrices
from pickframe_renderer.columns import distinct
from pickframe_renderer.spatial import aabb, plucker
from pickframe_renderer.spatial.bvh import SCAN_UP_TO, Bvh, plane_tests, scan
from pickframe_renderer.spatial.hilbert import hilbert_order

from .items import CLUSTER, Items

_AT_ONCE = 256  # clusters whose edges are worked out together
_ALL_AT_FIRST = 8  # clusters; a mesh with this few has all their edges computed on first use
_FEW = 6  # clusters; drawing so many costs no more than the narrow phase
_CROWDED = 256  # clusters; from so many on, it pays to test their axes first
_MOST = 2**15  # clusters in one narrow phase, which bounds its memory
_MANY_COPIES = 16
_APART = 8  # if fewer than one triangle in so many is left, each is drawn alone


class _Layout(NamedTuple):
    """Which triangles make each cluster. It is reused when the mesh deforms."""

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
        self.boxes, self.bvh = boxes, None
        """The (7, n) columns of their AABBs, or if they are too many to scan, a BVH of those."""
        if boxes.shape[1] > SCAN_UP_TO:
            self.boxes, self.bvh = boxes[:, :0].copy(), Bvh(starts_at_rest=layout.vertices is None)
            self.bvh.replace(boxes[:6].T)
            self.bvh.prepare()
        self.bounds = bounds = aabb.enclosing(boxes[:6].T)
        self._origin = aabb.storage_origin(bounds)
        self._tolerance = plucker.ROUNDING * float(np.abs(bounds.reshape(2, 3) - self._origin).max())
        sizes = (boxes[3:6] - boxes[:3]).max(axis=0)
        size = (sizes**3).sum() / ((sizes**2).sum() or 1)  # the mean, by how likely each is to be under a pointer
        self.summary = np.array((*(bounds[:3] + bounds[3:]) / 2, *self._origin, size))
        """The centre, the point that `edges` are measured from, and the size of a usual cluster."""
        self._edges, self._axes = _OnDemand(len(sizes), 6, 3 * CLUSTER), _OnDemand(len(sizes), 6)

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

    def query(self, frusta: Array) -> tuple[Array, ...]:
        """The (frustum, cluster) pairs that may touch."""
        return self.bvh.query(frusta) if self.bvh else scan(plane_tests(frusta), self.boxes)

    def edges(self, chosen: Array) -> Array:
        """The lines along some clusters' triangles' edges: (m, 6, 3 * CLUSTER), kept from their first use."""
        return self._edges.take(chosen, self._work_out_edges)

    def near_axes(self, chosen: Array, rays: Array) -> Array:
        """Whether each one's (4, 6) corner rays may pass through the endless cylinder round a cluster."""
        return plucker.lines_may_cross(np.einsum("nij,nj->in", rays, self._axes.take(chosen, self._work_out_axes)))

    def _corners(self, chosen: Array) -> Array:
        """As (3 axes, m, 3 corners, CLUSTER). A short cluster repeats its last triangle."""
        triangles = self.order.take(chosen[:, None] * CLUSTER + np.arange(CLUSTER), mode="clip")
        points = self._positions.take(self._indices.take(triangles, 0).swapaxes(1, 2), 0) - self._origin
        return np.ascontiguousarray(np.moveaxis(points, 3, 0))

    def _work_out_edges(self, chosen: Array) -> Array:
        points = self._corners(chosen)
        lines = plucker.lines_through(points, points.take((1, 2, 0), 2), self._tolerance)
        lines[:, chosen == len(self.order) // CLUSTER, :, len(self.order) % CLUSTER :] = np.nan
        return lines.reshape(6, len(chosen), -1).swapaxes(0, 1)

    def _work_out_axes(self, chosen: Array) -> Array:
        """Each runs from the cluster's first corner to the one farthest from that."""
        points = self._corners(chosen).reshape(3, len(chosen), -1)
        offsets = points - points[..., :1]
        squares, each = (offsets * offsets).sum(axis=0), np.arange(len(chosen))
        farthest = squares.argmax(axis=1)
        along = offsets[:, each, farthest] / np.sqrt(np.maximum(squares[each, farthest], 1e-300))
        radii = np.sqrt((squares - np.einsum("xn,xnc->nc", along, offsets) ** 2).max(axis=1, initial=0))
        return plucker.lines_through(points[..., 0], points[:, each, farthest], radii + self._tolerance).T


class _OnDemand:
    """A float32 entry for each cluster, worked out when it is first taken.

    The entries fill their array from the front. Memory that is not written stays free, but only by whole pages,
    and numpy asks for pages of 2 MB.
    """

    _lock = threading.Lock()  # scenes on several threads may share a geometry

    def __init__(self, count: int, *shape: int) -> None:
        self._shape = count, *shape
        self._entries = np.empty(0, np.float32)
        self._places: Array | None = None  # of each cluster's entry
        self._filled = 0

    def take(self, chosen: Array, work_out: Callable[[Array], Array]) -> Array:
        if self._places is not None:
            try:
                return self._entries.take(self._places.take(chosen), 0)
            except IndexError:  # an entry that is lacking has a place past the end
                pass
        with self._lock:
            self._fill(chosen, work_out)
        return self.take(chosen, work_out)

    def _fill(self, chosen: Array, work_out: Callable[[Array], Array]) -> None:
        count = self._shape[0]
        if self._places is None:
            self._entries, self._places = np.empty(self._shape, np.float32), np.full(count, count)
        wanted = np.arange(count) if count <= _ALL_AT_FIRST else distinct(chosen)
        lacking = wanted[self._places.take(wanted) == count]
        for start in range(0, len(lacking), _AT_ONCE):
            some = lacking[start : start + _AT_ONCE]
            places = np.arange(self._filled, self._filled + len(some))
            self._entries[places] = work_out(some)
            self._places[some], self._filled = places, self._filled + len(some)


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


def cull_clusters(meshes: Sequence[Clusters], starts: Sequence[int], frusta: Array, copies: Items) -> Items:
    """The parts of whole meshes that may touch (k, p, 4) frusta, each in the frame of its own one of `copies`.

    The copies of `meshes[i]` are those from `starts[i]` up to `starts[i + 1]`. Many meshes share each step.
    """
    whole: list[Items] = []
    if len(frusta) == len(meshes) > 1 and not any(mesh.bvh for mesh in meshes):
        pair, cluster = _scan_together(meshes, frusta)
    else:
        pair, cluster = _query_each(meshes, starts, frusta, copies, whole)
    touching = None
    if _FEW < len(pair) <= _MOST:
        summary = np.array([mesh.summary for mesh in meshes])
        if len(meshes) < len(frusta):
            summary = summary.repeat(np.diff(starts), 0)
        if _are_narrow(frusta, summary, pair):
            rays = plucker.corner_rays(frusta, summary[:, 3:6]).astype(np.float32).take(pair, 0)
            if len(pair) > _CROWDED:
                is_near = _near_axes(_by_mesh(meshes, starts, pair), cluster, rays)
                pair, cluster, rays = pair[is_near], cluster[is_near], rays[is_near]
            if edges := [mesh.edges(cluster[span]) for mesh, span in _by_mesh(meshes, starts, pair)]:
                products = rays @ (edges[0] if len(edges) == 1 else np.concatenate(edges))
                touching = plucker.triangles_may_touch(products.reshape(-1, 4, 3, CLUSTER))
    return Items.joined([*whole, _items(copies, pair, cluster, touching)])


def _scan_together(meshes: Sequence[Clusters], frusta: Array) -> tuple[Array, Array]:
    """As `_query_each`, in far fewer steps, for small meshes of which there is one copy each."""
    distances = [tests @ mesh.boxes for tests, mesh in zip(plane_tests(frusta), meshes, strict=True)]
    places = (np.minimum.reduce(np.concatenate(distances, axis=1)) >= 0).nonzero()[0]
    firsts = np.array([0, *accumulate(each.shape[1] for each in distances)])
    pair = firsts.searchsorted(places, "right") - 1
    return pair, places - firsts.take(pair)


def _query_each(
    meshes: Sequence[Clusters], starts: Sequence[int], frusta: Array, copies: Items, whole: list[Items]
) -> tuple[Array, Array]:
    """The (copy, cluster) pairs whose AABBs may touch, mesh by mesh. Copies that lie wholly inside go to `whole`."""
    pairs, clusters = [], []
    for mesh, start, end in zip(meshes, starts, starts[1:], strict=False):
        if end - start > _MANY_COPIES:  # as under a lasso
            is_whole = (plane_tests(-frusta[start:end]) @ np.append(mesh.bounds, 1)).max(axis=1) <= 0
            whole.append(copies.take(start + is_whole.nonzero()[0]))
            cut = start + (~is_whole).nonzero()[0]
            pair, cluster = mesh.query(frusta.take(cut, 0))
            pairs.append(cut.take(pair))
        else:
            pair, cluster = mesh.query(frusta[start:end])
            pairs.append(pair + start if start else pair)
        clusters.append(cluster)
    return (pairs[0], clusters[0]) if len(meshes) == 1 else (np.concatenate(pairs), np.concatenate(clusters))


def _by_mesh(meshes: Sequence[Clusters], starts: Sequence[int], pair: Array) -> list[tuple[Clusters, slice]]:
    """Each mesh that has clusters among the pairs, with their stretch. Only within a stretch is `pair` unsorted."""
    ends = pair.searchsorted(starts).tolist()
    return [(mesh, slice(a, b)) for mesh, a, b in zip(meshes, ends, ends[1:], strict=False) if a < b]


def _are_narrow(frusta: Array, summary: Array, pair: Array) -> bool:
    """Whether most of the clusters are larger than their frustum is wide, so that few of their triangles touch."""
    across = frusta[:, 0] + frusta[:, 2]
    widths = matrices.dot(across[:, :3], summary[:, :3]) + across[:, 3]
    is_narrow = widths < summary[:, 6] * np.hypot.reduce(frusta[:, 0, :3], 1)
    return bool(2 * np.count_nonzero(is_narrow.take(pair)) >= len(pair))


def _near_axes(spans: list[tuple[Clusters, slice]], cluster: Array, rays: Array) -> Array:
    """Test each cluster's bounding cylinder, which rejects long parallel triangles, as on a pipe, all at once."""
    is_near = np.ones(len(cluster), bool)
    for mesh, span in spans:
        if span.stop - span.start > CLUSTER:
            is_near[span] = mesh.near_axes(cluster[span], rays[span])
    return is_near


def _items(copies: Items, pair: Array, cluster: Array, touching: Array | None) -> Items:
    """The items for clusters, or for those of their triangles that a mask marks."""
    first = cluster * CLUSTER
    if touching is not None:
        place, triangle = np.divmod(touching.ravel().nonzero()[0], CLUSTER)
        if _APART * len(place) <= touching.size:
            items = copies.take(pair.take(place))
            items.first[:], items.count[:] = first.take(place) + triangle, 1
            return items
        is_met = np.logical_or.reduce(touching, 1)
        pair, first = pair[is_met], first[is_met]
    items = copies.take(pair)
    items.first[:], items.count[:] = first, np.minimum(items.count - first, CLUSTER)
    return items
