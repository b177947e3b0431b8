"""From one pixel of a tile to a Hit."""

from collections.abc import Sequence

import numpy as np

from pickframe.scene import Hit, Node
from pickframe.scene.hit import hit_on
from pickframe.scene.mesh import drawable_of
from pickframe.scene.views import Viewport
from pickframe_common.types import Vec2
from pickframe_renderer.drawables.drawable import Surface

from .backend import NO_ELEMENT


def hit_at(view: Viewport, node: Node, pixel: Sequence[int], position: Vec2, column: int, line: int) -> Hit:
    """The hit of a pointer at `position`, given the four channels of the pixel that it found. The view is prepared."""
    _, element, depth, triangle = pixel
    instance, centre = None if element == NO_ELEMENT else element, (column + 0.5, line + 0.5)
    viewpoint, world = view.viewpoint, view.tree.table.world[view.tree.row_of(node)]
    ray, pixel_ray = viewpoint.ray(*position), viewpoint.ray(*centre)
    if triangle and (drawable := drawable_of(node)):
        same_pixel = (int(position[0]), int(position[1])) == (column, line)
        if surface := drawable.surface(world.tolist(), instance or 0, triangle - 1, ray, pixel_ray, same_pixel):
            return hit_on(node, surface)
    point = viewpoint.unproject(*centre, float(np.uint32(depth).view(np.float32)))
    return Hit(node, *Surface.facing(pixel_ray, world, point, max(triangle - 1, 0), instance))
