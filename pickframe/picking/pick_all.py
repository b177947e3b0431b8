"""Everything under one position, front to back."""

from bisect import bisect_left
from dataclasses import replace
from typing import NamedTuple

from pickframe.scene import Hit
from pickframe.scene.core.ancestry import descent_test
from pickframe.scene.systems.upright import shown_drawable
from pickframe.scene.viewports import Viewport

from .backend import DEPTH, OBJECT, Query
from .hits import hit_at, is_hit_area
from .picker import Picker


class _Found(NamedTuple):
    """A hit, with what it is ranked by."""

    depth: int  # the bits of a positive float, which sort as it does; larger is nearer
    order: int  # of drawing
    hit: Hit


def pick_all(picker: Picker, x: float, y: float) -> list[Hit]:
    return [hit for view in picker.views.at(x, y) for hit in _in_view(picker, view, *view.to_pixels(x, y))]


def _in_view(picker: Picker, view: Viewport, x: float, y: float) -> list[Hit]:
    column, line = int(x), int(y)
    box = column, line, column + 1, line + 1
    view.prepare()
    others: list[_Found] = []
    layers: list[_Found] = []
    on_top: list[Hit] = []
    hidden_below = 0  # the depth of the nearest thing that hides and is not hit
    for backend in picker.backends(view):
        tile = backend.all_at(Query(view, [box]))
        hidden_below = tile.pixels[tile.pixels[:, OBJECT] == 0, DEPTH].max(initial=hidden_below)
        for pixel in tile.pixels[tile.pixels[:, OBJECT] > 0].tolist():
            node = tile.node(pixel[OBJECT])
            found = _Found(pixel[DEPTH], len(others) + len(layers), hit_at(view, node, pixel, (x, y), column, line))
            if (row := view.tree.row_of(node)) in view.tree.table.on_top:
                on_top.insert(0, found.hit)
            else:
                (layers if row in view.tree.table.layered else others).append(found)

    others, layers = ([found for found in each if found.depth >= hidden_below] for each in (others, layers))
    # The order is that in which `pick` would give them if each were taken away in turn. So the layers in front of
    # any other thing come before it, the last drawn first.
    others.sort(key=lambda found: found[:2], reverse=True)
    farther = [-found.depth for found in others]
    ranked = [((place, 1, 0), found.hit) for place, found in enumerate(others)]
    ranked += [((bisect_left(farther, -found.depth), 0, -found.order), found.hit) for found in layers]
    hits = [hit for _, hit in sorted(ranked, key=lambda pair: pair[0])]
    for place in range(len(hits) - 1) if len(layers) > 1 else ():
        drawable = shown_drawable(hits[place].node)
        if drawable and drawable.is_hit_where_clear:  # a nearer layer may show through its clear part
            hits[place:] = _top_first(picker, Query(view, [box]), hits[place:])
    for area in [hit for hit in hits if is_hit_area(hit.node)]:
        is_within = descent_test([area.node])
        first = next(place for place, hit in enumerate(hits) if hit is area)
        inside = [hit for hit in hits[first + 1 :] if is_within(hit.node)]  # these come before it at any depth
        hits[first:] = [*inside, area, *(hit for hit in hits[first:] if not is_within(hit.node))]
    return on_top + hits


def _top_first(picker: Picker, query: Query, hits: list[Hit]) -> list[Hit]:
    nodes = {hit.node for hit in hits}
    tile = picker.tiles([replace(query, accept=lambda node, _: node in nodes)])[0][0]
    return sorted(hits, key=lambda hit: hit.node is not tile.nodes[tile.pixels.item(0, 0, OBJECT)])
