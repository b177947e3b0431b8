"""The ID pass: draws the few candidates under each pointer into a tile of its own, and reads all back at once.

A tile is the real picture's viewport, shifted so that the wanted pixels fall on the tile and scissored to
them. Narrowing the projection instead would round edges differently from the picture.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import wgpu

from pickframe_common.types import Array
from pickframe_renderer import limits
from pickframe_renderer.drawables.items import Items
from pickframe_renderer.drawables.table import SHADER_SHIFT
from pickframe_renderer.resources.buffers import GrowingBuffer
from pickframe_renderer.resources.device import ROW_ALIGNMENT, Gpu
from pickframe_renderer.spatial.viewpoint import Box

from .draws import DrawEncoder
from .pipelines import DEPTH_FORMAT, ID_FORMAT, Variant, pipelines_of
from .tiles import SeenLayers, TileDraws, tile_draws
from .view_resources import ViewResources

_MARGIN = 64  # pixels left of the tiles; nearer the edge, Mesa drops whole tiles of very wide frames
_SHELF = 1024  # pixels of tiles side by side before the next shelf starts
_KEPT_PIXELS = 2**16  # a larger target is not kept for the next pass
_PIXEL_BYTES = 16
_READ_BYTES = 2**27  # read back at once; the pixels of a very large window fit in no one buffer
_VARIANTS = Variant.IDS, Variant.LAYER_IDS


class _Target(NamedTuple):
    """An ID texture, perhaps a second for surfaces, their depth buffer, and the buffer that reads them back."""

    textures: list[wgpu.GPUTexture]
    attachments: dict[str, Any]
    readback: wgpu.GPUBuffer
    lines: int  # of pixels, that `readback` holds


class IdPass:
    """Draws tiles side by side into one small target, and reads them back."""

    def __init__(self, gpu: Gpu) -> None:
        self._gpu = gpu
        self._pipelines = pipelines_of(gpu)
        self._items = GrowingBuffer(gpu, wgpu.BufferUsage.VERTEX)
        self._targets: dict[tuple[int, int, int], _Target] = {}

    def run(self, requests: Sequence[TileDraws]) -> list[list[Array]]:
        """Each request's tiles, as (h, w, 4) uint32 in the layout of id_pass.wgsl, or (h, w, 8) with the surfaces.

        For pointers this is one pass, one submit and one readback.
        """
        has_surfaces = any(request.view.table.displaces for request in requests)
        seen = {place: layers for place, request in enumerate(requests) if (layers := SeenLayers.of(request))}
        if not seen:
            return self._run(requests, has_surfaces)
        extra = [layers.request for layers in seen.values()]
        if _pack_shelves([box for request in (*requests, *extra) for box in request.boxes])[2] <= limits.FRAME_SIDE:
            answers = self._run([*requests, *extra], has_surfaces)
        else:
            answers = self._run(requests, has_surfaces) + self._run(extra, has_surfaces)
        for (place, layers), tiles in zip(seen.items(), answers[len(requests) :], strict=True):
            layers.show_through(answers[place], tiles)
        return answers[: len(requests)]

    def _run(self, requests: Sequence[TileDraws], has_surfaces: bool) -> list[list[Array]]:
        corners, width, height = _pack_shelves([box for request in requests for box in request.boxes])
        target = self._target(width, height, 1 + has_surfaces)
        encoder = self._gpu.device.create_command_encoder()
        render = self._begin(encoder, target, requests)
        draws = DrawEncoder(self._pipelines, render, _VARIANTS)
        first_tile = first_item = 0
        for request in requests:
            tile, features = -1, request.view.features(has_surfaces=has_surfaces)
            for draw in request.draws:
                if draw.tile != tile:
                    tile = draw.tile
                    _set_tile(render, request.view, request.boxes[tile], corners[first_tile + tile])
                draws.draw(request.view, features, draw, first_item)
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
        render = self._begin(encoder, self._target(width, height, 1), [request])
        render.set_bind_group(3, gpu.layouts.bind(gpu.layouts.lasso, lasso.create_view(), marks))
        _set_tile(render, request.view, request.boxes[0], (x, y))
        draws = DrawEncoder(self._pipelines, render, (Variant.MARKS, Variant.MARKS))
        for draw in request.draws:
            draws.draw(request.view, request.view.features(), draw)
        render.end()
        encoder.copy_buffer_to_buffer(marks, 0, readback, 0, marks.size)
        gpu.queue.submit([encoder.finish()])
        return gpu.read(readback, marks.size)[: len(request.records)] > 0

    def warm(self, view: ViewResources) -> None:
        """Compile the pipelines that a view needs and draw with them, so the first touch is not the slow one."""
        table = view.table
        if table.count > 2 * view.warmed_rows:  # a new or much larger scene; small edits can wait for a pick
            view.warmed_rows = table.count
            table.update_bvh()
        scene, features = view.scene, view.features(has_surfaces=table.displaces)
        state = scene.version, table.draw_list_version, features
        plain_are_warm = all((shader, features) in self._pipelines.of(None).warm for shader in scene.shaders)
        if state == view.warmed or (plain_are_warm and not table.has_shaders):
            return
        view.warmed, shaders = state, list(scene.shaders)
        rows = np.flatnonzero(table.drawn_scope[: table.count])
        users = table.id_group.take(rows) >> SHADER_SHIFT
        kinds = users * len(shaders) + scene.shader_number.take(table.drawable.take(rows))
        for row in rows.take(np.unique(kinds, return_index=True)[1]).tolist():
            shader = shaders[scene.shader_number[table.drawable[row]]]
            warm = self._pipelines.of(scene.materials[table.id_group.item(row)].user).warm
            if (shader, features) not in warm:
                request = tile_draws(view, [(0, 0, 1, 1)], Items.of(0, np.array([row]), 0, 0, 1))
                request.draws.append(request.draws[0]._replace(variant=1 - request.draws[0].variant))
                self.run([request])
                warm.add((shader, features))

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
        for number, texture in enumerate(target.textures):
            source: Any = {"texture": texture, "origin": (_MARGIN, top, 0)}
            destination: Any = {"buffer": target.readback, "offset": number * stride * height, "bytes_per_row": stride}
            encoder.copy_texture_to_buffer(source, destination, (width, height, 1))
        self._gpu.queue.submit([encoder.finish()])
        count = len(target.textures)
        pixels = self._gpu.read(target.readback, count * stride * height).reshape(count, height, -1, 4)
        return np.concatenate(pixels, axis=2) if count > 1 else pixels[0, :]

    def _read_in_bands(self, encoder: wgpu.GPUCommandEncoder, target: _Target, width: int, height: int) -> Array:
        self._gpu.queue.submit([encoder.finish()])
        pixels = np.empty((height, width, 4 * len(target.textures)), np.uint32)
        for top in range(0, height, target.lines):
            band = pixels[top : top + target.lines]
            band[:] = self._read(self._gpu.device.create_command_encoder(), target, width, top, len(band))[:, :width]
        return pixels

    def _target(self, width: int, height: int, count: int) -> _Target:
        """A target no larger than it need be, since all of it is cleared."""
        if width * height <= _KEPT_PIXELS and width <= _SHELF:
            width, height = max(16, 1 << (width - 1).bit_length()), max(2, 1 << (height - 1).bit_length())
        target = self._targets.get((width, height, count))
        if target is None:
            size = _MARGIN + width, height
            textures = [self._gpu.texture(size, ID_FORMAT, wgpu.TextureUsage.COPY_SRC) for _ in range(count)]
            attachments = {
                "color_attachments": [
                    {"view": each.create_view(), "load_op": "clear", "store_op": "store"} for each in textures
                ],
                "depth_stencil_attachment": {
                    "view": self._gpu.texture(size, DEPTH_FORMAT).create_view(),
                    "depth_clear_value": 0.0,
                    "depth_load_op": "clear",
                    "depth_store_op": "discard",
                },
            }
            line_bytes = count * (width * _PIXEL_BYTES + ROW_ALIGNMENT)
            lines = min(height, _READ_BYTES // line_bytes)
            readback = self._gpu.buffer(line_bytes * lines, wgpu.BufferUsage.MAP_READ)
            target = _Target(textures, attachments, readback, lines)
            if width * height <= _KEPT_PIXELS and width <= _SHELF:
                self._targets[width, height, count] = target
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
