"""The ID pass: draws the few candidates under each pointer into a tile of its own, and reads all back at once.

A tile is the real picture's viewport, shifted so that the wanted pixels fall on the tile and scissored to
them. Narrowing the projection instead would round edges differently from the picture.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import wgpu

from pickframe_common.types import Array
from pickframe_renderer.drawables.items import Items
from pickframe_renderer.drawables.table import PHASE_SHIFT, Phase
from pickframe_renderer.resources.buffers import GrowingBuffer
from pickframe_renderer.resources.device import ROW_ALIGNMENT, Gpu
from pickframe_renderer.spatial.viewpoint import Box

from .draws import Draw, Recorder, draws_of, gpu_items
from .pipelines import DEPTH_FORMAT, ID_FORMAT, Job
from .sorting import in_draw_order
from .view_resources import Stage

_MARGIN = 64  # pixels left of the tiles; nearer the edge, Mesa drops whole tiles of very wide frames
_SHELF = 1024  # pixels of tiles side by side before the next shelf starts
_KEPT_PIXELS = 2**16  # a larger target is not kept for the next pass
_PIXEL_BYTES = 16
_READ_BYTES = 2**27  # read back at once; the pixels of a very large window fit in no one buffer
_JOBS = Job.IDS, Job.LAYER_IDS
_LAYERED = Phase.LAYERED << PHASE_SHIFT


@dataclass(slots=True)
class Request:
    """Tiles of one stage. Make it while the stage's rows are posed for its camera."""

    stage: Stage
    boxes: Sequence[Box]
    items: Items  # in draw order; `tile` counts in `boxes`
    words: Array
    draws: list[Draw]

    @staticmethod
    def of(stage: Stage, boxes: Sequence[Box], items: Items) -> "Request":
        rows = stage.rows
        items = in_draw_order(rows, stage.viewpoint, items)
        row = items.row
        if stage.assets.reshaped:
            stage.assets.sync_clusters(row)
        draws = draws_of(stage, items, rows.batch.take(row) == _LAYERED, rows.alpha_texture.take(row))
        return Request(stage, boxes, items, gpu_items(stage, items), draws)


class Tile(NamedTuple):
    """What was drawn in one box."""

    pixels: Array  # (h, w, 4) uint32: `base` + the place in the request's items, or 0; triangle; depth's bits
    base: int


class _Target(NamedTuple):
    texture: wgpu.GPUTexture
    attachments: dict[str, Any]
    readback: wgpu.GPUBuffer
    lines: int  # of pixels, that `readback` holds


class IdPass:
    def __init__(self, gpu: Gpu) -> None:
        self._gpu = gpu
        self._items = GrowingBuffer(gpu, wgpu.BufferUsage.VERTEX)
        self._targets: dict[tuple[int, int], _Target] = {}

    def run(self, requests: Sequence[Request]) -> list[list[Tile]]:
        """One pass for all the tiles of all the requests, and up to `_READ_BYTES`, one submit and one readback."""
        corners, width, height = _shelve([box for request in requests for box in request.boxes])
        target = self._target(width, height)
        encoder = self._gpu.device.create_command_encoder()
        render = self._begin(encoder, target, requests)
        recorder = Recorder(self._gpu.pipelines, render, _JOBS)
        first_tile = first_item = 0
        for request in requests:
            tile = -1
            for draw in request.draws:
                if draw.tile != tile:
                    tile = draw.tile
                    _aim(render, request.stage, request.boxes[tile], corners[first_tile + tile])
                recorder.draw(request.stage, draw, first_item)
            first_tile += len(request.boxes)
            first_item += len(request.words)
        render.end()

        if height <= target.lines:
            pixels = self._read(encoder, target, width, 0, height)
        else:
            pixels = self._read_in_bands(encoder, target, width, height)

        answers, places, base = [], iter(corners), 1
        for request in requests:
            answers.append(
                [
                    Tile(pixels[y : y + bottom - top, x : x + right - left], base)
                    for (left, top, right, bottom), (x, y) in zip(request.boxes, places, strict=False)
                ]
            )
            base += len(request.words)
        return answers

    def mark(self, request: Request, inside: Array) -> Array:
        """Which items have a pixel where the mask `inside` covers the request's one box, hidden or not."""
        gpu = self._gpu
        ((x, y),), width, height = _shelve(request.boxes)
        mask = np.zeros((height, _MARGIN + width), np.uint8)
        mask[y : y + inside.shape[0], _MARGIN + x : _MARGIN + x + inside.shape[1]] = inside
        size = mask.shape[1], mask.shape[0]
        lasso = gpu.texture(size, "r8uint", wgpu.TextureUsage.TEXTURE_BINDING | wgpu.TextureUsage.COPY_DST)
        gpu.queue.write_texture({"texture": lasso}, mask.data, {"bytes_per_row": size[0]}, (*size, 1))
        marks = gpu.buffer(4 * len(request.words), wgpu.BufferUsage.STORAGE | wgpu.BufferUsage.COPY_SRC)
        readback = gpu.buffer(marks.size, wgpu.BufferUsage.MAP_READ)

        encoder = gpu.device.create_command_encoder()
        render = self._begin(encoder, self._target(width, height), [request])
        render.set_bind_group(3, gpu.pipelines.group(gpu.pipelines.lasso_layout, lasso.create_view(), marks))
        _aim(render, request.stage, request.boxes[0], (x, y))
        recorder = Recorder(gpu.pipelines, render, (Job.MARKS, Job.MARKS))
        for draw in request.draws:
            recorder.draw(request.stage, draw)
        render.end()
        encoder.copy_buffer_to_buffer(marks, 0, readback, 0, marks.size)
        gpu.queue.submit([encoder.finish()])
        return gpu.read(readback, marks.size)[: len(request.words)] > 0

    def warm(self, stage: Stage) -> None:
        """Compile the pipelines that a stage needs and draw with them, so the first touch is not the slow one."""
        rows, warm = stage.rows, self._gpu.pipelines.warm
        if rows.count > 2 * stage.indexed_rows:  # a new or much larger scene; small edits can wait for a pick
            stage.indexed_rows = rows.count
            rows.prepare()
        for kind in stage.assets.kinds - warm:
            kinds = rows.shapes.facts["kind"].take(rows.shape[: rows.count])
            row = np.flatnonzero((kinds == kind) & (rows.drawn_scope[: rows.count] > 0))[:1]
            if len(row):
                request = Request.of(stage, [(0, 0, 1, 1)], Items.of(0, row, 0, 0, 1))
                request.draws = [request.draws[0]._replace(job=job) for job in range(len(_JOBS))]
                self.run([request])
                warm.add(kind)

    def _begin(
        self, encoder: wgpu.GPUCommandEncoder, target: _Target, requests: Sequence[Request]
    ) -> wgpu.GPURenderPassEncoder:
        words = [request.words for request in requests]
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


def _shelve(boxes: Sequence[Box]) -> tuple[list[tuple[int, int]], int, int]:
    """Each box's corner on the target, and the size they fill.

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


def _aim(render: wgpu.GPURenderPassEncoder, stage: Stage, box: Box, corner: tuple[int, int]) -> None:
    left, top, right, bottom = box
    x, y = _MARGIN + corner[0], corner[1]
    render.set_viewport(x - left, y - top, stage.viewpoint.width, stage.viewpoint.height, 0, 1)
    render.set_scissor_rect(x, y, right - left, bottom - top)
