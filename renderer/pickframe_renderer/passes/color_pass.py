"""The colour pass: draws every view into one antialiased frame."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import wgpu

from pickframe_common.types import Array
from pickframe_renderer.resources.colors import LINEAR, Rgba, premultiplied, to_srgb
from pickframe_renderer.resources.device import Gpu, begin_pass, cleared, row_aligned
from pickframe_renderer.spatial.rectangles import as_boxes, covering, enclosing
from pickframe_renderer.spatial.viewpoint import Box

from .drawing import Drawing
from .outline_pass import OutlinePass
from .pipelines import DEPTH_FORMAT, FRAME_FORMAT, FRONT_FORMAT, SAMPLES, pipelines_of
from .view_resources import ViewResources

_TILE = 64  # pixels. Mesa draws samples to the left of and above a scissor that does not start on such a tile.
_READ_AND_COPIED = wgpu.TextureUsage.TEXTURE_BINDING | wgpu.TextureUsage.COPY_SRC | wgpu.TextureUsage.COPY_DST


class ViewDraws(NamedTuple):
    """One view's part of a frame. An overlay is blended over the views beneath it, and any other view hides them."""

    resources: ViewResources
    parts: Sequence[tuple[Box, Drawing]]
    """Boxes of the frame, each with what the view draws in it."""
    box: Box
    fill: Rgba | None
    """What `fill_color` gives."""
    is_overlay: bool
    outlines: OutlinePass | None


class Redraw(NamedTuple):
    """Boxes of a frame that do not overlap, and the views that show in them, bottom first."""

    boxes: Sequence[Box]
    views: Sequence[ViewDraws]


def scissors_for(damage: Sequence[Array]) -> Array:
    """The boxes of a `Redraw` that covers some (n, 4) arrays of boxes."""
    boxes = np.concatenate(damage)
    boxes[:, :2] -= boxes[:, :2] % _TILE
    return covering(boxes)


def fill_color(background: Rgba | None, is_overlay: bool, backdrop: Rgba) -> Rgba | None:
    """The premultiplied colour that a view starts from, if any."""
    if is_overlay:
        return background and premultiplied(background)
    own = premultiplied(background or (0, 0, 0, 0))
    red, green, blue, alpha = np.add(own, np.multiply(premultiplied(backdrop), 1 - own[3])).tolist()
    return _rounded((red, green, blue, alpha))


