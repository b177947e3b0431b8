"""Outlines. Each is drawn as a mask in a tile of its own, as the ID pass draws a pointer's, and widened into a line.

The bounds of a host's objects are unknown, so a host draws the whole view's ids, and the masks are made from those.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import wgpu

from pickframe_common.types import Array
from pickframe_renderer.drawables.items import Items
from pickframe_renderer.drawables.table import PHASE_SHIFT
from pickframe_renderer.resources.buffers import GrowingBuffer
from pickframe_renderer.resources.device import Gpu, begin_pass, cleared
from pickframe_renderer.spatial.rectangles import cut_to, sizes, widened
from pickframe_renderer.spatial.viewpoint import Box, Viewpoint

from .batching import DEPTH_ONLY, DrawEncoder, batch, item_records, stack_layers, use_indices
from .culling import cull
from .host_pass import explaining_refusals
from .outline_areas import Area, Outlines
from .pipelines import DEPTH_FORMAT, ID_FORMAT, MASK_FORMAT, NEAREST_FORMAT, SAMPLES, Variant, pipelines_of
from .sorting import in_draw_order, sort_keys
from .tile_targets import MARGIN, pack_shelves
from .view_resources import ViewResources

ANY_ELEMENT = 0xFFFFFFFF  # as in outline_host.wgsl
WIDTH = 3
"""The width of an outline, in logical pixels."""

_BY_PHASE = Variant.OPAQUE_OUTLINE, Variant.OUTLINE, Variant.OUTLINE, Variant.LAYER_OUTLINE, Variant.ON_TOP_OUTLINE
_VARIANTS = *_BY_PHASE, Variant.STACK_OUTLINE
"""By render phase."""
_ATLAS_PIXELS = 2**20  # of tiles that share a pass
_ATLAS_TILES = 256
_STEP = 64  # pixels by which a target grows, so that it is seldom replaced as things move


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


class OutlinePass:
    """The outlines of one view. `update` draws their masks, and `encode` their lines in the colour pass."""

    def __init__(self, gpu: Gpu) -> None:
        self._gpu, self._pipelines = gpu, pipelines_of(gpu)
        self._items, self._patches, self._lines = (GrowingBuffer(gpu, wgpu.BufferUsage.VERTEX) for _ in range(3))
        self._marks = GrowingBuffer(gpu, wgpu.BufferUsage.STORAGE)
        self._outlines: Outlines | None = None
        self._textures: dict[object, wgpu.GPUTextureView] = {}
        self._spares: dict[object, wgpu.GPUTextureView] = {}  # the last frame's
        self._draws: list[tuple[wgpu.GPUTextureView, int]] = []  # each atlas's result, and its number of patches
        self._width = 0.0
        self._arrangement: object = None
        self.patches = np.zeros((0, 4), np.intp)
        """The boxes of pixels that hold the lines."""

    def update(self, view: ViewResources, visible: Box, hosts: Sequence[HostPicture], changed: Array) -> Array:
        """Call this while the table has outlines, and its billboards face this view's camera.

        Given the boxes of pixels in which things have `changed`, it returns those in which the lines may have.
        """
        if self._outlines is None or self._outlines.source is not view.table.outlines:
            self._outlines = Outlines(view.table)
        self._width = max(WIDTH * view.viewpoint.pixel_ratio, 1.0)
        reach = math.ceil(self._width)
        hosted = {number for host in hosts for number in self._outlines.numbers(host.things).tolist()}
        areas = self._outlines.areas(view.viewpoint, visible, reach, hosted)
        chosen = {row: elements.tobytes() for row, elements in view.table.outlined.items()}
        arrangement = view.table.outlines, chosen, [area.box for area in areas]
        # A mask that moves in its atlas rounds otherwise, and a host's things may have moved unseen.
        is_as_before = arrangement == self._arrangement and not hosts
        self._arrangement, nearby = None if hosts else arrangement, widened(changed, reach)
        if is_as_before and not any(sizes(cut_to(nearby, area.box)).any() for area in areas):
            return nearby[:0]
        self._spares, self._textures, self._draws = self._textures, {}, []
        atlases = _by_atlas(areas, self._gpu.texture_side)
        if lines := [self._draw_atlas(view, self._outlines, some, hosts) for some in atlases]:
            self._lines.fill(np.concatenate(lines))
        self._spares = {}
        old, self.patches = self.patches, np.concatenate([self.patches[:0], *(area.patches for area in areas)])
        return nearby if is_as_before else np.concatenate((old, self.patches))

    def encode(self, render: wgpu.GPURenderPassEncoder) -> None:
        """Blend the lines over the view that the pass has just drawn."""
        first = 0
        for nearest, count in self._draws:
            self._gpu.use(render, self._pipelines.outline("down", self._width), nearest)
            render.set_vertex_buffer(0, self._lines.buffer)
            render.draw(4, count, 0, first)
            first += count

    def _draw_atlas(
        self, view: ViewResources, outlines: Outlines, areas: list[Area], hosts: Sequence[HostPicture]
    ) -> Array:
        """Draw some outlines' masks and the first half of their widening. Returns the patches for the second half."""
        gutter = math.ceil(self._width)  # so that no line is made from a neighbouring tile
        boxes = np.array([area.box for area in areas])
        corners, width, height = pack_shelves(np.add(boxes, (-gutter, -gutter, gutter, gutter)).tolist())
        corners = [(x + gutter, y + gutter) for x, y in corners]
        width, height = (min(-(-side // _STEP) * _STEP, self._gpu.texture_side) for side in (MARGIN + width, height))
        size = width, height

        tile = np.arange(len(areas)).repeat([len(area.patches) for area in areas])
        patches, numbers = np.concatenate([area.patches for area in areas]), np.array([x.outline for x in areas])
        texels = patches + np.tile(np.add(corners, (MARGIN, 0)) - boxes[:, :2], 2).take(tile, 0)
        colors = outlines.colors.take(numbers.take(tile), 0)
        self._patches.fill(_patch_records(texels, size, texels, colors))

        encoder = self._gpu.device.create_command_encoder()
        mask, nearest = self._texture(size, MASK_FORMAT), self._texture(size, NEAREST_FORMAT, number=len(self._draws))
        samples, steps = self._texture(size, MASK_FORMAT, SAMPLES), [("across", mask, nearest)]
        color = cleared(samples)
        if self._gpu.is_opengl:  # where a shader cannot read samples
            color["resolve_target"] = mask
        else:
            steps.insert(0, ("resolve", samples, mask))
        render = begin_pass(encoder, [color], self._texture(size, DEPTH_FORMAT, SAMPLES))
        for area, (x, y) in zip(areas, corners, strict=True):
            for host in hosts:  # for every outline, since ours must not cover a host's inner outlines
                draw_host_mask(self._gpu, render, host, outlines, area, (MARGIN + x, y))
        self._draw_masks(render, view, outlines, areas, corners)
        render.set_scissor_rect(0, 0, *size)  # OpenGL resolves only what the last scissor lets through
        render.end()
        for entry, source, target in steps:
            render = encoder.begin_render_pass(color_attachments=[cleared(target)])
            self._gpu.use(render, self._pipelines.outline(entry, self._width), source)
            render.set_vertex_buffer(0, self._patches.buffer)
            render.draw(4, len(patches))
            render.end()
        self._gpu.queue.submit([encoder.finish()])
        self._draws.append((nearest, len(patches)))
        return _patch_records(patches, (view.viewpoint.width, view.viewpoint.height), texels, colors)

    def _draw_masks(
        self,
        render: wgpu.GPURenderPassEncoder,
        view: ViewResources,
        outlines: Outlines,
        areas: list[Area],
        corners: list[tuple[int, int]],
    ) -> None:
        table, layouts = view.table, self._gpu.layouts
        items, marks = _culled(view, outlines, areas)
        view.scene.sync_clusters(items.row)
        places, flags = stack_layers(view, items)
        items, marks = items.take(places), marks[places] * (flags != DEPTH_ONLY)
        phase, words = sort_keys(table, items) >> PHASE_SHIFT, item_records(view, items)
        words[:, 3] |= flags
        phase[flags == DEPTH_ONLY] = _VARIANTS.index(Variant.STACK_OUTLINE)
        first = use_indices(view, items, words, phase, large_too=False)
        self._items.fill(words)
        self._marks.fill(marks)
        render.set_vertex_buffer(0, self._items.buffer)
        render.set_bind_group(3, layouts.bind(layouts.outline, self._marks.buffer))
        draws, boxes = batch(view, items, phase, table.id_group.take(items.row), first), [area.box for area in areas]
        DrawEncoder(self._pipelines, render, _VARIANTS).draw_tiles(view, view.features(), draws, boxes, corners)

    def _texture(self, size: tuple[int, int], format: str, samples: int = 1, number: int = 0) -> wgpu.GPUTextureView:
        is_read = format != DEPTH_FORMAT and (samples == 1 or not self._gpu.is_opengl)
        key, usage = (size, format, samples, number), wgpu.TextureUsage.TEXTURE_BINDING * is_read
        if key not in self._textures:
            self._textures[key] = self._spares.get(key) or self._gpu.texture(size, format, usage, samples).create_view()
        return self._textures[key]


def _by_atlas(areas: list[Area], texture_side: int) -> Iterator[list[Area]]:
    """The areas in order, in groups whose tiles fit one target of a moderate size."""
    for start in range(0, len(areas), _ATLAS_TILES):
        waiting = [areas[start : start + _ATLAS_TILES]]
        while waiting:
            some = waiting.pop()
            _, width, height = pack_shelves([area.box for area in some])
            if len(some) == 1 or (width * height <= _ATLAS_PIXELS and height <= texture_side // 4):
                yield some
            else:
                waiting += some[len(some) // 2 :], some[: len(some) // 2]


def _culled(view: ViewResources, outlines: Outlines, areas: list[Area]) -> tuple[Items, Array]:
    """The items that may be outlined or may hide an outline, once per tile and in draw order, and their marks."""
    table, viewpoint = view.table, view.viewpoint
    frusta = np.concatenate([area.frusta for area in areas])
    items = cull(table, frusta, viewpoint.scope, viewpoint.pixel_padding, drawn=True)
    items.tile[:] = np.arange(len(areas)).repeat([len(area.frusta) for area in areas]).take(items.tile)
    items = in_draw_order(table, viewpoint, items)
    marks = outlines.marks(items, np.array([area.outline for area in areas]).take(items.tile))
    kept = np.diff(items.columns, prepend=-1).any(axis=0)
    # The line shows through glass, and what is on top is drawn over it, so neither changes its course.
    hides = table.drawable_metadata(items.row, "hides_outlines")
    material = table.materials.metadata.take(table.material.take(items.row))
    kept &= (marks > 0) | (hides & ~(material["is_glass"] | material["on_top"]))
    return items.where(kept), marks[kept]


def _patch_records(pixels: Array, size: tuple[int, int], texels: Array, colors: Array) -> Array:
    """The instances for outline.wgsl, of (n, 4) boxes in a viewport of some size."""
    clip = (2 * pixels / (size * 2) - 1) * (1, -1, 1, -1)
    return np.column_stack((clip, texels, colors)).astype(np.float32)
