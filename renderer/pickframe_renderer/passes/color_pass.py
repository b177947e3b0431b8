"""The colour pass: draws every view into one antialiased frame."""

from collections.abc import Collection, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import wgpu

from pickframe_common.types import Array
from pickframe_renderer.resources.buffers import GrowingBuffer
from pickframe_renderer.resources.colors import Rgba, premultiplied
from pickframe_renderer.resources.device import Gpu, begin_pass, cleared
from pickframe_renderer.spatial.viewpoint import Box

from .draw_list import DrawList
from .outline_pass import OutlinePass
from .pipelines import DEPTH_FORMAT, FRAME_FORMAT, FRONT_FORMAT, SAMPLES, pipelines_of
from .view_resources import ViewResources

_NOTHING: Rgba = (0.0, 0.0, 0.0, 0.0)
_COPIED = wgpu.TextureUsage.COPY_SRC | wgpu.TextureUsage.COPY_DST


class ViewDraws(NamedTuple):
    """One view's part of a frame. An overlay is blended over the views beneath it, and any other view hides them."""

    resources: ViewResources
    draw_list: DrawList
    box: Box
    background: Rgba | None
    is_overlay: bool
    outlines: OutlinePass | None


class ColorPass:
    """The multisampled targets of a frame of one size, and the pass that draws into them."""

    def __init__(self, gpu: Gpu, size: tuple[int, int]) -> None:
        self.size = size
        self.kept: dict[int, wgpu.GPUTexture] = {}
        """The pictures of the bottom views, by their count.

        They hold the samples, since a resolved picture blends otherwise at an overlay's edges. On OpenGL wgpu cannot
        copy samples, so there each view is drawn over the resolved picture of those beneath, whether it is kept or not.
        """
        self._gpu = gpu
        usage = wgpu.TextureUsage
        self._frame = gpu.texture(size, FRAME_FORMAT, usage.TEXTURE_BINDING | usage.COPY_SRC | usage.COPY_DST)
        self._frame_view = self._frame.create_view()
        self._samples = gpu.texture(size, FRAME_FORMAT, 0 if gpu.is_opengl else _COPIED, SAMPLES)
        self._samples_view = self._samples.create_view()
        self._depth = gpu.texture(size, DEPTH_FORMAT, samples=SAMPLES).create_view()
        self._spares: dict[int, wgpu.GPUTexture] = {}
        self._fills = GrowingBuffer(gpu, wgpu.BufferUsage.VERTEX)
        self._pipelines = pipelines_of(gpu)

    def draw(self, views: Sequence[ViewDraws], backdrop: Rgba, first: int = 0, keep: Collection[int] = ()) -> None:
        """Draw each view into its box, later ones on top.

        They start from the picture in `kept` of the `first` views beneath them, which are not given. For each count
        in `keep`, the picture of so many views is kept; it must be less than the count of all.
        """
        encoder = self._gpu.device.create_command_encoder()
        kept, resolves = {}, self._gpu.is_opengl
        beneath = self.kept[first] if first else None
        if beneath and not resolves:
            self._copy_samples(encoder, beneath, self._samples)
        start = premultiplied(backdrop)
        fills = [_fill(view, start) for view in views]
        if views and not first and views[0].box == (0, 0, *self.size) and not views[0].is_overlay:
            start, fills[0] = fills[0], _NOTHING  # clearing is cheaper than filling
        self._fills.fill(np.array(fills, np.float32))
        for number, view in enumerate(views or [None]):
            last, count = number >= len(views) - 1, first + number + 1
            resolved = self._frame if last else self._resolved(number, count in keep) if resolves else None
            color: Any = {
                "view": self._samples_view,
                "resolve_target": resolved and resolved.create_view(),
                "load_op": "load" if first + number else "clear",
                "store_op": "discard" if resolved else "store",
                "clear_value": start,
            }
            front = self._find_front(encoder, view) if view and view.draw_list.is_peeled else None
            render = begin_pass(encoder, [color], self._depth)
            if beneath and resolves:
                self._gpu.use(render, self._pipelines.restore(), beneath.create_view())
                render.draw(3)
            if view:
                self._begin_view(render, view, None if fills[number] is _NOTHING else number)
                view.draw_list.encode(view.resources, render, view.outlines, front)
                render.set_scissor_rect(0, 0, *self.size)  # OpenGL resolves only what the last scissor lets through
            render.end()
            beneath = resolved
            if count in keep and resolved:
                kept[count] = resolved
            elif count in keep:
                kept[count] = self._gpu.texture(self.size, FRAME_FORMAT, _COPIED, SAMPLES)
                self._copy_samples(encoder, self._samples, kept[count])
        # A pick waits for all the work before it, so no more than one frame may be in flight.
        self._gpu.queue.on_submitted_work_done_sync()
        self._gpu.queue.submit([encoder.finish()])
        self.kept |= kept

    def replace(self, pixels: Array) -> None:
        """Show an (h, w, 4) uint8 picture instead of a drawn frame."""
        layout: Any = {"bytes_per_row": 4 * self.size[0]}
        self._gpu.queue.write_texture({"texture": self._frame}, pixels.data, layout, (*self.size, 1))

    def read(self) -> Array:
        """The frame as (h, w, 4) uint8 sRGB."""
        layout = {"bytes_per_row": 4 * self.size[0]}
        data = self._gpu.queue.read_texture({"texture": self._frame}, layout, (*self.size, 1))
        return np.frombuffer(data, np.uint8).reshape(self.size[1], self.size[0], 4)

    def copy_to(self, target: wgpu.GPUTexture, over: bool) -> None:
        """Put the frame into a texture of its size, or blend it over what is there."""
        pipeline = self._pipelines.copy(target.format, over)
        color: Any = {
            "view": target.create_view(mip_level_count=1),
            "load_op": "load" if over else "clear",
            "store_op": "store",
        }
        encoder = self._gpu.device.create_command_encoder()
        render = encoder.begin_render_pass(color_attachments=[color])
        self._gpu.use(render, pipeline, self._frame_view)
        render.draw(3)
        render.end()
        self._gpu.queue.submit([encoder.finish()])

    def _resolved(self, number: int, is_kept: bool) -> wgpu.GPUTexture:
        """A texture to resolve views into. Unless it is kept, it is one of two spares that are used alternately."""
        texture = None if is_kept else self._spares.get(number % 2)
        texture = texture or self._gpu.texture(self.size, FRAME_FORMAT, wgpu.TextureUsage.TEXTURE_BINDING)
        if not is_kept:
            self._spares[number % 2] = texture
        return texture

    def _copy_samples(self, encoder: wgpu.GPUCommandEncoder, source: wgpu.GPUTexture, target: wgpu.GPUTexture) -> None:
        encoder.copy_texture_to_texture({"texture": source}, {"texture": target}, (*self.size, 1))

    @cached_property
    def _front_targets(self) -> tuple[wgpu.GPUTextureView, wgpu.GPUTextureView]:
        front = self._gpu.texture(self.size, FRONT_FORMAT, wgpu.TextureUsage.TEXTURE_BINDING)
        return front.create_view(), self._gpu.texture(self.size, DEPTH_FORMAT).create_view()

    def _find_front(self, encoder: wgpu.GPUCommandEncoder, view: ViewDraws) -> wgpu.GPUTextureView:
        """Draw the view's front depths. Like the ID pass, this has one sample, at each pixel's centre."""
        front, depth = self._front_targets
        render = begin_pass(encoder, [cleared(front)], depth)
        self._begin_view(render, view, None)
        view.draw_list.encode_front_depths(view.resources, render)
        render.end()
        return front

    def _begin_view(self, render: wgpu.GPURenderPassEncoder, view: ViewDraws, fill: int | None) -> None:
        left, top, right, bottom = view.box
        x, y = max(left, 0), max(top, 0)
        render.set_viewport(left, top, right - left, bottom - top, 0, 1)
        render.set_scissor_rect(x, y, min(right, self.size[0]) - x, min(bottom, self.size[1]) - y)
        if fill is not None:
            render.set_pipeline(self._pipelines.fill(blend=view.is_overlay))
            render.set_vertex_buffer(0, self._fills.buffer)
            render.draw(3, 1, 0, fill)


def _fill(view: ViewDraws, backdrop: Rgba) -> Rgba:
    """The premultiplied colour that a view starts from."""
    own = premultiplied(view.background) if view.background else _NOTHING
    if view.is_overlay:
        return own
    red, green, blue, alpha = (top + under * (1 - own[3]) for top, under in zip(own, backdrop, strict=True))
    return red, green, blue, alpha
