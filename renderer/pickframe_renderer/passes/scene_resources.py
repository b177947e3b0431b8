"""One app's GPU copies of a scene's drawables, textures and uniforms."""

import itertools
import weakref
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import wgpu

from pickframe_common.types import Array
from pickframe_renderer.columns import grown
from pickframe_renderer.drawables.drawable import Binding, Drawable
from pickframe_renderer.drawables.table import RowTable
from pickframe_renderer.resources.device import Gpu
from pickframe_renderer.resources.face_colors import FaceColorBuffer, face_color_wgsl
from pickframe_renderer.resources.mesh_pool import MeshPool

from .finish_groups import FinishGroups
from .material_groups import MaterialGroups
from .pipelines import DrawableShader

_MOVED_AT_ONCE = 64  # meshes out of retired pages in one sync; a larger edit moves more, in step with its own cost


@dataclass(eq=False)
class DrawState:
    """A shader with its bind group. One draw call can cover all the drawables that share one."""

    number: int
    shader: DrawableShader
    group: wgpu.GPUBindGroup


class BoundDrawable(NamedTuple):
    """A drawable, with all that a draw of it needs."""

    drawable: Drawable
    binding: Binding
    state: DrawState


class SceneResources:
    """The resources that all views of one scene share, indexed by the table's own slots."""

    def __init__(self, gpu: Gpu, table: RowTable) -> None:
        self.table = table
        self.drawables: dict[int, BoundDrawable] = {}  # by slot, and for a row with face colours by minus the row
        self.materials = MaterialGroups(gpu, table)
        self.finishes = FinishGroups(gpu, table)
        self.shaders: dict[DrawableShader, int] = {}  # each that has been used, with a number for it
        self.first_triangle = np.zeros(1, np.uint32)  # in its page of the mesh pool
        self.first_vertex = np.zeros(1, np.uint32)
        self.is_pooled = np.zeros(1, bool)
        self.state_number = np.zeros(1, np.int64)
        self.shader_number = np.zeros(1, np.int32)
        self.version = 0  # rises when a drawable moves to other buffers
        self._page = np.zeros(1, np.int64)  # its number, or 0
        self._gpu = gpu
        self._pool = MeshPool(gpu)
        self._no_buffer = gpu.buffer(0, wgpu.BufferUsage.STORAGE)
        self._states: weakref.WeakValueDictionary[object, DrawState] = weakref.WeakValueDictionary()
        self._numbers = itertools.count()
        self._unordered: set[int] = set()  # slots whose cluster order on the GPU may be out of date
        self._drawable_serial = -1
        self._face_colors: dict[int, FaceColorBuffer] = {}  # by row
        self._colored_at = -1, -1  # the serial of the table's `restyled`, and the `version`

    def sync(self) -> None:
        drawables = self.table.drawables
        if self._drawable_serial != drawables.journal.serial:
            if len(self.first_triangle) < len(drawables.metadata):
                for name in ("first_triangle", "first_vertex", "is_pooled", "state_number", "shader_number", "_page"):
                    setattr(self, name, grown(getattr(self, name), len(drawables.metadata)))
            bound = dropped = 0
            for slot, drawable in drawables.changes_since(self._drawable_serial):
                if drawable is None:
                    self.drawables.pop(slot, None)
                    self._unordered.discard(slot)
                    self._page[slot] = 0
                    dropped += 1
                else:
                    self._bind(slot, drawable)
                    bound += 1
            self._compact(_MOVED_AT_ONCE + bound + dropped // 8)
            self._drawable_serial = drawables.journal.serial
        if self.table.face_colors or self._face_colors:
            self._sync_face_colors()
        self.materials.sync()

    def states_of(self, rows: Array) -> tuple[Array, Array]:
        """Each row's key in `drawables`, and a number that is equal for those that can share a draw."""
        keys = self.table.drawable.take(rows)
        numbers = self.state_number.take(keys)
        if self._face_colors:
            own = self.table.has_face_colors.take(rows)
            keys[own] = numbers[own] = -rows[own]
        return keys, numbers

    def shader_numbers(self, rows: Array) -> Array:
        """The number in `shaders` of each row's."""
        numbers = self.shader_number.take(self.table.drawable.take(rows))
        own = self.table.has_face_colors.take(rows)
        numbers[own] = [self.shaders[self.drawables[-row].state.shader] for row in rows[own].tolist()]
        return numbers

    def sync_clusters(self, rows: Array) -> None:
        """Ready these rows' meshes for the ID pass."""
        for slot in self._unordered.intersection(self.table.drawable.take(rows).tolist()) if self._unordered else ():
            self._unordered.discard(slot)
            if allocation := self.drawables[slot].binding.allocation:
                allocation.upload_cluster_order()

    def _sync_face_colors(self) -> None:
        table, (serial, version) = self.table, self._colored_at
        self._colored_at = table.restyled.serial, self.version
        if (serial, version) == self._colored_at:
            return
        rows = table.face_colors.keys() | self._face_colors.keys()
        if version == self.version and (restyled := table.restyled.since(serial)) is not None:
            rows.intersection_update(restyled.tolist())
        for row in rows:
            if row in table.face_colors:
                self._bind_face_colors(row)
            else:
                del self._face_colors[row], self.drawables[-row]

    def _bind_face_colors(self, row: int) -> None:
        """Give a row a state of its own: its drawable's, with one more buffer."""
        slot = self.table.drawable.item(row)
        drawable, binding, _ = self.drawables[slot]
        source = self.table.face_colors[row], self.first_triangle.item(slot), drawable.triangles
        if (colors := self._face_colors.get(row)) is None or colors.source != source:
            colors = self._face_colors[row] = FaceColorBuffer(self._gpu, *source)
        colors.catch_up()
        wgsl = drawable.wgsl + face_color_wgsl(len(binding.buffers))
        state = self._state(wgsl, (*binding.buffers, colors.buffer), drawable.has_elements)
        self.drawables[-row] = BoundDrawable(drawable, binding, state)

    def _state(self, wgsl: str, buffers: tuple[wgpu.GPUBuffer, ...], has_elements: bool) -> DrawState:
        shader = DrawableShader(wgsl, len(buffers), has_elements)
        state = self._states.get((shader, buffers))
        if state is None:
            layouts = self._gpu.layouts
            group = layouts.bind(layouts.drawable(shader.buffers), *buffers)
            state = self._states[shader, buffers] = DrawState(next(self._numbers), shader, group)
            self.shaders.setdefault(shader, len(self.shaders))
        return state

    def _compact(self, most: int) -> None:
        """Move at most this many drawables out of retired pages, so that one frame never pays for many frames' edits.

        This happens only along with a change of the table, which makes every view catch up before it draws again.
        """
        if retired := self._pool.retire_sparse_pages():
            for slot in np.flatnonzero(np.isin(self._page, retired))[:most].tolist():
                self._bind(slot, self.drawables[slot].drawable)

    def _bind(self, slot: int, drawable: Drawable) -> None:
        old = self.drawables.get(slot)
        if old and old.drawable is not drawable:
            old = None
        binding = drawable.bind(self._gpu, self._pool, old.binding if old else None)
        if not binding.buffers:  # every layout has a first buffer
            binding = binding._replace(buffers=(self._no_buffer,))
        state, allocation = self._state(drawable.wgsl, binding.buffers, drawable.has_elements), binding.allocation
        has_moved = self.first_triangle[slot] != binding.first_triangle and not allocation
        if old is None or old.state is not state or old.binding.allocation is not allocation or has_moved:
            self.version += 1
        if allocation and allocation.order_is_stale:
            self._unordered.add(slot)
        self.drawables[slot] = BoundDrawable(drawable, binding, state)
        self.first_triangle[slot] = allocation.first_triangle if allocation else binding.first_triangle
        self.first_vertex[slot] = allocation.first_vertex if allocation else 0
        self._page[slot] = allocation.page.number if allocation else 0
        self.is_pooled[slot], self.state_number[slot] = allocation is not None, state.number
        self.shader_number[slot] = self.shaders[state.shader]
