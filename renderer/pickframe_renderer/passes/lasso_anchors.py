"""Decides on the CPU which items lie in a lasso's mask, from one anchor point of each, whatever covers them."""

import numpy as np

from pickframe_common.types import Array
from pickframe_renderer.drawables.items import Items, groups
from pickframe_renderer.drawables.metadata import hit_thresholds
from pickframe_renderer.matrices import apply
from pickframe_renderer.spatial.viewpoint import Box

from .view_resources import ViewResources


def classify_by_anchors(view: ViewResources, items: Items, box: Box, inside: Array) -> tuple[Items, Items]:
    """The items that are surely inside, by where their anchors fall, and those that the GPU must draw to tell.

    `inside` is a mask over the pixels of `box`. As in `IdPass.mark`, it may also say how far each pixel reaches.
    """
    sure, doubtful = np.zeros(len(items), bool), np.ones(len(items), bool)
    for slot, places in groups(view.table.drawable.take(items.row)):
        sure[places], doubtful[places] = _by_anchors(view, slot, items.take(places), box, inside)
    return items.where(sure), items.where(doubtful)


def _by_anchors(view: ViewResources, slot: int, items: Items, box: Box, inside: Array) -> tuple[Array, Array]:
    table, viewpoint, drawable = view.table, view.viewpoint, view.table.drawables[slot]
    anchors, row = drawable.anchors(items), items.row
    if anchors is None or (table.has_shaders and table.shader_metadata(row, "shader").any()):
        return np.zeros(len(items), bool), np.ones(len(items), bool)
    is_cut = np.zeros(len(items), bool)
    if table.clip_planes:
        world = table.world.take(row, 0)
        is_cut = table.are_clipped(row, apply(world[:, :, :3], anchors) + world[:, :, 3])
    if (row == row[0]).all():
        row = row[:1]
        x, y, depth = viewpoint.project(anchors, table.world[row[0]])
    else:
        world = table.world.take(row, 0)
        x, y, depth = viewpoint.project(apply(world[:, :, :3], anchors) + world[:, :, 3])
    material = table.materials.metadata.take(table.material.take(row))
    alpha = material["color"][:, 3] * (drawable.element_alphas(items.element) if drawable.has_element_alpha else 1)
    alpha_is_known = ~material["texture_masks_hits"] & (not drawable.has_vertex_alpha)

    height, width = inside.shape
    in_depth = (depth >= viewpoint.near) & (depth <= viewpoint.far)
    x, y = np.where(in_depth, x - box[0], -1), np.where(in_depth, y - box[1], -1)
    column, line = np.clip(x, 0, width - 1).astype(np.intp), np.clip(y, 0, height - 1).astype(np.intp)
    within = (x >= 0) & (x < width) & (y >= 0) & (y < height)
    reach = inside[line, column]
    within &= reach > 0
    if inside.dtype != bool:
        within &= viewpoint.depth_bits(depth) >= reach
    sure = within & ~is_cut & alpha_is_known & (alpha >= hit_thresholds(material, table.alpha[row]))
    if drawable.anchor_radius is None:
        return sure, ~sure
    near_edge = _dilated(inside > 0, int(drawable.anchor_radius * viewpoint.pixel_ratio) + 2)
    return sure, ~sure & ~is_cut & in_depth & near_edge[line, column]


def _dilated(mask: Array, radius: int) -> Array:
    for _ in range(2):  # down the columns, and then, transposed, along the rows
        sums = np.pad(mask, ((radius + 1, radius), (0, 0))).cumsum(axis=0, dtype=np.int32)
        mask = (sums[2 * radius + 1 :] > sums[: len(mask)]).T
    return mask
