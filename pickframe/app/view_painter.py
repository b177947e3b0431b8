"""What the painter keeps for one view."""

import numpy as np

from pickframe.scene.viewports import Viewport
from pickframe_common.types import Array
from pickframe_renderer.passes.damage import Damage
from pickframe_renderer.passes.draw_list import DrawList
from pickframe_renderer.passes.outline_pass import OutlinePass
from pickframe_renderer.passes.view_resources import ViewResources
from pickframe_renderer.resources.device import Gpu
from pickframe_renderer.spatial.rectangles import covering, cut_to, sizes

from .host_outlines import HostOutlines

_MOST_DAMAGE = 1 / 3  # of a view's pixels; more is cheaper to draw whole


class ViewPainter:
    """A view's draws and outlines, and what has changed in it since they were made."""

    def __init__(self, gpu: Gpu) -> None:
        self.draw_list = DrawList(gpu)
        self.outlines: OutlinePass | None = None
        """It holds targets, so there is one only while the scene has outlines."""
        self._gpu, self._damage, self._hosts = gpu, Damage(), HostOutlines(gpu)

    def update(self, view: Viewport, resources: ViewResources) -> Array:
        """Catch up with a view that has just been synced. Returns (n, 4) boxes of the window that must be redrawn."""
        visible = view.visible_box()
        changes, whole = self._damage.take(resources, visible), np.array([visible])
        boxes = changes.boxes if self.draw_list.update(resources, changes) and changes else whole
        if resources.table.outlines:
            self.outlines = self.outlines or OutlinePass(self._gpu)
            boxes = np.concatenate((boxes, self.outlines.update(resources, visible, self._hosts.draw(view), boxes)))
        elif self.outlines:
            boxes = np.concatenate((boxes, self.outlines.patches))
            self.outlines, self._hosts = None, HostOutlines(self._gpu)
        boxes = covering(cut_to(boxes, visible))
        in_window: Array = (whole if sizes(boxes).sum() > _MOST_DAMAGE * sizes(whole) else boxes) + view.box[:2] * 2
        return in_window
