"""Everything inside a lasso."""

from typing import Any, TypeAlias

import numpy as np

from pickframe.scene import Node
from pickframe_common.checks import read_only
from pickframe_common.types import Array
from pickframe_renderer.columns import distinct
from pickframe_renderer.drawables.items import groups

from .backend import ELEMENT, NO_ELEMENT, OBJECT, Query, Tile
from .lasso import lasso_mask
from .picker import Picker

Selection: TypeAlias = dict[Node, Array | None]


def select(picker: Picker, polygon: Any, through: bool) -> Selection:
    mask = lasso_mask(polygon, picker.views.window)
    chosen: Selection = {}
    for view in reversed(picker.views):
        left, top, right, bottom = view.visible_box()
        x, y = view.box[:2]
        own = mask[y + top : max(y + bottom, 0), x + left : max(x + right, 0)]
        lines, columns = np.flatnonzero(own.any(axis=1)).tolist(), np.flatnonzero(own.any(axis=0)).tolist()
        if lines:
            inside = own[lines[0] : lines[-1] + 1, columns[0] : columns[-1] + 1]
            query = Query(view, [(left + columns[0], top + lines[0], left + columns[-1] + 1, top + lines[-1] + 1)])
            for tile in (
                [x.all_inside(query, inside) for x in picker.backends(view)]
                if through
                else [_seen(picker, query, inside)]
            ):
                _gather(tile, chosen)
        if not picker.views.is_overlay(view):
            own[:] = False
    return chosen


def _seen(picker: Picker, query: Query, inside: Array) -> Tile:
    """The pixels inside at which something is hit. They hide the views beneath, so they are taken out of `inside`."""
    tile = picker.tiles([query])[0][0]
    hit = inside & (tile.pixels[..., OBJECT] > 0)
    inside &= ~hit
    return Tile(tile.pixels[hit], tile.nodes)


def _gather(tile: Tile, chosen: Selection) -> None:
    for number, places in groups(tile.pixels[:, OBJECT]):
        node, elements = tile.node(number), tile.pixels[places, ELEMENT].astype(np.int64)
        if elements[0] == NO_ELEMENT:
            chosen[node] = None
        else:
            earlier = chosen.get(node)  # from another view of the same scene
            chosen[node] = read_only(distinct(elements if earlier is None else np.append(earlier, elements)))
