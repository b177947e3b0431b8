"""The ID pass: draws the few candidates under each pointer into a tile of its own, and reads all back at once.

A tile is the real picture's viewport, shifted so that the wanted pixels fall on the tile and scissored to
them. Narrowing the projection instead would round edges differently from the picture.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import wgpu

from pickframe_common.types import Array
from pickframe_renderer.drawables.items import Items
from pickframe_renderer.drawables.table import PHASE_SHIFT, RenderPhase
from pickframe_renderer.resources.buffers import GrowingBuffer
from pickframe_renderer.resources.device import ROW_ALIGNMENT, Gpu
from pickframe_renderer.spatial.viewpoint import Box

from .draws import Draw, DrawEncoder, batch, item_records
from .pipelines import DEPTH_FORMAT, ID_FORMAT, Variant, pipelines_of
from .sorting import in_draw_order
from .view_resources import ViewResources

_MARGIN = 64  # pixels left of the tiles; nearer the edge, Mesa drops whole tiles of very wide frames
_SHELF = 1024  # pixels of tiles side by side before the next shelf starts
_KEPT_PIXELS = 2**16  # a larger target is not kept for the next pass
_PIXEL_BYTES = 16
_READ_BYTES = 2**27  # read back at once; the pixels of a very large window fit in no one buffer
_VARIANTS = Variant.IDS, Variant.LAYER_IDS
_LAYERED = RenderPhase.LAYERED << PHASE_SHIFT


class TileDraws(NamedTuple):
    """The draws for some tiles of one view."""

    view: ViewResources
    boxes: Sequence[Box]
    items: Items  # in draw order; `tile` counts in `boxes`
    records: Array
    draws: list[Draw]


def tile_draws(view: ViewResources, boxes: Sequence[Box], items: Items) -> TileDraws:
    """Sort and batch culled items. Call this while the table's billboards face this view's camera."""
    table = view.table
    items = in_draw_order(table, view.viewpoint, items)
    row = items.row
    view.scene.sync_clusters(row)
    draws = batch(view, items, table.sort_key.take(row) == _LAYERED, table.alpha_texture.take(row))
    return TileDraws(view, boxes, items, item_records(view, items), draws)


class _Target(NamedTuple):
    """An ID texture with its depth buffer, and the buffer that it is read back through."""

    texture: wgpu.GPUTexture
    attachments: dict[str, Any]
    readback: wgpu.GPUBuffer
    lines: int  # of pixels, that `readback` holds


class IdPass:
    """Draws tiles side by side into one small target, and reads them back."""

    def __init__(self, gpu: Gpu) -> None:
        self._gpu = gpu
        self._pipelines = pipelines_of(gpu)
        self._items = GrowingBuffer(gpu, wgpu.BufferUsage.VERTEX)
        self._targets: dict[tuple[int, int], _Target] = {}

    def run(self, requests: Sequence[TileDraws]) -> list[list[Array]]:
        """Each request's tiles, as (h, w, 4) uint32 in the layout of id_pass.wgsl.

        This is one pass, and up to `_READ_BYTES`, one submit and one readback.
        """
        corners, width, height = _pack_shelves([box for request in requests for box in request.boxes])
        target = self._target(width, height)
        encoder = self._gpu.device.create_command_encoder()
        render = self._begin(encoder, target, requests)
        draws = DrawEncoder(self._pipelines, render, _VARIANTS)
        first_tile = first_item = 0
        for request in requests:
            tile = -1
            for draw in request.draws:
                if draw.tile != tile:
                    tile = draw.tile
                    _set_tile(render, request.view, request.boxes[tile], corners[first_tile + tile])
                draws.draw(request.view, draw, first_item)
            first_tile += len(request.boxes)
            first_item += len(request.records)
        render.end()

        if height <= target.lines:
            pixels = self._read(encoder, target, width, 0, height)
        else:
            pixels = self._read_in_bands(encoder, target, width, height)

        answers, places = [], iter(corners)
        for view, boxes, *_ in requests:
            tiles = [
                pixels[y : y + bottom - top, x : x + right - left]
                for (left, top, right, bottom), (x, y) in zip(boxes, places, strict=False)
            ]
            for ids in tiles:  # the shader counts triangles from the start of a page, not of their own mesh
                ids[..., 3] -= view.scene.first_triangle.take(view.table.drawable.take(ids[..., 0]))
            answers.append(tiles)
        return answers

    def mark(self, request: TileDraws, inside: Array) -> Array:
        """Which items have a pixel where the mask `inside` covers the request's one box, hidden or not.

        Instead of True, the mask may hold one more than the bits of the farthest depth that counts at that pixel.
        """
        gpu = self._gpu
        ((x, y),), width, height = _pack_shelves(request.boxes)
        mask = np.zeros((height, _MARGIN + width), np.uint32)
        mask[y : y + inside.shape[0], _MARGIN + x : _MARGIN + x + inside.shape[1]] = inside
        size = mask.shape[1], mask.shape[0]
        lasso = gpu.texture(size, "r32uint", wgpu.TextureUsage.TEXTURE_BINDING | wgpu.TextureUsage.COPY_DST)
        gpu.queue.write_texture({"texture": lasso}, mask.data, {"bytes_per_row": 4 * size[0]}, (*size, 1))
        marks = gpu.buffer(4 * len(request.records), wgpu.BufferUsage.STORAGE | wgpu.BufferUsage.COPY_SRC)
        readback = gpu.buffer(marks.size, wgpu.BufferUsage.MAP_READ)

        encoder = gpu.device.create_command_encoder()
        render = self._begin(encoder, self._target(width, height), [request])
        render.set_bind_group(3, gpu.layouts.bind(gpu.layouts.lasso, lasso.create_view(), marks))
        _set_tile(render, request.view, request.boxes[0], (x, y))
        draws = DrawEncoder(self._pipelines, render, (Variant.MARKS, Variant.MARKS))
        for draw in request.draws:
            draws.draw(request.view, draw)
        render.end()
        encoder.copy_buffer_to_buffer(marks, 0, readback, 0, marks.size)
        gpu.queue.submit([encoder.finish()])
        return gpu.read(readback, marks.size)[: len(request.records)] > 0

    def warm(self, view: ViewResources) -> None:
        """Compile the pipelines that a view needs and draw with them, so the first touch is not the slow one."""
        table, warm = view.table, self._pipelines.warm
        if table.count > 2 * view.warmed_rows:  # a new or much larger scene; small edits can wait for a pick
            view.warmed_rows = table.count
            table.update_bvh()
        for shader in view.scene.shaders.keys() - warm:
            uses = view.scene.shader_number.take(table.drawable[: table.count]) == view.scene.shaders[shader]
            row = np.flatnonzero(uses & (table.drawn_scope[: table.count] > 0))[:1]
            if len(row):
                request = tile_draws(view, [(0, 0, 1, 1)], Items.of(0, row, 0, 0, 1))
                request.draws.append(request.draws[0]._replace(variant=1 - request.draws[0].variant))
                self.run([request])
                warm.add(shader)

    def _begin(
        self, encoder: wgpu.GPUCommandEncoder, target: _Target, requests: Sequence[TileDraws]
    ) -> wgpu.GPURenderPassEncoder:
        words = [request.records for request in requests]
        self._items.fill(words[0] if len(words) == 1 else np.concatenate(words))
        render = encoder.begin_render_pass(**target.attachments)
        render.set_vertex_buffer(0, self._items.buffer)
        return render

    def _read(self, encoder: wgpu.GPUCommandEncoder, target: _Target, width: int, top: int, height: int) -> Array:
        """Submit the encoder, and return these lines of the target. They may be padded on the right."""
        stride = -(-width * _PIXEL_BYTES // ROW_ALIGNMENT) * ROW_ALIGNMENT
        source: Any = {"texture": target.texture, "origin": (_MARGIN, top, 0)}
        encoder.copy_texture_to_buffer(source, {"buffer": target.readback, "bytes_per_row": stride}, (width, height, 1))
        self._gpu.queue.submit([encoder.finish()])
        return self._gpu.read(target.readback, stride * height).reshape(height, -1, 4)

    def _read_in_bands(self, encoder: wgpu.GPUCommandEncoder, target: _Target, width: int, height: int) -> Array:
        self._gpu.queue.submit([encoder.finish()])
        pixels = np.empty((height, width, 4), np.uint32)
        for top in range(0, height, target.lines):
            band = pixels[top : top + target.lines]
            band[:] = self._read(self._gpu.device.create_command_encoder(), target, width, top, len(band))[:, :width]
        return pixels

    def _target(self, width: int, height: int) -> _Target:
        """A target no larger than it need be, since all of it is cleared."""
        if width * height <= _KEPT_PIXELS and width <= _SHELF:
            width, height = max(16, 1 << (width - 1).bit_length()), max(2, 1 << (height - 1).bit_length())
        target = self._targets.get((width, height))
        if target is None:
            size = _MARGIN + width, height
            texture = self._gpu.texture(size, ID_FORMAT, wgpu.TextureUsage.COPY_SRC)
            attachments = {
                "color_attachments": [{"view": texture.create_view(), "load_op": "clear", "store_op": "store"}],
                "depth_stencil_attachment": {
                    "view": self._gpu.texture(size, DEPTH_FORMAT).create_view(),
                    "depth_clear_value": 0.0,
                    "depth_load_op": "clear",
                    "depth_store_op": "discard",
                },
            }
            line_bytes = width * _PIXEL_BYTES + ROW_ALIGNMENT
            lines = min(height, _READ_BYTES // line_bytes)
            readback = self._gpu.buffer(line_bytes * lines, wgpu.BufferUsage.MAP_READ)
            target = _Target(texture, attachments, readback, lines)
            if width * height <= _KEPT_PIXELS and width <= _SHELF:
                self._targets[width, height] = target
        return target


def _pack_shelves(boxes: Sequence[Box]) -> tuple[list[tuple[int, int]], int, int]:
    """Shelf packing: each box's corner on the target, and the size they fill.

    A box moves by even numbers of pixels, so that the GPU's 2x2 blocks, and so its mip levels, are the picture's.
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


def _set_tile(render: wgpu.GPURenderPassEncoder, view: ViewResources, box: Box, corner: tuple[int, int]) -> None:
    left, top, right, bottom = box
    x, y = _MARGIN + corner[0], corner[1]
    render.set_viewport(x - left, y - top, view.viewpoint.width, view.viewpoint.height, 0, 1)
    render.set_scissor_rect(x, y, right - left, bottom - top)
