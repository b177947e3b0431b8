"""The built-in pick backend: cull the scene's drawables, and draw what is left in the ID pass."""

from collections.abc import Iterator, Sequence
from weakref import WeakKeyDictionary

import numpy as np

from pickframe.scene.systems.markers import hit_area_rows
from pickframe.scene.systems.placement import pinned_rows
from pickframe.scene.viewports import Viewport
from pickframe_common.types import Array
from pickframe_renderer.drawables.items import Items, groups
from pickframe_renderer.drawables.table import RowTable
from pickframe_renderer.passes.culling import cull
from pickframe_renderer.passes.id_pass import IdPass, TileDraws, tile_draws
from pickframe_renderer.passes.lasso_anchors import classify_by_anchors
from pickframe_renderer.passes.sorting import in_draw_order
from pickframe_renderer.passes.view_resources import ViewResources
from pickframe_renderer.resources.compute import count_readbacks_in

from .backend import DEPTH, LOWEST_PRIORITY, NO_ELEMENT, OBJECT, Estimate, PickBackend, Query, Tile
from .gpu_views import GpuViews, Stats

_TILES = 2048  # in one pass of `all_at`
_ON_TOP = 2.0**52  # above any row's `sequence`, and small enough to add to one exactly


class IdPassBackend(PickBackend):
    """Answers for every node that has a drawable. A tile's objects are rows of the tree's table."""

    def __init__(self, gpu_views: GpuViews, id_pass: IdPass, stats: Stats) -> None:
        self._gpu, self._gpu_views, self._id_pass, self._stats = gpu_views.gpu, gpu_views, id_pass, stats
        self._estimated: WeakKeyDictionary[Query, Items] = WeakKeyDictionary()

    def tiles(self, queries: Sequence[Query]) -> list[list[Tile]]:
        with self._gpu.working():
            requests = []
            for query in queries:
                view, items = self._sync(query), self._estimated.get(query)
                requests.append(tile_draws(view, query.boxes, _culled(view, query) if items is None else items))
            answers = zip(queries, self._run(requests), strict=True)
            trees = ((query.view.tree, tiles) for query, tiles in answers)
            return [[Tile(pixels, tree.nodes, tree.table.on_top) for pixels in tiles] for tree, tiles in trees]

    def estimate(self, query: Query) -> Estimate:
        with self._gpu.working():
            view = self._sync(query)
            items = self._estimated[query] = _culled(view, query)
        priority = np.full(len(query.boxes), LOWEST_PRIORITY, float)
        np.maximum.at(priority, items.tile, view.table.priority.take(items.row))
        triangles = np.bincount(items.tile, items.count, len(query.boxes))
        return Estimate(triangles, priority, lambda box: items.row[items.tile == box])

    def sole_priority(self, view: Viewport) -> float | None:
        view.tree.flush()
        priorities = view.tree.table.priorities
        return next(iter(priorities)) if len(priorities) == 1 else None

    def all_at(self, query: Query) -> Tile:
        """Each candidate gets a tile to itself, so that none hides another."""
        found: list[Array] = []
        with self._gpu.working():
            view = self._sync(query)
            items = in_draw_order(view.table, view.viewpoint, _culled(view, query))
            tile = np.cumsum((np.diff((items.row, items.element), prepend=-1) != 0).any(axis=0)) - 1
            for start in range(0, int(tile.max(initial=-1)) + 1, _TILES):
                chosen = (tile >= start) & (tile < start + _TILES)
                some = items.where(chosen)
                some.tile[:] = tile[chosen] - start
                request = tile_draws(view, [query.boxes[0]] * (some.tile.item(-1) + 1), some)
                found += [pixels[0] for pixels in self._run([request])[0] if pixels[0, 0, OBJECT]]
        return Tile(np.concatenate(found) if found else np.zeros((0, 4), np.uint32), query.view.tree.nodes)

    def all_inside(self, query: Query, inside: Array) -> Tile:
        with self._gpu.working():
            view = self._sync(query)
            items = self._touching(view, query, _culled(view, query), inside)
        return Tile.of(query.view.tree.nodes, items.row, 0, _elements(view, items))

    def strokes_inside(self, query: Query, inside: Array, surfaces: Tile) -> Tile:
        with self._gpu.working():
            view = self._sync(query)
            if not view.table.drawables.metadata["lasso_sees_through"].any():
                return super().strokes_inside(query, inside, surfaces)
            items = _culled(view, query, strokes=True)
            parts = [self._touching(view, query, *each) for each in _unhidden(query, items, inside, surfaces)]
        items = Items.joined(parts) if parts else items
        return Tile.of(query.view.tree.nodes, items.row, 0, _elements(view, items))

    def _sync(self, query: Query) -> ViewResources:
        """Prepare a query's view. From here on, readbacks such as those of a GpuArray count in this app's stats."""
        count_readbacks_in(self._stats)
        return self._gpu_views.sync(query.view)

    def _touching(self, view: ViewResources, query: Query, items: Items, inside: Array) -> Items:
        """The items that touch a mask. One anchor point decides most of them, and the GPU draws the rest to tell."""
        items, doubtful = classify_by_anchors(view, items, query.boxes[0], inside)
        if not len(doubtful):
            return items
        self._stats.pick_passes += 1  # its readback is counted as it is made
        request = tile_draws(view, query.boxes, doubtful)
        return Items.joined([items, request.items.where(self._id_pass.mark(request, inside))])

    def _run(self, requests: Sequence[TileDraws]) -> list[list[Array]]:
        self._stats.pick_passes += 1
        self._stats.readbacks += 1
        return self._id_pass.run(requests)


