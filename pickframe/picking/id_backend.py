"""The built-in pick backend: cull the scene's drawables, and draw what is left in the ID pass."""

from collections.abc import Iterator, Sequence
from weakref import WeakKeyDictionary

import numpy as np

from pickframe.scene import Node
from pickframe.scene.systems.markers import hit_area_rows
from pickframe.scene.systems.placement import pinned_rows
from pickframe.scene.viewports import Viewport
from pickframe_common.types import Array
from pickframe_renderer.columns import distinct
from pickframe_renderer.drawables.items import CLUSTER, Items, groups
from pickframe_renderer.drawables.table import RowTable
from pickframe_renderer.passes.culling import cull
from pickframe_renderer.passes.id_pass import IdPass, TileDraws, tile_draws
from pickframe_renderer.passes.lasso_anchors import classify_by_anchors, without_buried
from pickframe_renderer.passes.sorting import in_draw_order
from pickframe_renderer.passes.subpixel import visible_depths
from pickframe_renderer.passes.view_resources import ViewResources
from pickframe_renderer.resources.compute import count_readbacks_in

from .backend import DEPTH, ELEMENT, LOWEST_PRIORITY, NO_ELEMENT, OBJECT, TRIANGLE, Estimate, PickBackend, Query, Tile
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
                view = self._sync(query)
                requests.append(tile_draws(view, query.boxes, self._candidates(view, query)))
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
            items = _culled(view, query)
            by_face = _by_face(view, query, items)
            whole = self._touching(view, query, items.where(~by_face), inside)
            return _listed(view, query, Items.joined([whole, self._marked(view, query, items.where(by_face), inside)]))

    def strokes_inside(self, query: Query, inside: Array, surfaces: Tile) -> Tile:
        with self._gpu.working():
            view = self._sync(query)
            if not view.table.drawables.metadata["lasso_sees_through"].any():
                return super().strokes_inside(query, inside, surfaces)
            items = _culled(view, query, strokes=True)
            unhidden = _unhidden(query, items, inside, surfaces, surfaces.pixels[..., DEPTH])
            items = Items.joined([self._touching(view, query, *each) for each in unhidden] or [items])
            return _listed(view, query, without_buried(view, items, query.boxes[0], inside))

    def subpixel_inside(self, query: Query, inside: Array, seen: Tile) -> Tile:
        with self._gpu.working():
            view = self._sync(query)
            items = self._candidates(view, query)
            if not len(items):
                return super().subpixel_inside(query, inside, seen)
            is_shown = _are_shown(view, query, items, Tile(seen.pixels[inside], seen.nodes))
            found = [items.take(np.zeros(0, np.intp))]
            for chosen, doubts_edges in ((is_shown & _by_face(view, query, items), False), (~is_shown, True)):
                if chosen.any():
                    depths = visible_depths(view.viewpoint, seen.pixels, doubts_edges)
                    for some, reach in _unhidden(query, items.where(chosen), inside, seen, depths):
                        found.append(self._marked(view, query, some, reach, only_thin=True))
            return _listed(view, query, Items.joined(found))

    def bring_up_to_date(self, view: Viewport) -> None:
        """Prepare a view and its drawables, as a pass would, so that they can give hits."""
        with self._gpu.working():
            self._sync(Query(view, ()))

    def refuse_faces(self, node: Node) -> None:
        """Its own pixels all name a triangle."""

    def corners(self, view: Viewport, items: Items) -> Array:
        """The (n, 3, 3) world corners of the items' triangles, where a user's shader puts them."""
        self._stats.pick_passes += 1
        self._stats.readbacks += 1
        with self._gpu.working():
            return self._id_pass.corners(self._gpu_views.sync(view), items)

    def _candidates(self, view: ViewResources, query: Query) -> Items:
        """A query's culled items. Those of an estimate or a selection are kept for its next step."""
        items = self._estimated.get(query)
        if items is None:
            items = _culled(view, query)
            if query.is_selection:
                self._estimated[query] = items
        return items

    def _sync(self, query: Query) -> ViewResources:
        """Prepare a query's view. From here on, readbacks such as those of a GpuArray count in this app's stats."""
        count_readbacks_in(self._stats)
        return self._gpu_views.sync(query.view)

    def _touching(self, view: ViewResources, query: Query, items: Items, inside: Array) -> Items:
        """The items that touch a mask. One anchor point decides most of them, and the GPU draws the rest to tell."""
        items, doubtful = classify_by_anchors(view, items, query.boxes[0], inside)
        return Items.joined([items, self._marked(view, query, doubtful, inside)])

    def _marked(self, view: ViewResources, query: Query, items: Items, inside: Array, only_thin: bool = False) -> Items:
        """The items that `IdPass.mark` finds. Where the query wants faces, each triangle found is an item."""
        if not len(items):
            return items
        self._stats.pick_passes += 1  # its readback is counted as it is made
        request = tile_draws(view, query.boxes, items.in_clusters(_by_face(view, query, items)))
        marks = self._id_pass.mark(request, inside, only_thin)
        by_face = _by_face(view, query, request.items)
        bits = np.unpackbits(marks[by_face].view(np.uint8), bitorder="little").view(bool).nonzero()[0]
        faces = request.items.where(by_face).take(bits // CLUSTER)
        faces.first[:] += bits % CLUSTER
        return Items.joined([request.items.where((marks > 0) & ~by_face), faces])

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
    if any(query.bevels) and not strokes:  # which points hide which is judged from all those in the box
        frusta, padding = viewpoint.bevelled(query.boxes[0], query.bevels)
    else:
        frusta, padding = viewpoint.frusta(query.boxes), viewpoint.pixel_padding
    items = cull(table, frusta, viewpoint.scope, padding, keep)
    if query.is_selection and len(pinned := pinned_rows(query.view.tree)):
        items = items.where(~np.isin(items.row, pinned))
    if query.is_selection and (areas := hit_area_rows(query.view.tree)):
        items = items.where(~np.isin(items.row, areas))
    if query.drawn_only:
        items = items.where(query.view.are_drawn(items.row))
    if accept is None:
        return items
    pairs = zip(map(query.view.tree.node, items.row.tolist()), _elements(view, items).tolist(), strict=True)
    return items.where(np.array([accept(node, None if at == NO_ELEMENT else at) for node, at in pairs], bool))


def _by_face(view: ViewResources, query: Query, items: Items) -> Array:
    """Which items the query wants triangle by triangle."""
    return view.table.drawable_metadata(items.row, "has_faces") if query.faces else np.zeros(len(items), bool)


def _listed(view: ViewResources, query: Query, items: Items) -> Tile:
    """An (n, 4) pixel for each item, which names its first triangle if the query wants that."""
    pixels, table = np.ones((len(items), 4), np.uint32), view.table
    pixels[:, OBJECT], pixels[:, ELEMENT] = items.row, _elements(view, items)
    faces = _by_face(view, query, items).nonzero()[0]
    for slot, places in groups(table.drawable.take(items.row.take(faces))):
        these = faces.take(places)
        pixels[these, TRIANGLE] = table.drawables[slot].cluster_order().take(items.first.take(these)) + 1
    return Tile(pixels, query.view.tree.nodes)


def _are_shown(view: ViewResources, query: Query, items: Items, seen: Tile) -> Array:
    """Whether each item's node or element is in any of some (n, 4) pixels."""
    tree, rows = query.view.tree, seen.pixels[:, OBJECT].astype(np.int64)
    if seen.nodes is not tree.nodes:  # several backends' tiles were composited
        rows = np.array([0 if node is None else tree.row_of(node) for node in seen.nodes]).take(rows)
    shown, keys = distinct(rows << 32 | seen.pixels[:, ELEMENT]), items.row << 32 | _elements(view, items)
    is_shown: Array = shown.take(shown.searchsorted(keys), mode="clip") == keys
    return is_shown


def _unhidden(
    query: Query, items: Items, inside: Array, surfaces: Tile, depths: Array
) -> Iterator[tuple[Items, Array]]:
    """The items in groups, each with the mask for `IdPass.mark` of where no surface, at these `depths`, hides them."""
    tree, objects = query.view.tree, surfaces.pixels[..., OBJECT]
    reach = (depths + 1) * inside
    table = tree.table
    if not table.layered:
        yield items, reach
        return
    # A layer also hides the layers before it in the tree, unless they are in front of its stack.
    order = np.full(objects.max() + 1, -np.inf)
    for number in np.flatnonzero(np.bincount(objects.ravel())).tolist():
        if number and (row := tree.row_of(surfaces.node(number))) in table.layered:
            order[number] = table.sequence[row] + _ON_TOP * (row in table.on_top)
    if table.on_top:
        is_on_top = np.isin(items.row, list(table.on_top))
        yield from _not_under_later(table, items.where(is_on_top), order - _ON_TOP, objects, inside, 0)
        items, inside = items.where(~is_on_top), inside & (order < _ON_TOP).take(objects)
        reach *= inside
    is_layer = np.isin(items.row, list(table.layered))
    if not is_layer.all():  # layers are drawn after the rest, and so win a tie
        yield items.where(~is_layer), reach + (np.isfinite(order).take(objects) & inside)
    viewpoint = query.view.viewpoint
    distances = viewpoint.depth_of(depths.view(np.float32).astype(float))
    front, back = ((viewpoint.depth_bits(viewpoint.behind_stack(distances, way)) + 1) * inside for way in (-1, 1))
    reach = np.where(np.isfinite(order).take(objects), back, reach)
    yield from _not_under_later(table, items.where(is_layer), order, objects, reach, front)


def _not_under_later(
    table: RowTable, layers: Items, order: Array, objects: Array, reach: Array, under: Array | int
) -> Iterator[tuple[Items, Array]]:
    """The layers in groups, each with `reach`, or with `under` where an object comes later in `order`."""
    steps = np.unique(order)
    for count, places in groups(steps.searchsorted(table.sequence.take(layers.row), "right")):
        yield layers.take(places), np.where((steps.searchsorted(order) < count).take(objects), reach, under)


def _elements(view: ViewResources, items: Items) -> Array:
    return np.where(view.table.drawable_metadata(items.row, "has_elements"), items.element, NO_ELEMENT)
