"""Decides on the CPU which items lie in a lasso's mask, from one anchor point of each, and which points hide which."""

import numpy as np

from pickframe_common.types import Array
from pickframe_renderer.drawables.items import Items, groups
from pickframe_renderer.drawables.metadata import hit_thresholds
from pickframe_renderer.drawables.table import PHASE_SHIFT, RenderPhase
from pickframe_renderer.matrices import apply
from pickframe_renderer.spatial.discs import Discs, are_buried, is_flat
from pickframe_renderer.spatial.viewpoint import Box

from .view_resources import ViewResources

_SAMPLE = 128  # points, spread through a node's array, that help to tell whether it is flat


def classify_by_anchors(view: ViewResources, items: Items, box: Box, inside: Array) -> tuple[Items, Items]:
    """The items that are surely inside, by where their anchors fall, and those that the GPU must draw to tell.

    `inside` is a mask over the pixels of `box`. As in `IdPass.mark`, it may also say how far each pixel reaches.
    """
    sure, doubtful = np.zeros(len(items), bool), np.ones(len(items), bool)
    room = -inside.astype(np.uint32)  # negated, a limit that lets more through is larger, and 0 is still outside
    for slot, places in groups(view.table.drawable.take(items.row)):
        sure[places], doubtful[places] = _by_anchors(view, slot, items.take(places), box, room)
    return items.where(sure), items.where(doubtful)


def _by_anchors(view: ViewResources, slot: int, items: Items, box: Box, room: Array) -> tuple[Array, Array]:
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

    height, width = room.shape
    in_depth = (depth >= viewpoint.near) & (depth <= viewpoint.far)
    can_be_hit = in_depth & ~is_cut & alpha_is_known & (alpha >= hit_thresholds(material, table.alpha[row]))
    x, y = np.where(in_depth, x, -1), np.where(in_depth, y, -1)
    column = np.clip(x - box[0], 0, width - 1).astype(np.intp)
    line = np.clip(y - box[1], 0, height - 1).astype(np.intp)
    needed = -np.maximum(viewpoint.depth_bits(depth), 1)
    sure = (x >= box[0]) & (x < box[2]) & (y >= box[1]) & (y < box[3]) & (room[line, column] >= needed) & can_be_hit
    rest = (~sure & in_depth & ~is_cut).nonzero()[0]
    if (sizes := drawable.disc_sizes(items.element.take(rest))) is None:
        return sure, ~sure
    most = np.zeros(len(x), np.uint32)
    most[rest] = Discs.drawn(viewpoint, box, x.take(rest), y.take(rest), sizes).largest_under(room)
    sure |= (most >= needed) & can_be_hit
    return sure, ~sure & (most > 0)


def without_buried(view: ViewResources, items: Items, box: Box, inside: Array) -> Items:
    """Leave out the points that opaque points of their own row cover from well in front, unless that row is flat."""
    table, viewpoint, is_buried = view.table, view.viewpoint, np.zeros(len(items), bool)
    for row, places in groups(items.row):
        drawable, elements, world = table.drawables[table.drawable[row]], items.element.take(places), table.world[row]
        is_opaque = table.sort_key[row] >> PHASE_SHIFT < RenderPhase.TRANSPARENT
        if len(places) < 2 or not is_opaque or (sizes := drawable.disc_sizes(elements)) is None:
            continue
        sample = np.arange(0, drawable.count, drawable.count // _SAMPLE + 1)
        centres = drawable.disc_centres(np.append(elements, sample))
        x, y, depths = viewpoint.project(centres[: len(places)], world)
        discs = Discs.drawn(viewpoint, box, x, y, sizes)
        if not is_flat(viewpoint, discs, depths, centres @ world[:, :3].T):
            is_buried[places] = are_buried(viewpoint, discs, depths, drawable.element_alphas(elements) >= 1, inside)
    return items.where(~is_buried)
