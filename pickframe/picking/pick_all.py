"""Everything under one position, front to back."""

import heapq
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from pickframe.scene import Hit
from pickframe.scene.core.ancestry import descent_test
from pickframe.scene.viewports import Viewport
from pickframe_renderer.spatial.viewpoint import Viewpoint

from .backend import DEPTH, OBJECT, Query
from .hits import hit_at, is_hit_area
from .picker import Picker

_OVER = 2**32  # nearer than any depth


class _Found(NamedTuple):
    """A hit, with what it is ranked by."""

    depth: int  # the bits of a positive float, which sort as it does; larger is nearer
    order: int  # of drawing
    hit: Hit | None  # None for what hides and is not hit
    row: int  # or, in another backend than the ID pass, its own number


def pick_all(picker: Picker, x: float, y: float) -> list[Hit]:
    return [hit for view in picker.views.at(x, y) for hit in _in_view(picker, view, *view.to_pixels(x, y))]


def _in_view(picker: Picker, view: Viewport, x: float, y: float) -> list[Hit]:
    column, line = int(x), int(y)
    box = column, line, column + 1, line + 1
    view.prepare()
    tiles = {backend: backend.all_at(Query(view, [box])) for backend in picker.backends(view)}
    stacks, is_over = [], picker.draws_over(tiles.values())
    for backend, tile in tiles.items():
        stack = []
        for order, pixel in enumerate(tile.pixels.tolist()):
            hit = hit_at(view, tile.node(pixel[OBJECT]), pixel, (x, y), column, line) if pixel[OBJECT] else None
            stack.append(_Found(pixel[DEPTH], order, hit, pixel[OBJECT]))
        stacks.append(_own_stack(view, stack, is_over) if backend is picker.built_in else stack)

    # Each time, the nearest of the backends' top ones is next, as `nearest` would choose it.
    merged = heapq.merge(*reversed(stacks), key=lambda found: (found.depth, bool(found.hit)), reverse=True)
    hits = [found.hit for found in takewhile(lambda found: found.hit, merged) if found.hit]
    for area in [hit for hit in hits if is_hit_area(hit.node)]:
        is_within = descent_test([area.node])
        first = next(place for place, hit in enumerate(hits) if hit is area)
        inside = [hit for hit in hits[first + 1 :] if is_within(hit.node)]  # these come before it at any depth
        hits[first:] = [*inside, area, *(hit for hit in hits[first:] if not is_within(hit.node))]
    return hits


def _own_stack(view: Viewport, drawn: list[_Found], is_over: bool) -> list[_Found]:
    """The ID pass's hits, top first. Those that beat other backends' at any depth are given the depth `_OVER`."""
    table = view.tree.table
    on_top = [found for found in reversed(drawn) if found.row in table.on_top]
    layers = [found for found in drawn if found.row in table.layered and found.row not in table.on_top]
    stack = [*on_top, *_peeled(view.viewpoint, [found for found in drawn if found.row not in table.layered], layers)]
    covering = np.flatnonzero(view.are_drawn(np.array([found.row for found in stack], np.intp)) & is_over)
    count = max(len(on_top), covering.max(initial=-1) + 1)
    return [found._replace(depth=_OVER) for found in stack[:count]] + stack[count:]


def _peeled(viewpoint: Viewpoint, others: list[_Found], layers: list[_Found]) -> Iterator[_Found]:
    """The hits in the order in which `pick` would give them if each were taken away in turn."""
    depths = viewpoint.depth_of(np.array([found.depth for found in layers], np.uint32).view(np.float32).astype(float))
    backs = viewpoint.depth_bits(viewpoint.behind_stack(depths)).tolist()
    hiding = others + [found._replace(depth=back) for found, back in zip(layers, backs, strict=True)]
    waiting, stack, taken = sorted(layers), list[int](), set[int]()
    by_order = {found.order: found for found in others + layers}
    for nearest in sorted(hiding, reverse=True):
        # The layers that the nearest thing does not hide come first, the last drawn first.
        while waiting and waiting[-1].depth >= nearest.depth:
            heapq.heappush(stack, -waiting.pop().order)
        while nearest.order not in taken:
            taken.add(order := -heapq.heappop(stack) if stack else nearest.order)
            yield by_order[order]
