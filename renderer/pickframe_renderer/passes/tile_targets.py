"""The small targets that tiles are drawn into, side by side, and read back from.

A tile is the real picture's viewport, shifted so that the wanted pixels fall on the tile and scissored to
them. Narrowing the projection instead would round edges differently from the picture.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import wgpu

from pickframe_common.types import Array
from pickframe_renderer.resources.device import ROW_ALIGNMENT, Gpu, begin_pass, cleared, row_aligned
from pickframe_renderer.resources.wgpu_adapter import ReadbackCopy
from pickframe_renderer.spatial.viewpoint import Box, Viewpoint

from .pipelines import DEPTH_FORMAT, ID_FORMAT

MARGIN = 64  # pixels left of the tiles; nearer the edge, Mesa drops whole tiles of very wide frames
_SHELF = 1024  # pixels of tiles side by side before the next shelf starts
_KEPT_PIXELS = 2**16  # a larger target is not kept for the next pass
_PIXEL_BYTES = 16
_READ_BYTES = 2**27  # read back at once; the pixels of a very large window fit in no one buffer


class Target(NamedTuple):
    """An ID texture, perhaps a second for surfaces, their depth buffer, and the buffer that reads them back."""

    copies: list[ReadbackCopy]  # from each texture to `readback`
    colors: list[Any]  # their attachments
    depth: wgpu.GPUTextureView
    readback: wgpu.GPUBuffer
    lines: int  # of pixels, that `readback` holds
    is_kept: bool


@dataclass(slots=True)
class OpenPass:
    """A render pass into a target, begun and not yet ended. Reading the target uses it up."""

    target: Target
    far: float
    encoder: wgpu.GPUCommandEncoder
    render: wgpu.GPURenderPassEncoder


class TileTargets:
    """Makes targets, keeps the small ones, and reads them back."""

    def __init__(self, gpu: Gpu) -> None:
        self._gpu = gpu
        self._targets: dict[tuple[int, int, int], Target] = {}
        self._ready: dict[tuple[int, float], OpenPass] = {}  # by the id of a kept target, and its far depth

    def of(self, width: int, height: int, count: int) -> Target:
        """A target of `count` textures. It is no larger than it need be, since all of it is cleared."""
        if _is_small(width, height):
            width, height = max(16, 1 << (width - 1).bit_length()), max(2, 1 << (height - 1).bit_length())
        target = self._targets.get((width, height, count))
        if target is None:
            size = MARGIN + width, height
            textures = [self._gpu.texture(size, ID_FORMAT, wgpu.TextureUsage.COPY_SRC) for _ in range(count)]
            colors = [cleared(each.create_view()) for each in textures]
            depth = self._gpu.texture(size, DEPTH_FORMAT).create_view()
            line_bytes = count * (width * _PIXEL_BYTES + ROW_ALIGNMENT)
            lines = min(height, _READ_BYTES // line_bytes)
            readback = self._gpu.buffer(line_bytes * lines, wgpu.BufferUsage.MAP_READ)
            copies = [ReadbackCopy(texture, readback) for texture in textures]
            target = Target(copies, colors, depth, readback, lines, _is_small(width, height))
            if target.is_kept:
                self._targets[width, height, count] = target
        return target

    def begin(self, target: Target, far: float = 0.0) -> OpenPass:
        """`far` is what the depth buffer is cleared to."""
        if ready := self._ready.pop((id(target), far), None):
            return ready
        encoder = self._gpu.device.create_command_encoder()
        return OpenPass(target, far, encoder, begin_pass(encoder, target.colors, target.depth, far))

    def read(self, drawn: OpenPass, width: int, height: int) -> Array:
        """End the pass and submit it, and return the target's (height, width, channels) pixels."""
        target, far = drawn.target, drawn.far
        drawn.render.end()
        if height > target.lines:
            return self._read_in_bands(drawn.encoder, target, width, height)
        self._submit(drawn.encoder, target, width, 0, height)
        # This thread would now only wait for the GPU, so it frees this pass and begins the next pick's.
        del drawn.encoder, drawn.render
        if target.is_kept:
            self._ready[id(target), far] = self.begin(target, far)
        return self._collect(target, width, height)

    def _submit(self, encoder: wgpu.GPUCommandEncoder, target: Target, width: int, top: int, height: int) -> None:
        """Submit the encoder, with a copy of these lines of the target to its readback buffer."""
        stride = row_aligned(width * _PIXEL_BYTES)
        for number, copy in enumerate(target.copies):
            copy.encode(encoder, (MARGIN, top, width, height), number * stride * height, stride)
        self._gpu.queue.submit([encoder.finish()])

    def _collect(self, target: Target, width: int, height: int) -> Array:
        count, stride = len(target.copies), row_aligned(width * _PIXEL_BYTES)
        pixels = self._gpu.read(target.readback, count * stride * height).reshape(count, height, -1, 4)
        return np.concatenate(pixels[:, :, :width], axis=2) if count > 1 else pixels[0, :, :width]

    def _read_in_bands(self, encoder: wgpu.GPUCommandEncoder, target: Target, width: int, height: int) -> Array:
        self._gpu.queue.submit([encoder.finish()])
        pixels = np.empty((height, width, 4 * len(target.copies)), np.uint32)
        for top in range(0, height, target.lines):
            band = pixels[top : top + target.lines]
            self._submit(self._gpu.device.create_command_encoder(), target, width, top, len(band))
            band[:] = self._collect(target, width, len(band))
        return pixels


def _is_small(width: int, height: int) -> bool:
    """Whether a target of this size is worth keeping for the next pass."""
    return width * height <= _KEPT_PIXELS and width <= _SHELF


def pack_shelves(boxes: Sequence[Box]) -> tuple[list[tuple[int, int]], int, int]:
    """Shelf packing: each box's corner on the target, and the size they fill.

    A box moves by even numbers of pixels, so that the GPU's 2x2 quads choose the same mip levels as in the picture.
    """
    corners = []
    x = y = width = height = 0
    for left, top, right, bottom in boxes:
        if x and x + right - left >= _SHELF:
            x, y = 0, height
        corner = x + (x + left) % 2, y + (y + top) % 2
        corners.append(corner)
        x = corner[0] + right - left
        width, height = max(width, x), max(height, corner[1] + bottom - top)
    return corners, width, height


def set_tile(render: wgpu.GPURenderPassEncoder, viewpoint: Viewpoint, box: Box, corner: tuple[int, int]) -> None:
    """Make what is drawn next in a box of the viewport fall at a corner of the target."""
    left, top, right, bottom = box
    render.set_viewport(*shifted_viewport(viewpoint, box, corner), 0, 1)
    render.set_scissor_rect(MARGIN + corner[0], corner[1], right - left, bottom - top)


def shifted_viewport(viewpoint: Viewpoint, box: Box, corner: tuple[int, int]) -> tuple[int, int, int, int]:
    return MARGIN + corner[0] - box[0], corner[1] - box[1], viewpoint.width, viewpoint.height


def cut_tiles(pixels: Array, boxes: Sequence[Box], corners: Iterable[tuple[int, int]]) -> list[Array]:
    """Each box's part of the pixels that were read. It takes no more corners than there are boxes."""
    return [
        pixels[y : y + bottom - top, x : x + right - left]
        for (left, top, right, bottom), (x, y) in zip(boxes, corners, strict=False)
    ]
