"""Which view each texel of pygfx's pick texture belongs to, where one `render` of a frame draws over another.

The id in a texel tells its scene, but not which of that scene's cameras drew it. So a scene that is drawn over itself,
as by a minimap, gets a fresh target of depths, and a texel belongs to the last target that has a depth there.
"""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import pygfx as gfx
import wgpu

from pickframe.scene.viewports import Viewport
from pickframe_common.types import Array
from pickframe_renderer.spatial.viewpoint import Box

from .pygfx_adapter import Targets
from .readback import Grid

_CORNER_COLORS = "color_top_left", "color_top_right", "color_bottom_left", "color_bottom_right"


class _Drawing(NamedTuple):
    """One view's share of a frame."""

    box: Box
    layer: int
    covers: list[Box]
    """Where the backgrounds of later renders hide it. They do not write to the pick texture."""


class Overdraw:
    """Follows the renders of one frame. Its boxes are in texels."""

    def __init__(self, targets: Targets) -> None:
        self._targets = targets
        self._drawings: dict[Viewport, _Drawing] = {}
        self._lower_depths: list[wgpu.GPUTexture] = []

    @property
    def has_layers(self) -> bool:
        """Whether a scene has been drawn over itself."""
        return bool(self._lower_depths)

    def prepare(self, scene: gfx.WorldObject, rect: tuple[float, ...] | None, views: Collection[Viewport]) -> None:
        """Call this before each render, with the views that it draws."""
        box = self._targets.box_of(rect)
        beneath = {view: drawing for view, drawing in self._drawings.items() if _overlap(box, drawing.box)}
        if any(lower.scene is view.scene for lower in beneath for view in views):
            self._lower_depths.append(self._targets.take_pick_depth())
        fills = bool(beneath) and _fills(scene, self._targets.will_clear("depth"))
        for drawing in beneath.values() if fills else ():
            drawing.covers.append(box)
        for view in views:
            self._drawings[view], view.shows_beneath = _Drawing(box, len(self._lower_depths), []), not fills

    def depths_of(self, view: Viewport) -> list[wgpu.GPUTexture]:
        """The target of depths that a view has drawn to, and then those of the views over it."""
        depths = [*self._lower_depths, self._targets.pick_depth]
        return depths[self._drawings[view].layer :]

    def erase_covered(self, view: Viewport, grid: Grid, ids: Array) -> None:
        """Clear those of a grid's ids that lie under the background of a later render."""
        columns, lines = grid
        for left, top, right, bottom in self._drawings[view].covers:
            ids[np.ix_((lines >= top) & (lines < bottom), (columns >= left) & (columns < right))] = 0


def _overlap(a: Box, b: Box) -> bool:
    return max(a[0], b[0]) < min(a[2], b[2]) and max(a[1], b[1]) < min(a[3], b[3])


def _fills(scene: gfx.WorldObject, clears_depth: bool) -> bool:
    """Whether it has an opaque background that is drawn over all that is there already."""
    materials = (each.material for each in scene.iter(skip_invisible=True))
    backgrounds = (each for each in materials if isinstance(each, gfx.BackgroundMaterial))
    on_top = (each for each in backgrounds if clears_depth or not each.depth_test)
    return any(each.opacity == 1 and all(getattr(each, name).a == 1 for name in _CORNER_COLORS) for each in on_top)