class ColorPass:
    """The multisampled targets of a frame of one size, and the pass that draws into them.

    The samples of the base, which is the first views that lie side by side, are kept from frame to frame.
    """

    def __init__(self, gpu: Gpu, size: tuple[int, int]) -> None:
        self.size, self.box = size, (0, 0, *size)
        self._gpu = gpu
        self._frame, self._base = self._new_picture(), self._new_samples()
        self._frame_view = self._frame.create_view()
        self._depth = gpu.texture(size, DEPTH_FORMAT, samples=SAMPLES).create_view()
        self._peels: list[wgpu.GPUTextureView] = []
        self._pipelines = pipelines_of(gpu)

    def draw(self, base: Redraw, upper: Redraw | None, boxes: Sequence[Box], backdrop: Rgba) -> None:
        """Draw parts of the base and of the views above it again, and bring `boxes` of the frame up to date."""
        encoder = self._gpu.device.create_command_encoder()
        if base.boxes:
            self._draw_base(encoder, base, backdrop)
        if upper and self._gpu.is_opengl:  # where wgpu cannot copy samples
            self._resolve(encoder, self._base, self._resolved_base, boxes)
            self._draw_views(encoder, upper, self._upper, underlay=self._restore_base)
        elif upper:  # an overlay's edges blend sample by sample
            encoder.copy_texture_to_texture({"texture": self._base}, {"texture": self._upper}, (*self.size, 1))
            self._draw_views(encoder, upper, self._upper)
        self._resolve(encoder, self._upper if upper else self._base, self._frame, boxes)
        # A pick waits for all the work before it, so no more than one frame may be in flight.
        self._gpu.wait()
        self._gpu.queue.submit([encoder.finish()])

    def replace(self, pixels: Array) -> None:
        """Show an (h, w, 4) uint8 picture instead of a drawn frame."""
        layout: Any = {"bytes_per_row": 4 * self.size[0]}
        self._gpu.queue.write_texture({"texture": self._frame}, pixels.data, layout, (*self.size, 1))

    def read(self, box: Box) -> Array:
        """A box of the frame as (h, w, 4) uint8 sRGB."""
        left, top, right, bottom = box
        source: Any = {"texture": self._frame, "origin": (left, top, 0)}
        width, height = right - left, bottom - top
        stride, encoder = row_aligned(4 * width), self._gpu.device.create_command_encoder()
        readback = self._gpu.buffer(stride * height, wgpu.BufferUsage.MAP_READ)
        encoder.copy_texture_to_buffer(source, {"buffer": readback, "bytes_per_row": stride}, (width, height, 1))
        self._gpu.queue.submit([encoder.finish()])
        pixels = self._gpu.read(readback, stride * height).view(np.uint8).reshape(height, -1, 4)
        return np.ascontiguousarray(pixels[:, :width])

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

    def _draw_base(self, encoder: wgpu.GPUCommandEncoder, base: Redraw, backdrop: Rgba) -> None:
        start = _rounded(premultiplied(backdrop))
        if base.views and (view := base.views[0]).box == self.box and view.fill and not view.is_overlay:
            start, base = view.fill, base._replace(views=[view._replace(fill=None)])  # to paint each pixel only once
        if self.box in base.boxes:
            self._draw_views(encoder, base, self._base, clear=start)
        else:
            self._draw_views(encoder, base, self._base, underlay=lambda render: self._fill(render, start, blend=False))

    def _draw_views(
        self,
        encoder: wgpu.GPUCommandEncoder,
        redraw: Redraw,
        samples: wgpu.GPUTexture,
        underlay: Callable[[wgpu.GPURenderPassEncoder], None] | None = None,
        clear: Rgba | None = None,
    ) -> None:
        """Draw views into `samples`, after giving each box its `underlay`, or after clearing all to a colour."""
        views: Sequence[ViewDraws | None] = redraw.views or [None]
        for view in views:
            peels = self._peel(encoder, view) if view else []
            color = _kept(samples) | ({"load_op": "clear", "clear_value": clear} if clear else {})
            render = begin_pass(encoder, [color], self._depth)
            if underlay:
                for box in redraw.boxes:
                    _set_scissor(render, box)
                    underlay(render)
            if view:
                self._draw_view(render, view, peels)
            render.end()
            clear = underlay = None

    def _draw_view(self, render: wgpu.GPURenderPassEncoder, view: ViewDraws, peels: list[wgpu.GPUTextureView]) -> None:
        for drawing in _each_part(render, view):
            if view.fill:
                self._fill(render, view.fill, blend=view.is_overlay)
            drawing.encode(view.resources, render, view.outlines, peels)

    def _resolve(
        self, encoder: wgpu.GPUCommandEncoder, samples: wgpu.GPUTexture, picture: wgpu.GPUTexture, boxes: Sequence[Box]
    ) -> None:
        """Average the samples of some boxes. A pass's own resolve would cost as much as that of the whole frame."""
        if self._gpu.is_opengl:  # where no shader can read samples, but a resolve may keep to the last scissor
            render = encoder.begin_render_pass(color_attachments=[_kept(samples, picture)])
            _set_scissor(render, as_boxes(enclosing(np.array(boxes))[None])[0])
        else:
            render = encoder.begin_render_pass(color_attachments=[_kept(picture)])
            self._gpu.use(render, self._pipelines.resolve(), samples.create_view())
            for box in boxes:
                _set_scissor(render, box)
                render.draw(3)
        render.end()

    def _restore_base(self, render: wgpu.GPURenderPassEncoder) -> None:
        self._gpu.use(render, self._pipelines.restore(), self._resolved_base.create_view())
        render.draw(3)

    def _fill(self, render: wgpu.GPURenderPassEncoder, color: Rgba, blend: bool) -> None:
        render.set_pipeline(self._pipelines.fill(blend))
        render.set_vertex_buffer(0, self._gpu.buffer_with(np.array(color, np.float32), wgpu.BufferUsage.VERTEX))
        render.draw(3)

    def _peel(self, encoder: wgpu.GPUCommandEncoder, view: ViewDraws) -> list[wgpu.GPUTextureView]:
        """Draw the depths of the view's peels, nearest first. Like the ID pass, this samples each pixel's centre."""
        count, usage = max(drawing.peels for _, drawing in view.parts), wgpu.TextureUsage.TEXTURE_BINDING
        while len(self._peels) < count:
            self._peels.append(self._gpu.texture(self.size, FRONT_FORMAT, usage).create_view())
        for number, front in enumerate(self._peels[:count]):
            render = begin_pass(encoder, [cleared(front)], self._peel_depth)
            for drawing in _each_part(render, view):
                drawing.encode_peel(view.resources, render, self._peels[:number])
            render.end()
        return self._peels[:count]

    def _new_picture(self) -> wgpu.GPUTexture:
        return self._gpu.texture(self.size, FRAME_FORMAT, _READ_AND_COPIED)

    def _new_samples(self) -> wgpu.GPUTexture:
        return self._gpu.texture(self.size, FRAME_FORMAT, 0 if self._gpu.is_opengl else _READ_AND_COPIED, SAMPLES)

    _upper, _resolved_base = cached_property(_new_samples), cached_property(_new_picture)

    @cached_property
    def _peel_depth(self) -> wgpu.GPUTextureView:
        return self._gpu.texture(self.size, DEPTH_FORMAT).create_view()


def _each_part(render: wgpu.GPURenderPassEncoder, view: ViewDraws) -> Iterator[Drawing]:
    """Each drawing, once the pass is confined to its box. The viewport is the whole view's, so edges round alike."""
    left, top, right, bottom = view.box
    render.set_viewport(left, top, right - left, bottom - top, 0, 1)
    for box, drawing in view.parts:
        _set_scissor(render, box)
        yield drawing


def _kept(target: wgpu.GPUTexture, resolved: wgpu.GPUTexture | None = None) -> Any:
    """An attachment that keeps what it has where nothing is drawn."""
    views = {"view": target.create_view(), "resolve_target": resolved and resolved.create_view()}
    return views | {"load_op": "load", "store_op": "store"}


def _set_scissor(render: wgpu.GPURenderPassEncoder, box: Box) -> None:
    render.set_scissor_rect(box[0], box[1], box[2] - box[0], box[3] - box[1])


def _rounded(color: Rgba) -> Rgba:
    """The nearest colour that the frame can hold, so that clearing to it and drawing it give the same bytes."""
    red, green, blue = LINEAR.take(np.rint(to_srgb(np.array(color[:3])) * 255).astype(int)).tolist()
    return red, green, blue, round(color[3] * 255) / 255
