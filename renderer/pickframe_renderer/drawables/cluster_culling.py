"""Culling meshes: a broad phase by their clusters' AABBs, and for a pointer, a narrow phase by each triangle."""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from pickframe_common.types import Array
from pickframe_renderer import matrices
from pickframe_renderer.spatial import plucker
from pickframe_renderer.spatial.packed_bvh import plane_tests

from .clusters import Clusters
from .items import CLUSTER, Items

_FEW = 6  # clusters; drawing so many costs no more than the narrow phase
_CROWDED = 256  # clusters; from so many on, it pays to test their axes first
_MOST = 2**15  # clusters in one narrow phase, which bounds its memory
_MANY_COPIES = 16
_APART = 8  # if fewer than one triangle in so many is left, each is drawn alone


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
    """A cluster of long parallel triangles, as on a pipe, is dropped by one line in place of a hundred."""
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
