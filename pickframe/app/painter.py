"""The draw stage of a frame."""

import weakref
from collections.abc import Iterable, Sequence
from typing import TypeAlias

import numpy as np
import wgpu

from pickframe.picking.gpu_views import GpuViews, Stats
from pickframe.picking.id_picture import id_picture
from pickframe.picking.picker import Picker
from pickframe.scene.viewports import Viewport
from pickframe_common.types import Array
from pickframe_renderer.passes.color_pass import ColorPass, ViewDraws
from pickframe_renderer.passes.draw_list import DrawList
from pickframe_renderer.passes.id_pass import IdPass
from pickframe_renderer.passes.outline_pass import OutlinePass
from pickframe_renderer.passes.view_resources import ViewResources
from pickframe_renderer.resources import wgpu_adapter
from pickframe_renderer.resources.colors import Rgba

from .host_outlines import HostOutlines

_ViewOutlines: TypeAlias = tuple[OutlinePass, HostOutlines]

_BACKDROP: Rgba = (0.11, 0.12, 0.14, 1.0)
_CLEAR: Rgba = (0.0, 0.0, 0.0, 0.0)


class _ViewHistory:
    """Remembers what each view showed in the last frame that was drawn."""

    def __init__(self) -> None:
        self._looks: Sequence[object] = ()
        self._bottom_changed = False

    def compare(self, looks: Sequence[object]) -> tuple[int, set[int]]:
        """Take the looks of a new frame's views, bottom first.

        Returns how many of the bottom views are unchanged, and the counts of bottom views whose picture a later frame
        is likely to use. Keeping one costs a copy, so a bottom view that changes in every frame is never kept.
        """
        unchanged = 0
        for old, new in zip(self._looks, looks, strict=False):
            if old != new:
                break
            unchanged += 1
        resting = min(unchanged or (0 if self._bottom_changed else len(looks)), len(looks) - 1)
        self._looks, self._bottom_changed = looks, unchanged == 0
        return unchanged, {1, resting} if resting > 0 else set()


class Painter:
    """Keeps the last frame, and draws another only when the looks of something have changed."""

    def __init__(self, picker: Picker, gpu_views: GpuViews, id_pass: IdPass, stats: Stats) -> None:
        self._picker, self._views, self._stats = picker, picker.views, stats
        self._gpu, self._gpu_views, self._id_pass = gpu_views.gpu, gpu_views, id_pass
        self._draw_lists: weakref.WeakKeyDictionary[ViewResources, DrawList] = weakref.WeakKeyDictionary()
        self._outlines: weakref.WeakKeyDictionary[ViewResources, _ViewOutlines] = weakref.WeakKeyDictionary()
        self._pass: ColorPass | None = None
        self._drawn: object = None
        self._history = _ViewHistory()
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
            else:
                self._draw(self._pass)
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
        self._pass, self._history = None, _ViewHistory()
        self._outlines.clear()
        del self._gpu, self._gpu_views, self._id_pass

    def _draw(self, color_pass: ColorPass) -> None:
        views = list(filter(Viewport.has_pixels, self._views))
        looks = [(view, view.versions().looks, self._views.is_overlay(view), self._backdrop) for view in views]
        unchanged, worth_keeping = self._history.compare(looks)
        valid = [count for count in color_pass.kept if count <= unchanged]
        first = max(valid, default=0)
        keep = [count for count in worth_keeping if count > first]
        # There are at most two pictures: of the bottom view, and of the most views that are at rest.
        color_pass.kept = {count: color_pass.kept[count] for count in valid if count in (1, first)}
        color_pass.draw(self._view_draws(views[first:]), self._backdrop, first, keep)
        if keep and first > 1:
            del color_pass.kept[first]

    def _id_picture(self, color_pass: ColorPass) -> Array:
        """The picture for `show_ids`. An overlay whose scene is not pickable has no ids, so it is drawn as usual."""
        stats = self._stats
        counts = stats.pick_passes, stats.readbacks
        ids, (stats.pick_passes, stats.readbacks) = id_picture(self._picker), counts  # this counts as a draw
        captions = [view for view in self._views if self._views.is_overlay(view) and not view.scene.pickable]
        if not captions:
            return ids
        color_pass.draw(self._view_draws(captions), _CLEAR)
        top = color_pass.read()
        return np.minimum(top + ids * (1 - top[..., 3:] / 255), 255).round().astype(np.uint8)

    def _view_draws(self, views: Iterable[Viewport]) -> list[ViewDraws]:
        draws = []
        for view in filter(Viewport.has_pixels, views):
            resources = self._gpu_views.sync(view)
            resources.set_background(self._background_of(view))
            self._id_pass.warm(resources)
            draw_list = self._draw_lists.get(resources) or self._draw_lists.setdefault(resources, DrawList(self._gpu))
            draw_list.update(resources)
            outlines, is_overlay = self._updated_outlines(view, resources), self._views.is_overlay(view)
            draws.append(ViewDraws(resources, draw_list, view.box, view.scene.background, is_overlay, outlines))
        self._stats.view_draws += len(draws)
        return draws

    def _updated_outlines(self, view: Viewport, resources: ViewResources) -> OutlinePass | None:
        """A view holds the targets for outlines only while its scene has some."""
        if not resources.table.outlines:
            self._outlines.pop(resources, None)
            return None
        if resources not in self._outlines:
            self._outlines[resources] = OutlinePass(self._gpu), HostOutlines(self._gpu)
        outlines, hosts = self._outlines[resources]
        outlines.update(resources, view.visible_box(), hosts.draw(view))
        return outlines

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

    def read(self) -> Array:
        self.paint(clear=False)
        with self._gpu.working():
            return (
                np.zeros((*self._views.window.pixels[::-1], 4), np.uint8) if self._pass is None else self._pass.read()
            )

    def _state(self) -> object:
        versions = self._views.versions()
        return self._backdrop, versions.looks, self.show_ids and versions.hits
