"""Everything inside a lasso."""

from typing import Any, TypeAlias

import numpy as np

from pickframe.scene import Node
from pickframe.scene.view import View, Window, is_overlay
from pickframe_common.checks import read_only
from pickframe_common.types import Array
from pickframe_renderer.columns import distinct
from pickframe_renderer.drawables.elements import Elements, InstanceSet, PointSet
from pickframe_renderer.drawables.geometry import Geometry
from pickframe_renderer.drawables.items import Items, groups
from pickframe_renderer.matrices import apply
from pickframe_renderer.passes.id_pass import Request
from pickframe_renderer.passes.view_resources import Stage
from pickframe_renderer.spatial.viewpoint import Box

from .lasso import lasso_mask
from .picker import Picker, candidates

Selection: TypeAlias = dict[Node, Array | None]


def select(picker: Picker, window: Window, polygon: Any, through: bool) -> Selection:
    mask = lasso_mask(polygon, window)
    chosen: Selection = {}
    for number in reversed(range(len(picker.views))):
        view = picker.views[number]
        left, top, right, bottom = view._visible_box()
        x, y = view._box[:2]
        own = mask[y + top : max(y + bottom, 0), x + left : max(x + right, 0)]
        lines, columns = np.flatnonzero(own.any(axis=1)).tolist(), np.flatnonzero(own.any(axis=0)).tolist()
        if lines:
            inside = own[lines[0] : lines[-1] + 1, columns[0] : columns[-1] + 1]
            box = left + columns[0], top + lines[0], left + columns[-1] + 1, top + lines[-1] + 1
            stage, items = view._prepare(), candidates(view, [box])
            _gather(view, (_all_inside if through else _seen_inside)(picker, stage, box, inside, items), chosen)
        if not is_overlay(picker.views, number):
            own[:] = False
    return chosen


def _seen_inside(picker: Picker, stage: Stage, box: Box, inside: Array, items: Items) -> Items:
    """The items that a pick somewhere inside would hit. Their pixels are taken out of `inside`."""
    request = Request.of(stage, [box], items)
    ids = picker.run([request])[0][0].pixels[:, :, 0]
    seen = np.zeros(len(items) + 1, bool)
    seen[ids[inside]] = True
    inside &= ids == 0
    return request.items.where(seen[1:])


def _all_inside(picker: Picker, stage: Stage, box: Box, inside: Array, items: Items) -> Items:
    """Most items are settled by where one of their points falls. The GPU draws the rest, to see what they cover."""
    sure, doubtful = np.zeros(len(items), bool), np.ones(len(items), bool)
    for slot, places in groups(stage.rows.shape.take(items.row)):
        sure[places], doubtful[places] = _sift(stage, slot, items.take(places), box, inside)
    found = [items.where(sure)]
    if doubtful.any():
        request = Request.of(stage, [box], items.where(doubtful))
        found.append(request.items.where(picker.mark(request, inside)))
    return Items.joined(found)


def _sift(stage: Stage, slot: int, items: Items, box: Box, inside: Array) -> tuple[Array, Array]:
    """For items of one shape: which are surely inside, and which may be."""
    rows, viewpoint, shape = stage.rows, stage.viewpoint, stage.rows.shapes[slot]
    geometry = shape.geometry if isinstance(shape, InstanceSet) else shape
    row = items.row[:1] if isinstance(shape, Elements) else items.row  # elements belong to one node
    material = rows.materials.facts.take(rows.material.take(row))
    alpha = material["color"][:, 3]
    if isinstance(shape, Elements):
        points = shape.anchors(items.element)
        if shape._has_alpha:
            alpha = alpha * shape.arrays["colors"][items.element, 3]
        x, y, depth = viewpoint.project(points, rows.world[row[0]])
    else:
        assert isinstance(geometry, Geometry)
        world = rows.world.take(row, 0)
        points = geometry._positions[geometry._indices[geometry._in_cluster_order(items.first), 0]]
        x, y, depth = viewpoint.project(apply(world[:, :, :3], points) + world[:, :, 3])
    alpha = np.where(material["cutoff"] < 0, alpha, alpha >= material["cutoff"]) * rows.alpha.take(row)
    uniform = ~material["texture_cuts"] & (not (isinstance(geometry, Geometry) and geometry._has_alpha))

    height, width = inside.shape
    in_depth = (depth >= viewpoint.near) & (depth <= viewpoint.far)
    x, y = np.where(in_depth, x - box[0], -1), np.where(in_depth, y - box[1], -1)
    column, line = np.clip(x, 0, width - 1).astype(np.intp), np.clip(y, 0, height - 1).astype(np.intp)
    within = (x >= 0) & (x < width) & (y >= 0) & (y < height) & inside[line, column]
    sure = within & uniform & (alpha + 1e-5 >= material["pick_alpha"])
    if not isinstance(shape, PointSet):
        return sure, ~sure
    reach = int(shape._size * viewpoint.pixel_ratio / 2) + 2
    return sure, ~sure & in_depth & _dilated(inside, reach)[line, column]


def _dilated(mask: Array, reach: int) -> Array:
    for _ in range(2):  # down the columns, and then, transposed, along the rows
        sums = np.pad(mask, ((reach + 1, reach), (0, 0))).cumsum(axis=0, dtype=np.int32)
        mask = (sums[2 * reach + 1 :] > sums[: len(mask)]).T
    return mask


def _gather(view: View, items: Items, chosen: Selection) -> None:
    for row, places in groups(items.row):
        node = view._tree.node(row)
        if isinstance(node._shape, Elements):
            earlier = chosen.get(node)  # from another view of the same scene
            elements = items.element.take(places)
            chosen[node] = read_only(distinct(elements if earlier is None else np.append(earlier, elements)))
        else:
            chosen[node] = None
