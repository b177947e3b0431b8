"""Everything inside a lasso."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from pickframe.scene import Node
from pickframe.scene.view import View, Window
from pickframe_common import checks
from pickframe_common.checks import read_only
from pickframe_common.types import Array
from pickframe_renderer import limits
from pickframe_renderer.columns import distinct
from pickframe_renderer.drawables.items import groups

from .backend import ELEMENT, NO_ELEMENT, OBJECT, TRIANGLE, PickBackend, Query, Tile
from .picker import Picker

Selection: TypeAlias = dict[Node, Array | None]
_CORNERS = 100_000
_CROSSINGS = 2**22  # of edges with pixel rows, worked on at once
_NEIGHBOURS = 6  # steps along lines and columns from a pixel to the farthest that `visible_depths` reads for it


def select(picker: Picker, polygon: Any, through: bool, only: View | None = None, faces: bool = False) -> Selection:
    """Select within a polygon. With `only`, just that view's nodes count, though higher views still cover them."""
    mask, (mask_x, mask_y) = _lasso_mask(polygon, picker.views.window)
    chosen: Selection = {}
    picker.selections += 1
    for view in reversed(picker.views):
        x, y = view.box[0] - mask_x, view.box[1] - mask_y
        left, top, right, bottom = np.maximum(np.add(view.visible_box(), (x, y, x, y)), 0).tolist()
        own, is_wanted = mask[top:bottom, left:right], only in (None, view)
        if view.scene.pickable and own.any() and (is_wanted or (not through and picker.views.is_overlay(view))):
            lines, columns = _extent(own.any(axis=1)), _extent(own.any(axis=0))
            x, y = left - x, top - y
            box = x + columns.start, y + lines.start, x + columns.stop, y + lines.stop
            inside = own[lines, columns]
            query = Query(view, [box], is_selection=True, faces=faces and is_wanted, bevels=_bevels(inside))
            backends = picker.backends(view)
            for tile in [x.all_inside(query, inside) for x in backends] if through else _seen(picker, query, inside):
                if is_wanted:
                    _gather(tile, chosen, query, backends)
        if view is only:
            break
        if not picker.views.is_overlay(view):
            own[:] = False
    return chosen


def _extent(is_inside: Any) -> slice:
    """From the first True to the last, and one more each way: what lies between pixels is judged by those round it."""
    places = is_inside.nonzero()[0]
    return slice(max(places.item(0) - 1, 0), min(places.item(-1) + 2, len(is_inside)))


def _bevels(inside: Array) -> list[int]:
    """How much of each corner of a mask's box is far from all that is inside, as `Query.bevels`."""
    bevels = []
    for mask in inside, inside[:, ::-1], inside[::-1, ::-1], inside[::-1]:
        lines = np.flatnonzero(mask.any(axis=1))
        steps = lines + mask.argmax(axis=1).take(lines)
        bevels.append(max(steps.min().item() - _NEIGHBOURS, 0))
    return bevels


def _seen(picker: Picker, query: Query, inside: Array) -> list[Tile]:
    """What is on top at the pixels inside, and the points, lines and smaller things there that are not hidden.

    The pixels at which something is hit hide the views beneath, so they are taken out of `inside`.
    """
    surfaces, backends = replace(query, surfaces_only=True), picker.backends(query.view)

    def unhidden(find: Callable[[Tile], Tile], tile: Tile, backend: PickBackend) -> list[Tile]:
        """What a backend finds that a tile does not hide. An underlay hides only those of ours that are not drawn."""
        if tile.own is None or backend is not picker.built_in:
            return [find(tile)]
        found = find(tile.own)
        is_drawn = query.view.are_drawn(found.pixels[:, OBJECT])
        return [found] if is_drawn.all() else [Tile(found.pixels[is_drawn], found.nodes), find(tile)]

    def shown(tile: Tile) -> Iterator[Tile]:
        yield Tile(tile.pixels[inside & (tile.pixels[..., OBJECT] > 0)], tile.nodes)
        for each in backends:
            yield from unhidden(partial(each.subpixel_inside, surfaces, inside), tile, each)

    tile = picker.tiles([surfaces])[0][0]
    strokes = [x for each in backends for x in unhidden(partial(each.strokes_inside, query, inside), tile, each)]
    # Drawing the points and lines is the slow part. It is needed only if there is something for them to hide.
    if _holds_any(strokes) and (picker.views.is_overlay(query.view) or _holds_any(shown(tile))):
        tile = picker.tiles([query])[0][0]
    found = [*shown(tile), *strokes]
    inside &= tile.pixels[..., OBJECT] == 0
    return found


