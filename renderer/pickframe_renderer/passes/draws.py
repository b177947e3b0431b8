"""From sorted items to the fewest draw calls."""

from typing import NamedTuple

import numpy as np
import wgpu

from pickframe_common.types import Array
from pickframe_renderer.drawables.geometry import CLUSTER
from pickframe_renderer.drawables.items import Items

from .pipelines import Job, Pipelines
from .view_resources import Stage

# Bits of an item's last word in scene.wgsl.
INDEXED, FRONT_ONLY, BACK_ONLY = 1 << 29, 1 << 30, 1 << 31


class Draw(NamedTuple):
    """Consecutive items that need the same state."""

    tile: int
    job: int  # its place in the pass's list of jobs
    texture: int
    shape: int
    start: int
    end: int
    triangles: int
    first_triangle: int  # or -1, for a draw without the index buffer


def gpu_items(stage: Stage, items: Items) -> Array:
    """The (n, 4) uint32 items of scene.wgsl."""
    words = items.columns[1:].T.astype(np.uint32, order="C")
    np.add(
        items.first,
        stage.assets.first_triangle.take(stage.rows.shape.take(items.row)),
        out=words[:, 2],
        casting="unsafe",
    )
    return words


def draws_of(stage: Stage, items: Items, job: Array, texture: Array, first_triangle: Array | int = -1) -> list[Draw]:
    """Group items, without reordering them."""
    if not len(items):
        return []
    shape = stage.rows.shape.take(items.row)
    state = np.empty((6, len(items)), np.int64)
    state[0], state[1], state[2], state[3] = items.tile, job, texture, first_triangle
    state[4], state[5] = stage.assets.binding_number.take(shape), shape
    if np.maximum.reduce(items.count) > CLUSTER:  # short items are padded to the longest in their draw
        state[4] += (items.count > CLUSTER) * items.count << 32
    starts = [0]
    if len(items) > 1:
        starts += (np.logical_or.reduce(state[:5, 1:] != state[:5, :-1]).nonzero()[0] + 1).tolist()
    tiles, jobs, textures, firsts, _, shapes = state.take(starts, 1).tolist()
    counts = np.maximum.reduceat(items.count, starts).tolist()
    return list(map(Draw, tiles, jobs, textures, shapes, starts, [*starts[1:], len(items)], counts, firsts))


class Recorder:
    """Issues draws to a render pass, skipping state that is already set."""

    def __init__(self, pipelines: Pipelines, render: wgpu.GPURenderPassEncoder, jobs: tuple[Job, ...]) -> None:
        self._pipelines = pipelines
        self._render = render
        self._jobs = jobs
        self._pipeline: object = None
        self._indices: object = None
        self._groups: list[object] = [None, None, None]

    def draw(self, stage: Stage, draw: Draw, offset: int = 0) -> None:
        """`offset` is where the items that `draw` counts from begin in the vertex buffer."""
        render, binding = self._render, stage.assets.bindings[draw.shape]
        pipeline = self._pipelines.scene(self._jobs[draw.job], binding.kind, draw.texture > 0, stage.headlit)
        if pipeline is not self._pipeline:
            render.set_pipeline(pipeline)
            self._pipeline = pipeline
        for number, group in enumerate((stage.group, binding.group, stage.assets.textures[draw.texture])):
            if group is not self._groups[number]:
                render.set_bind_group(number, group)
                self._groups[number] = group
        if draw.first_triangle < 0:
            render.draw(3 * draw.triangles, draw.end - draw.start, 0, offset + draw.start)
            return
        if binding.page.indices is not self._indices:
            render.set_index_buffer(binding.page.indices, "uint32")
            self._indices = binding.page.indices
        render.draw_indexed(3 * draw.triangles, draw.end - draw.start, 3 * draw.first_triangle, 0, offset + draw.start)
