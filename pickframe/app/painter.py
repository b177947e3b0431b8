"""The draw stage of a frame."""

import numpy as np
import wgpu

from pickframe.picking.id_picture import id_picture
from pickframe.picking.picker import Picker
from pickframe.scene.view import Window, is_overlay
from pickframe_common.types import Array
from pickframe_renderer.passes.color_pass import ColorPass, Painting
from pickframe_renderer.resources.colors import Rgba

_BACKDROP: Rgba = (0.11, 0.12, 0.14, 1.0)
_CLEAR: Rgba = (0.0, 0.0, 0.0, 0.0)


class Painter:
    """Keeps the last frame, and draws another only when something has changed."""

    def __init__(self, picker: Picker) -> None:
        self._picker = picker
        self._pass: ColorPass | None = None
        self._drawn: object = None
        self._backdrop = _BACKDROP
        self.show_ids = False
        self.frame_number = 0

    def is_stale(self) -> bool:
        return self._state() != self._drawn

    def paint(self, window: Window, clear: bool | None = None) -> bool:
        """Bring the frame up to date, and say whether that took a draw.

        Where nothing is drawn, the frame is `clear`, or has the backdrop, or (None) is as it was last time.
        """
        if clear is not None:
            self._backdrop = _CLEAR if clear else _BACKDROP
        state, picker = self._state(), self._picker
        if state == self._drawn:
            return False
        if 0 in window.pixels:
            self._pass, self._drawn = None, state
            return False
        with picker.gpu.working():
            if self._pass is None or self._pass.size != window.pixels:
                self._pass = ColorPass(picker.gpu, window.pixels)
            if self.show_ids:
                self._pass.replace(self._with_captions(self._pass, id_picture(picker, window)))
            else:
                self._pass.draw(self._plan(self._pass), self._backdrop)
        picker.stats.draws += 1
        self.frame_number += 1
        self._drawn = state
        return True

    def paint_into(self, window: Window, target: wgpu.GPUTexture, over: bool) -> None:
        if not isinstance(target, wgpu.GPUTexture):
            raise TypeError(f"target must be a wgpu.GPUTexture, not {type(target).__name__}")
        if (target.width, target.height) != window.pixels:
            raise ValueError(f"target is {(target.width, target.height)} pixels, but the app is {window.pixels}")
        if target.sample_count != 1 or not target.usage & wgpu.TextureUsage.RENDER_ATTACHMENT:
            raise ValueError("target must have one sample a pixel, and the usage RENDER_ATTACHMENT")
        if target._device is not self._picker.gpu.device:  # wgpu would abort the process
            raise ValueError("target belongs to another device: pass that one as App(device=...)")
        if target.dimension != "2d" or target.depth_or_array_layers != 1:
            raise ValueError("target must be a 2d texture with one layer")
        self.paint(window, clear=over)
        try:
            self.copy_to(target, over)
        except wgpu.GPUValidationError as error:  # which formats can be drawn or blended depends on the device
            cause = str(error).splitlines()[-1].strip()
            raise ValueError(
                f"cannot draw {'over' if over else 'into'} this {target.format} target: {cause}"
            ) from error

    def release(self) -> None:
        self._pass = None

    def _with_captions(self, color_pass: ColorPass, ids: Array) -> Array:
        """An overlay of which nothing can be picked has no ids to show, so it stays as it is."""
        captions = self._plan(color_pass, captions_only=True)
        if not captions:
            return ids
        color_pass.draw(captions, _CLEAR)
        top = color_pass.read()
        return np.minimum(top + ids * (1 - top[..., 3:] / 255), 255).round().astype(np.uint8)

    def _plan(self, color_pass: ColorPass, captions_only: bool = False) -> list[Painting]:
        picker, paintings = self._picker, []
        for number, view in enumerate(picker.views):
            covers = number == 0 or not is_overlay(picker.views, number)
            if view._has_pixels() and not (captions_only and (covers or view.scene.pickable)):
                stage = view._prepare()
                picker.id_pass.warm(stage)
                paintings.append(color_pass.plan(stage, view._box, view.scene.background, covers))
        return paintings

    def copy_to(self, target: wgpu.GPUTexture, over: bool = False) -> None:
        if self._pass is not None:
            with self._picker.gpu.working():
                self._pass.copy_to(target, over)

    def read(self, window: Window) -> Array:
        self.paint(window, clear=False)
        with self._picker.gpu.working():
            return np.zeros((*window.pixels[::-1], 4), np.uint8) if self._pass is None else self._pass.read()

    def _state(self) -> object:
        return self._backdrop, self.show_ids, self._picker.looks()