def _holds_any(tiles: Iterable[Tile]) -> bool:
    return any(len(tile.pixels) for tile in tiles)


def _gather(tile: Tile, chosen: Selection, query: Query, backends: list[PickBackend]) -> None:
    tree = query.view.tree
    for number, places in groups(tile.pixels[:, OBJECT]):
        node, elements = tile.node(number), tile.pixels[:, ELEMENT].take(places).astype(np.int64)
        elements = elements[elements != NO_ELEMENT]  # a host's node may have parts of both kinds
        if query.faces and not len(elements):
            triangles = tile.pixels[:, TRIANGLE].take(places).astype(np.int64) - 1
            if triangles.min() < 0:
                for backend in backends:
                    backend.refuse_faces(node)
            elif tree.table.drawables[tree.table.drawable[tree.row_of(node)]].has_faces:
                elements = triangles
        if not len(elements):
            chosen.setdefault(node, None)
        else:
            earlier = chosen.get(node)  # from another tile, or another view of the same scene
            chosen[node] = read_only(distinct(elements if earlier is None else np.append(earlier, elements)))


def _lasso_mask(polygon: Any, window: Window) -> tuple[Array, list[int]]:
    """Which pixel centres the polygon winds round, in a box just larger than it, and that box's place in the window.

    Two points are a box's opposite corners.
    """
    corners = checks.table("polygon", polygon, 2) * window.pixel_ratio
    limits.refuse_past(_CORNERS, len(corners), "corners of a polygon")
    if len(corners) == 2:
        (x0, y0), (x1, y1) = corners
        corners = np.array(((x0, y0), (x1, y0), (x1, y1), (x0, y1)))
    bounds = corners.min(axis=0, initial=np.inf) - 1, corners.max(axis=0, initial=-np.inf) + 2
    origin, far_corner = np.clip(bounds, 0, window.pixels).astype(np.intp)
    corners, (width, height) = corners - origin, np.maximum(far_corner - origin, 0).tolist()
    # Each edge adds its direction where it crosses a row, and a running sum along the row is the winding number.
    steps = np.zeros((height, width + 1), np.int32)
    edges = np.column_stack((corners, np.roll(corners, -1, axis=0)))
    at_once = _CROSSINGS // max(height, 1)
    for start in range(0, len(edges), at_once):
        x0, y0, x1, y1 = edges[start : start + at_once].T
        first, end = (np.ceil(np.clip(y - 0.5, 0, height)).astype(np.intp) for y in np.sort((y0, y1), axis=0))
        counts = end - first
        edge = np.arange(len(counts)).repeat(counts)
        row = np.arange(len(edge)) + (end - counts.cumsum())[edge]
        x = x0[edge] + (row + 0.5 - y0[edge]) / (y1 - y0)[edge] * (x1 - x0)[edge]
        column = np.ceil(np.clip(x - 0.5, 0, width)).astype(np.intp)
        np.add.at(steps, (row, column), np.sign(y1 - y0).astype(np.int32)[edge])
    mask: Array = steps.cumsum(axis=1, dtype=np.int32)[:, :width] != 0
    return mask, origin.tolist()
