"""Keeps the ids of the frames that go to remote screens, drawing only those that have changed."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from weakref import WeakKeyDictionary, WeakValueDictionary, ref

import numpy as np

from pickframe.scene.viewports import Viewport
from pickframe_input import PointerInput, QueuedInput
from pickframe_renderer.passes.damage import Damage
from pickframe_renderer.passes.view_resources import ViewResources
from pickframe_renderer.spatial.rectangles import as_boxes, covering, cut_to, sizes
from pickframe_renderer.spatial.viewpoint import Box

from .backend import Query
from .gpu_views import GpuViews
from .hits import is_hit_area
from .picker import Picker
from .shown import CELL, ShownFrame, ShownView


class IdKeeper:
    """Makes `ShownFrame`s, and finds the one that an input names. Whoever shows a frame keeps its ids alive."""

    def __init__(self, picker: Picker, gpu_views: GpuViews) -> None:
        self._picker, self._views, self._gpu_views = picker, picker.views, gpu_views
        self._by_time = WeakValueDictionary[float, ShownFrame]()
        self._latest: ref[ShownFrame] | None = None
        self._damage = WeakKeyDictionary[ViewResources, Damage]()  # since the latest

    @contextmanager
    def keeping(self, time: float, is_new_picture: bool) -> Iterator[ShownFrame]:
        """Yield the frame for the scenes as they are. Its ids are drawn after the block, which may send its picture.

        Frames with the same ids are one. So are those with the same picture, which has the newer ids.
        """
        versions, frame = self._views.versions(), self._latest and self._latest()
        earlier, is_stale = frame.views if frame else [], not frame or frame.versions.hits != versions.hits
        if not frame or (is_stale and is_new_picture):
            frame = self._by_time[time] = ShownFrame(time, versions)
        frame.versions = versions
        if is_stale:
            frame.ids_time = time
        yield frame
        if is_stale:
            self._latest = frame.window = None  # if drawing fails, the next frame starts from nothing
            by_view = {shown.view: shown for shown in earlier}
            frame.views = [self._shown(view, by_view.get(view)) for view in self._views if view.has_pixels()]
            self._latest, frame.window = ref(frame), self._views.window

    def frame_of(self, item: PointerInput) -> ShownFrame | None:
        """The frame to pick an input in, or None for the scenes as they are.

        Those will do if they have not changed both in looks and in hits. They must do if the views have moved.
        """
        if item.shown is None or not (frame := self._by_time.get(item.shown)):
            return None
        now = self._views.versions()
        if frame.versions.looks == now.looks or frame.versions.hits == now.hits:
            return None
        is_in_place = frame.window == self._views.window and all(shown.box == shown.view.box for shown in frame.views)
        return frame if is_in_place else None

    def settled(self, entry: QueuedInput) -> QueuedInput:
        """The entry as a log should hold it, with the time of the ids that it will be picked in, or with none."""
        if not isinstance(item := entry.input, PointerInput) or item.shown is None:
            return entry
        frame = self.frame_of(item)
        return replace(entry, input=replace(item, shown=frame.ids_time if frame else None))

    def release(self) -> None:
        del self._gpu_views

    def _shown(self, view: Viewport, earlier: ShownView | None) -> ShownView:
        visible, boxes = view.visible_box(), self._changed_boxes(view)
        if earlier is None or earlier.box != view.box or boxes is None:
            earlier, boxes = None, [visible]
        view.prepare()
        shown = ShownView(view, self._views.is_overlay(view), earlier)
        for layer, accept in enumerate((None, lambda node, _: not is_hit_area(node))):
            tiles = self._picker.tiles([Query(view, boxes, accept)])[0] if boxes else []
            view.prepare()
            covered = [cell for box, tile in zip(boxes, tiles, strict=True) for cell in shown.keep(box, tile, layer)]
            boxes = as_boxes(covering(np.array(covered, np.intp).reshape(-1, 4)))
        return shown

    def _changed_boxes(self, view: Viewport) -> list[Box] | None:
        """Boxes of whole cells, outside which the ids are as they were. None if that is unknown, or is little."""
        with self._gpu_views.gpu.working():
            resources, visible = self._gpu_views.sync(view), view.visible_box()
            if self._picker.backends(view) != [self._picker.built_in]:
                self._damage.pop(resources, None)
                return None
            changes = self._damage.setdefault(resources, Damage(of_picks=True)).take(resources, visible)
        if changes is None:
            return None
        boxes = covering(changes.boxes)
        boxes = cut_to(covering((boxes + np.array((0, 0, CELL - 1, CELL - 1))) // CELL * CELL), visible)
        return as_boxes(boxes) if 2 * sizes(boxes).sum() < sizes(np.array(visible)) else None
