"""The draw stage of a frame."""

import weakref
from collections import deque
from collections.abc import Sequence

import numpy as np
import wgpu

from pickframe.picking.gpu_views import GpuViews, Stats
from pickframe.picking.id_picture import id_picture
from pickframe.picking.picker import Picker
from pickframe.scene.viewports import Viewport
from pickframe_common.types import Array
from pickframe_renderer.passes.color_pass import ColorPass, Redraw, ViewDraws, scissors_for
from pickframe_renderer.passes.id_pass import IdPass
from pickframe_renderer.passes.view_resources import ViewResources
from pickframe_renderer.resources import wgpu_adapter
from pickframe_renderer.resources.colors import Rgba
from pickframe_renderer.spatial.rectangles import as_boxes, covering, cut_to, sizes
from pickframe_renderer.spatial.viewpoint import Box

from .view_painter import ViewPainter

_BACKDROP: Rgba = (0.11, 0.12, 0.14, 1.0)
_CLEAR: Rgba = (0.0, 0.0, 0.0, 0.0)
_NO_LAYOUT: tuple[object, object] = None, None
_NO_BOXES = np.zeros((0, 4), np.intp)
_REMEMBERED = 64  # frames whose boxes are kept, for screens that skip some


class Painter:
    """Keeps the last frame, and draws again only the parts of it in which the looks of something have changed."""

    def __init__(self, picker: Picker, gpu_views: GpuViews, id_pass: IdPass, stats: Stats) -> None:
        self._picker, self._views, self._stats = picker, picker.views, stats
        self._gpu, self._gpu_views, self._id_pass = gpu_views.gpu, gpu_views, id_pass
        self._painters = weakref.WeakKeyDictionary[ViewResources, ViewPainter]()
        self._pass: ColorPass | None = None
        self._drawn: object = None
        self._layout = _NO_LAYOUT  # of the base and of the views above it, as last drawn
        self._looks: dict[Viewport, object] = {}
        self._damage = deque[list[Box]](maxlen=_REMEMBERED)
        self._backdrop = _BACKDROP
        self.show_ids = False
        self.frame_number = 0

    def is_stale(self) -> bool:
        return self._state() != self._drawn

    def paint(self, clear: bool | None = None) -> bool:
        """Bring the frame up to date, and say whether that took a draw.

        Where nothing is drawn, the frame is `clear`, or has the backdrop, or (None) is as it was last time.
        """
        if clear is not None:
            self._backdrop = _CLEAR if clear else _BACKDROP
        state, window = self._state(), self._views.window
        if state == self._drawn:
            return False
        if 0 in window.pixels:
            self._pass, self._drawn = None, state
            return False
        with self._gpu.working():
            if self._pass is None or self._pass.size != window.pixels:
                self._pass = ColorPass(self._gpu, window.pixels)
            if self.show_ids:
                self._pass.replace(self._id_picture(self._pass))
            self._damage.append([self._pass.box] if self.show_ids else self._draw(self._pass))
        self._stats.draws += 1
        self.frame_number += 1
        self._drawn = state
        return True

    def paint_into(self, target: wgpu.GPUTexture, over: bool) -> None:
        if not isinstance(target, wgpu.GPUTexture):
            raise TypeError(f"target must be a wgpu.GPUTexture, not {type(target).__name__}")
        window = self._views.window
        if (target.width, target.height) != window.pixels:
            raise ValueError(f"target is {(target.width, target.height)} pixels, but the app is {window.pixels}")
        if target.sample_count != 1 or not target.usage & wgpu.TextureUsage.RENDER_ATTACHMENT:
            raise ValueError("target must have one sample a pixel, and the usage RENDER_ATTACHMENT")
        if wgpu_adapter.device_of(target) is not self._gpu.device:  # wgpu would abort the process
            raise ValueError("target belongs to another device: pass that one as App(device=...)")
        if target.dimension != "2d" or target.depth_or_array_layers != 1:
            raise ValueError("target must be a 2d texture with one layer")
        self.paint(clear=over)
        try:
            self.copy_to(target, over)
        except wgpu.GPUValidationError as error:  # which formats can be drawn or blended depends on the device
            cause = str(error).splitlines()[-1].strip()
            raise ValueError(
                f"cannot draw {'over' if over else 'into'} this {target.format} target: {cause}"
            ) from error

    def release(self) -> None:
        self._pass, self._layout, self._looks = None, _NO_LAYOUT, {}
        self._painters.clear()
        del self._gpu, self._gpu_views, self._id_pass

    def _draw(self, color_pass: ColorPass) -> list[Box]:
        """Draw again what has changed, and return the boxes that hold it."""
        views = list(filter(Viewport.has_pixels, self._views))
        overlays = list(map(self._views.is_overlay, views))
        split = [*overlays, True].index(True, min(len(views), 1))
        places = [(view, view.box, is_overlay) for view, is_overlay in zip(views, overlays, strict=True)]
        layout = (color_pass, self._backdrop, places[:split]), places[split:]
        # These are put back last, so that the frame after one that raises is drawn whole.
        (base_layout, upper_layout), self._layout = self._layout, _NO_LAYOUT
        old_looks, self._looks = self._looks, {}
        looks: dict[Viewport, object] = {view: (view.versions().looks, self._background_of(view)) for view in views}
        damage = [self._update(view) if looks[view] != old_looks.get(view) else _NO_BOXES for view in views]
        whole = np.array([color_pass.box])
        beneath = scissors_for([_NO_BOXES, *damage[:split]]) if layout[0] == base_layout else whole
        boxes = scissors_for([beneath, *damage[split:]]) if layout[1] == upper_layout else whole
        if len(boxes):
            base = self._redraw(views[:split], beneath)
            upper = self._redraw(views[split:], boxes) if views[split:] else None
            color_pass.draw(base, upper, as_boxes(boxes), self._backdrop)
        self._layout, self._looks = layout, looks
        self._stats.drawn_pixels += int(sizes(boxes).sum())
        return as_boxes(boxes)

    def _update(self, view: Viewport) -> Array:
        resources = self._gpu_views.sync(view)
        resources.set_background(self._background_of(view))
        self._id_pass.warm(resources)
        if resources not in self._painters:
            self._painters[resources] = ViewPainter(self._gpu)
        return self._painters[resources].update(view, resources)

    def _redraw(self, views: Sequence[Viewport], boxes: Array) -> Redraw:
        """What some views draw in boxes of the window. Nothing is drawn where a later one would hide it all."""
        draws = []
        for number, view in enumerate(views):
            own = cut_to(boxes, view.box)
            own = own[sizes(own) > 0]
            for later in views[number + 1 :]:
                if not self._views.is_overlay(later):
                    own = own[sizes(cut_to(own, later.box)) < sizes(own)]
            if len(own):
                draws.append(self._view_draws(view, own))
        self._stats.view_draws += len(draws)
        return Redraw(as_boxes(boxes), draws)

    def _view_draws(self, view: Viewport, boxes: Array) -> ViewDraws:
        resources = self._gpu_views.sync(view)
        painter = self._painters[resources]
        if len(boxes) == 1 and 2 * sizes(boxes) > sizes(np.array(view.visible_box())):
            drawings = [painter.draw_list.whole(resources)]
        else:
            drawings = list(painter.draw_list.within(resources, as_boxes(boxes - view.box[:2] * 2)))
        parts, is_overlay = list(zip(as_boxes(boxes), drawings, strict=True)), self._views.is_overlay(view)
        return ViewDraws(resources, parts, view.box, view.scene.background, is_overlay, painter.outlines)

    def _id_picture(self, color_pass: ColorPass) -> Array:
        """The picture for `show_ids`. An overlay whose scene is not pickable has no ids, so it is drawn as usual."""
        stats, self._layout = self._stats, _NO_LAYOUT
        counts = stats.pick_passes, stats.readbacks
        ids, (stats.pick_passes, stats.readbacks) = id_picture(self._picker), counts  # this counts as a draw
        captions = [view for view in self._views if self._views.is_overlay(view) and not view.scene.pickable]
        if not captions:
            return ids
        captions = list(filter(Viewport.has_pixels, captions))
        for view in captions:
            self._update(view)
        color_pass.draw(self._redraw(captions, np.array([color_pass.box])), None, [color_pass.box], _CLEAR)
        top = color_pass.read(color_pass.box)
        return np.minimum(top + ids * (1 - top[..., 3:] / 255), 255).round().astype(np.uint8)

    def _background_of(self, view: Viewport) -> Rgba:
        """The colour that most of the view is drawn on. An overlay is taken to lie over the bottom view."""
        for each in (view, next(iter(self._views))) if self._views.is_overlay(view) else (view,):
            if (color := each.scene.background) and color[3] >= 0.5:
                return color
        return self._backdrop

    def copy_to(self, target: wgpu.GPUTexture, over: bool = False) -> None:
        if self._pass is not None:
            with self._gpu.working():
                self._pass.copy_to(target, over)

    def read(self, box: Box | None = None) -> Array:
        """The frame, or a box of it, brought up to date."""
        self.paint(clear=False)
        with self._gpu.working():
            if self._pass is None:
                return np.zeros((*self._views.window.pixels[::-1], 4), np.uint8)
            return self._pass.read(box or self._pass.box)

    def changed_since(self, frame_number: int) -> list[Box]:
        """Boxes that do not overlap, outside which the frame is as that earlier one was. After a resize, it is all."""
        if self._pass is None:
            return []
        behind = self.frame_number - frame_number
        if behind > len(self._damage):
            return [self._pass.box]
        boxes = [box for age in range(behind) for box in self._damage[-1 - age]]
        return as_boxes(covering(cut_to(np.reshape(boxes, (-1, 4)).astype(np.intp), self._pass.box)))

    def _state(self) -> object:
        versions = self._views.versions()
        return self._backdrop, versions.looks, self.show_ids and versions.hits
