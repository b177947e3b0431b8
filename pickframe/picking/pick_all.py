"""Everything under one position, front to back."""

import heapq
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from pickframe.scene import Hit
from pickframe.scene.core.ancestry import descent_test
from pickframe.scene.viewports import Viewport
from pickframe_renderer.spatial.viewpoint import Viewpoint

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
    hits = list(_peeled(view.viewpoint, others, layers))
    for area in [hit for hit in hits if is_hit_area(hit.node)]:
        is_within = descent_test([area.node])
        first = next(place for place, hit in enumerate(hits) if hit is area)
        inside = [hit for hit in hits[first + 1 :] if is_within(hit.node)]  # these come before it at any depth
        hits[first:] = [*inside, area, *(hit for hit in hits[first:] if not is_within(hit.node))]
    return on_top + hits


def _peeled(viewpoint: Viewpoint, others: list[_Found], layers: list[_Found]) -> Iterator[Hit]:
    """The hits in the order in which `pick` would give them if each were taken away in turn."""
    depths = viewpoint.depth_of(np.array([found.depth for found in layers], np.uint32).view(np.float32).astype(float))
    backs = viewpoint.depth_bits(viewpoint.behind_stack(depths)).tolist()
    hiding = others + [found._replace(depth=back) for found, back in zip(layers, backs, strict=True)]
    waiting, stack, taken = sorted(layers), list[tuple[int, Hit]](), set[int]()
    for nearest in sorted(hiding, reverse=True):
        # The layers that the nearest thing does not hide come first, the last drawn first.
        while waiting and waiting[-1].depth >= nearest.depth:
            layer = waiting.pop()
            heapq.heappush(stack, (-layer.order, layer.hit))
        while nearest.order not in taken:
            order, hit = heapq.heappop(stack) if stack else (-nearest.order, nearest.hit)
            taken.add(-order)
            yield hit