def _culled(view: ViewResources, query: Query, strokes: bool = False) -> Items:
    """The items that a query may hit. With `strokes`, only those of the drawables that a lasso sees through."""
    table, viewpoint, accept = view.table, view.viewpoint, query.accept

    def is_wanted(rows: Array) -> Array:
        wanted: Array = table.drawable_metadata(rows, "lasso_sees_through") == strokes
        return wanted

    keep = is_wanted if strokes or query.surfaces_only else None
    items = cull(table, viewpoint.frusta(query.boxes), viewpoint.scope, viewpoint.pixel_padding, keep)
    if query.is_selection and len(pinned := pinned_rows(query.view.tree)):
        items = items.where(~np.isin(items.row, pinned))
    if query.is_selection and (areas := hit_area_rows(query.view.tree)):
        items = items.where(~np.isin(items.row, areas))
    if accept is None:
        return items
    pairs = zip(map(query.view.tree.node, items.row.tolist()), _elements(view, items).tolist(), strict=True)
    return items.where(np.array([accept(node, None if at == NO_ELEMENT else at) for node, at in pairs], bool))


def _unhidden(query: Query, strokes: Items, inside: Array, surfaces: Tile) -> Iterator[tuple[Items, Array]]:
    """The strokes in groups, each with the mask for `IdPass.mark` of where no surface hides them."""
    tree, objects = query.view.tree, surfaces.pixels[..., OBJECT]
    reach = (surfaces.pixels[..., DEPTH] + 1) * inside
    table = tree.table
    if not table.layered:
        yield strokes, reach
        return
    # A layer also hides the layers before it in the tree, unless they are in front of its stack.
    order = np.full(objects.max() + 1, -np.inf)
    for number in np.flatnonzero(np.bincount(objects.ravel())).tolist():
        if number and (row := tree.row_of(surfaces.node(number))) in table.layered:
            order[number] = table.sequence[row] + _ON_TOP * (row in table.on_top)
    if table.on_top:
        is_on_top = np.isin(strokes.row, list(table.on_top))
        yield from _not_under_later(table, strokes.where(is_on_top), order - _ON_TOP, objects, inside, 0)
        strokes, inside = strokes.where(~is_on_top), inside & (order < _ON_TOP).take(objects)
        reach *= inside
    is_layer = np.isin(strokes.row, list(table.layered))
    if not is_layer.all():  # layers are drawn after the rest, and so win a tie
        yield strokes.where(~is_layer), reach + (np.isfinite(order).take(objects) & inside)
    viewpoint = query.view.viewpoint
    depths = viewpoint.depth_of(surfaces.pixels[..., DEPTH].view(np.float32).astype(float))
    front, back = ((viewpoint.depth_bits(viewpoint.behind_stack(depths, way)) + 1) * inside for way in (-1, 1))
    reach = np.where(np.isfinite(order).take(objects), back, reach)
    yield from _not_under_later(table, strokes.where(is_layer), order, objects, reach, front)


def _not_under_later(
    table: RowTable, layers: Items, order: Array, objects: Array, reach: Array, under: Array | int
) -> Iterator[tuple[Items, Array]]:
    """The layers in groups, each with `reach`, or with `under` where an object comes later in `order`."""
    steps = np.unique(order)
    for count, places in groups(steps.searchsorted(table.sequence.take(layers.row))):
        yield layers.take(places), np.where((steps.searchsorted(order) < count).take(objects), reach, under)


def _elements(view: ViewResources, items: Items) -> Array:
    return np.where(view.table.drawable_metadata(items.row, "has_elements"), items.element, NO_ELEMENT)
