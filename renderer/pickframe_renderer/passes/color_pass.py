"""The colour pass: draws every view into one antialiased frame."""

import weakref
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import wgpu

from pickframe_common.types import Array
from pickframe_renderer.drawables.drawable import Kind
from pickframe_renderer.drawables.items import Items
from pickframe_renderer.drawables.metadata import DOUBLE_SIDED
from pickframe_renderer.drawables.table import PHASE_SHIFT, Phase
from pickframe_renderer.resources.buffers import GrowingBuffer
from pickframe_renderer.resources.colors import Rgba, premultiplied
from pickframe_renderer.resources.device import Gpu
from pickframe_renderer.spatial.viewpoint import Box

from .draws import BACK_ONLY, FRONT_ONLY, INDEXED, Draw, Recorder, draws_of, gpu_items
from .pipelines import DEPTH_FORMAT, FRAME_FORMAT, SAMPLES, Job
from .sorting import batches, in_draw_order, interleaved
from .view_resources import Stage

_NOTHING: Rgba = (0.0, 0.0, 0.0, 0.0)
_JOBS = Job.PLAIN, Job.SOLID, Job.BLENDED, Job.BLENDED  # by phase
_UNINDEXED_UP_TO = 12  # triangles. Unindexed costs more vertices, but one draw then covers many geometries.
_SHARED = 32  # items of one geometry; this many are worth a draw of their own, however small it is


@dataclass
class _Plan:
    """A stage's list of draws. Moving things leaves the opaque part as it is."""

    opaque_items: GrowingBuffer
    blended_items: GrowingBuffer
    key: tuple[int, ...] = ()
    opaque: Sequence[Draw] = ()
    blended: Items | None = None


@dataclass(frozen=True)
class Painting:
    """A stage's draws for one frame: the opaque list, then the blended, each with its buffer of items."""

    stage: Stage
    box: Box
    background: Rgba | None
    covers: bool
    lists: tuple[tuple[wgpu.GPUBuffer, Sequence[Draw]], ...]


class ColorPass:
    def __init__(self, gpu: Gpu, size: tuple[int, int]) -> None:
        self.size = size
        self._gpu = gpu
        usage = wgpu.TextureUsage
        self._frame = gpu.texture(size, FRAME_FORMAT, usage.TEXTURE_BINDING | usage.COPY_SRC | usage.COPY_DST)
        self._frame_view = self._frame.create_view()
        self._samples = gpu.texture(size, FRAME_FORMAT, samples=SAMPLES).create_view()
        self._depth = gpu.texture(size, DEPTH_FORMAT, samples=SAMPLES).create_view()
        self._fills = GrowingBuffer(gpu, wgpu.BufferUsage.VERTEX)
        self._plans: weakref.WeakKeyDictionary[Stage, _Plan] = weakref.WeakKeyDictionary()

    def plan(self, stage: Stage, box: Box, background: Rgba | None, covers: bool) -> Painting:
        """Work out a stage's draws while its rows are posed for it. It `covers` what is beneath, or not."""
        plan = self._plans.get(stage)
        if plan is None:
            usage = wgpu.BufferUsage.VERTEX
            plan = self._plans[stage] = _Plan(GrowingBuffer(self._gpu, usage), GrowingBuffer(self._gpu, usage))
        key = stage.rows.layout, stage.assets.layout, stage.viewpoint.scope
        if key != plan.key:
            opaque, plan.blended = _everything(stage)
            plan.opaque = _prepare(stage, in_draw_order(stage.rows, stage.viewpoint, opaque), plan.opaque_items)
            plan.key = key
        blended: list[Draw] = []
        if plan.blended:
            ordered = in_draw_order(stage.rows, stage.viewpoint, plan.blended)
            blended = _prepare(stage, interleaved(stage.rows, stage.viewpoint, ordered), plan.blended_items)
        return Painting(
            stage,
            box,
            background,
            covers,
            ((plan.opaque_items.buffer, plan.opaque), (plan.blended_items.buffer, blended)),
        )

    def draw(self, views: Sequence[Painting], backdrop: Rgba) -> None:
        """Draw each view into its box, later ones on top."""
        encoder = self._gpu.device.create_command_encoder()
        cleared = premultiplied(backdrop)
        fills = [_fill(view, cleared) for view in views]
        if views and views[0].box == (0, 0, *self.size) and views[0].covers:
            cleared, fills[0] = fills[0], _NOTHING  # clearing is cheaper than filling
        self._fills.fill(np.array(fills, np.float32))
        for number, view in enumerate(views or [None]):
            last = number >= len(views) - 1
            color: Any = {
                "view": self._samples,
                "resolve_target": self._frame_view if last else None,
                "load_op": "load" if number else "clear",
                "store_op": "discard" if last else "store",
                "clear_value": cleared,
            }
            depth: Any = {
                "view": self._depth,
                "depth_clear_value": 0.0,
                "depth_load_op": "clear",
                "depth_store_op": "discard",
            }
            render = encoder.begin_render_pass(color_attachments=[color], depth_stencil_attachment=depth)
            if view:
                self._draw_view(render, view, None if fills[number] is _NOTHING else number)
                render.set_scissor_rect(0, 0, *self.size)  # OpenGL resolves only what the last scissor lets through
            render.end()
        # A pick waits for all the work before it, so no more than one frame may be in flight.
        self._gpu.queue.on_submitted_work_done_sync()
        self._gpu.queue.submit([encoder.finish()])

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
        device = self._gpu.device
        pipeline = self._gpu.pipelines.copy(target.format, over)
        entries: Any = [{"binding": 0, "resource": self._frame_view}]
        color: Any = {
            "view": target.create_view(mip_level_count=1),
            "load_op": "load" if over else "clear",
            "store_op": "store",
        }
        encoder = device.create_command_encoder()
        render = encoder.begin_render_pass(color_attachments=[color])
        render.set_pipeline(pipeline)
        render.set_bind_group(0, device.create_bind_group(layout=pipeline.get_bind_group_layout(0), entries=entries))
        render.draw(3)
        render.end()
        self._gpu.queue.submit([encoder.finish()])

    def _draw_view(self, render: wgpu.GPURenderPassEncoder, painting: Painting, fill: int | None) -> None:
        left, top, right, bottom = painting.box
        x, y = max(left, 0), max(top, 0)
        render.set_viewport(left, top, right - left, bottom - top, 0, 1)
        render.set_scissor_rect(x, y, min(right, self.size[0]) - x, min(bottom, self.size[1]) - y)
        if fill is not None:
            render.set_pipeline(self._gpu.pipelines.fill(blend=not painting.covers))
            render.set_vertex_buffer(0, self._fills.buffer)
            render.draw(3, 1, 0, fill)
        recorder = Recorder(self._gpu.pipelines, render, _JOBS)
        for buffer, draws in painting.lists:
            render.set_vertex_buffer(0, buffer)
            for draw in draws:
                recorder.draw(painting.stage, draw)


