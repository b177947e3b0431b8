"""Everything inside a lasso."""

from dataclasses import replace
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

from .backend import ELEMENT, NO_ELEMENT, OBJECT, Query, Tile
from .picker import Picker

Selection: TypeAlias = dict[Node, Array | None]
_CORNERS = 100_000
_CROSSINGS = 2**22  # of edges with pixel rows, worked on at once


def select(picker: Picker, polygon: Any, through: bool, only: View | None = None) -> Selection:
    """Select within a polygon. With `only`, just that view's nodes count, though higher views still cover them."""
    mask = _lasso_mask(polygon, picker.views.window)
    chosen: Selection = {}
    for view in reversed(picker.views):
        left, top, right, bottom = view.visible_box()
        x, y = view.box[:2]
        own = mask[y + top : max(y + bottom, 0), x + left : max(x + right, 0)]
        lines, columns = np.flatnonzero(own.any(axis=1)).tolist(), np.flatnonzero(own.any(axis=0)).tolist()
        is_wanted = only in (None, view)
        if lines and (is_wanted or (not through and picker.views.is_overlay(view))):
            inside = own[lines[0] : lines[-1] + 1, columns[0] : columns[-1] + 1]
            box = left + columns[0], top + lines[0], left + columns[-1] + 1, top + lines[-1] + 1
            query = Query(view, [box], is_selection=True)
            for tile in (
                [x.all_inside(query, inside) for x in picker.backends(view)]
                if through
                else _seen(picker, query, inside)
            ):
                if is_wanted:
                    _gather(tile, chosen)
        if view is only:
            break
        if not picker.views.is_overlay(view):
            own[:] = False
    return chosen


def _seen(picker: Picker, query: Query, inside: Array) -> list[Tile]:
    """What is on top at the pixels inside, and the points and lines there that no surface hides.

    The pixels at which something is hit hide the views beneath, so they are taken out of `inside`.
    """
    tile = picker.tiles([replace(query, surfaces_only=True)])[0][0]
    strokes = [backend.strokes_inside(query, inside, tile) for backend in picker.backends(query.view)]
    hit = inside & (tile.pixels[..., OBJECT] > 0)
    # Drawing the points and lines is the slow part. It is needed only if there is something for them to hide.
    if any(len(each.pixels) for each in strokes) and (hit.any() or picker.views.is_overlay(query.view)):
        tile = picker.tiles([query])[0][0]
        hit = inside & (tile.pixels[..., OBJECT] > 0)
    inside &= ~hit
    return [Tile(tile.pixels[hit], tile.nodes), *strokes]


def _gather(tile: Tile, chosen: Selection) -> None:
    for number, places in groups(tile.pixels[:, OBJECT]):
        node, elements = tile.node(number), tile.pixels[places, ELEMENT].astype(np.int64)
        if not len(elements := elements[elements != NO_ELEMENT]):  # a host's node may have parts of both kinds
            chosen.setdefault(node, None)
        else:
            earlier = chosen.get(node)  # from another view of the same scene
            chosen[node] = read_only(distinct(elements if earlier is None else np.append(earlier, elements)))


def _lasso_mask(polygon: Any, window: Window) -> Array:
    """Which of the window's pixel centres the polygon winds round. Two points are a box's opposite corners."""
    corners = checks.table("polygon", polygon, 2) * window.pixel_ratio
    limits.refuse_past(_CORNERS, len(corners), "corners of a polygon")
    if len(corners) == 2:
        (x0, y0), (x1, y1) = corners
        corners = np.array(((x0, y0), (x1, y0), (x1, y1), (x0, y1)))
    width, height = window.pixels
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
    return mask
