"""Adds a host's objects to the outlines' masks. Their bounds are unknown, so a host draws the whole view's ids."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import wgpu

from pickframe_common.types import Array
from pickframe_renderer.drawables.items import Items
from pickframe_renderer.resources.device import Gpu, begin_pass, cleared
from pickframe_renderer.spatial.viewpoint import Box, Viewpoint

from .host_pass import explaining_refusals
from .outline_areas import Area, Outlines
from .pipelines import DEPTH_FORMAT, ID_FORMAT, pipelines_of

ANY_ELEMENT = 0xFFFFFFFF  # as in outline_host.wgsl


class HostPicture(NamedTuple):
    """One layer's ids in a box of a view, and which of them have outlines."""

    texture: wgpu.GPUTextureView
    box: Box
    reversed_depth: bool
    ids: Array
    things: Items
    """The row and element of each of `ids`, sorted by id and then element. Each id ends with `ANY_ELEMENT`."""


class HostIdTarget:
    """The textures that one layer draws the ids of one view into."""

    def __init__(self, gpu: Gpu, size: tuple[int, int]) -> None:
        self.size, self._gpu = size, gpu
        self.ids = gpu.texture(size, ID_FORMAT, wgpu.TextureUsage.TEXTURE_BINDING).create_view()
        self._depth = gpu.texture(size, DEPTH_FORMAT).create_view()

    def draw(self, viewpoint: Viewpoint, visible: Box, reversed_depth: bool, draw: Callable[[Any], object]) -> None:
        with explaining_refusals(self._gpu):
            encoder = self._gpu.device.create_command_encoder()
            render = begin_pass(encoder, [cleared(self.ids)], self._depth, far=1.0 - reversed_depth)
            render.set_viewport(-visible[0], -visible[1], viewpoint.width, viewpoint.height, 0, 1)
            draw(render)
            render.end()
            self._gpu.queue.submit([encoder.finish()])


def draw_host_mask(
    gpu: Gpu,
    render: wgpu.GPURenderPassEncoder,
    picture: HostPicture,
    outlines: Outlines,
    area: Area,
    corner: tuple[int, int],
) -> None:
    """Draw a picture's part of one outline's mask. `corner` is where the area's box lies on the target."""
    marks = outlines.marks(picture.things, np.full(len(picture.ids), area.outline))
    entries = np.column_stack((picture.ids, picture.things.element, marks, np.zeros_like(marks)))
    left, top, right, bottom = area.box
    shift = np.subtract((left, top), picture.box[:2]) - corner
    # A blank entry comes first, so that there always is one.
    words = np.vstack(((*shift, picture.reversed_depth, len(entries) + 1), (0, 0, 0, 0), entries))
    render.set_viewport(*corner, right - left, bottom - top, 0, 1)
    render.set_scissor_rect(*corner, right - left, bottom - top)
    gpu.use(render, pipelines_of(gpu).host_mask(), picture.texture, gpu.buffer_with(words.astype(np.uint32)))
    render.draw(3)