def _fill(painting: Painting, backdrop: Rgba) -> Rgba:
    """The premultiplied colour that a view starts from."""
    own = premultiplied(painting.background) if painting.background else _NOTHING
    if not painting.covers:
        return own
    red, green, blue, alpha = (top + under * (1 - own[3]) for top, under in zip(own, backdrop, strict=True))
    return red, green, blue, alpha


def _everything(stage: Stage) -> tuple[Items, Items]:
    """The opaque items and the blended items of all that the stage's camera may see."""
    rows = stage.rows
    row = np.flatnonzero(rows.drawn_scope[: rows.count] & stage.viewpoint.scope)
    shape = rows.shapes.facts.take(rows.shape.take(row))
    blended = rows.batch.take(row) >> PHASE_SHIFT >= Phase.GLASS
    # Points and lines need an item each only to be sorted. Otherwise one item runs through them all.
    whole = (shape["kind"] >= Kind.POINTS) & ~blended & ~rows.mixed.take(row)
    copies = np.where(whole, 1, shape["count"])
    triangles = np.where(whole, shape["count"], 1) * shape["triangles"]
    element = np.arange(copies.sum()) - np.repeat(copies.cumsum() - copies, copies)
    items = Items.of(0, row.repeat(copies), element, 0, triangles.repeat(copies))
    blended = batches(rows, items) >> PHASE_SHIFT >= Phase.GLASS
    return items.where(~blended), items.where(blended)


def _prepare(stage: Stage, items: Items, buffer: GrowingBuffer) -> list[Draw]:
    """Send sorted items to the GPU, and return their draws."""
    rows = stage.rows
    phase = batches(rows, items) >> PHASE_SHIFT
    material = rows.material.take(items.row)
    shape = rows.shape.take(items.row)
    kind = rows.shapes.facts["kind"].take(shape)
    mesh = kind <= Kind.INSTANCES
    shared = (np.bincount(shape) >= _SHARED).take(shape) & (phase < Phase.GLASS)
    indexed = mesh & (shared | (items.count > _UNINDEXED_UP_TO))
    words = gpu_items(stage, items)
    words[indexed, 3] |= INDEXED
    first = np.where(indexed, stage.assets.first_triangle.take(shape), -1)
    texture, style = (rows.materials.facts[name].take(material) for name in ("texture", "style"))

    # A glass body shows its far side through its near side, so it is drawn twice: back faces first.
    twice = (phase == Phase.GLASS) & (style & DOUBLE_SIDED > 0) & mesh & (items.count > 2)
    if twice.any():
        places = np.arange(len(items)).repeat(twice + 1)
        items = items.take(places)
        words, phase, texture, first = (column[places] for column in (words, phase, texture, first))
        pairs = np.flatnonzero(twice[places])
        words[pairs[0::2], 3] |= BACK_ONLY
        words[pairs[1::2], 3] |= FRONT_ONLY
    buffer.fill(words)
    return draws_of(stage, items, np.minimum(phase, Phase.GLASS), texture, first)
