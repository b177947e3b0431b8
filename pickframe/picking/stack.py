"""Everything under one position. Each candidate gets a tile to itself, so that none hides another."""

from bisect import bisect_left
from typing import NamedTuple

import numpy as np

from pickframe.scene import Hit
from pickframe.scene.view import View, views_at
from pickframe_renderer.passes.id_pass import Request
from pickframe_renderer.passes.sorting import in_draw_order

from .picker import Picker, candidates
from .probe import hit_of

_TILES = 2048  # in one pass


class _Found(NamedTuple):
    depth: int  # larger is nearer
    order: int  # of drawing
    hit: Hit


def pick_all(picker: Picker, x: float, y: float) -> list[Hit]:
    return [hit for view in views_at(picker.views, x, y) for hit in _stack(picker, view, *view._to_pixels(x, y))]


def _stack(picker: Picker, view: View, x: float, y: float) -> list[Hit]:
    stage, box = view._prepare(), (int(x), int(y), int(x) + 1, int(y) + 1)
    items = in_draw_order(stage.rows, stage.viewpoint, candidates(view, [box]))
    owner = np.cumsum((np.diff(items.columns[1:3], prepend=-1) != 0).any(axis=0)) - 1
    solid: list[_Found] = []
    layers: list[_Found] = []
    for start in range(0, int(owner.max(initial=-1)) + 1, _TILES):
        chosen = (owner >= start) & (owner < start + _TILES)
        some = items.where(chosen)
        some.columns[0] = owner[chosen] - start
        request = Request.of(stage, [box] * (some.tile.item(-1) + 1), some)
        for order, (pixels, base) in enumerate(picker.run([request])[0], start):
            number, triangle, depth, _ = pixels[0, 0].tolist()  # a positive float's bits sort as it does
            if number:
                hit = hit_of(view, request, number - base, triangle, (x, y), (box[0] + 0.5, box[1] + 0.5))
                (layers if hit.node._row in stage.rows.layered else solid).append(_Found(depth, order, hit))

    # As the ID pass would give them if each were taken away in turn: the layers in front of a solid thing
    # come before it, the last drawn first.
    solid.sort(key=lambda found: found[:2], reverse=True)
    farther = [-found.depth for found in solid]
    ranked = [((place, 1, 0), found.hit) for place, found in enumerate(solid)]
    ranked += [((bisect_left(farther, -found.depth), 0, -found.order), found.hit) for found in layers]
    return [hit for _, hit in sorted(ranked, key=lambda pair: pair[0])]
