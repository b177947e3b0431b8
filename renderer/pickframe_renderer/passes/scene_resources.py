"""One app's GPU copies of a scene's shapes and textures."""

import itertools
import weakref
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import wgpu

from pickframe_common.types import Array
from pickframe_renderer.columns import grown
from pickframe_renderer.drawables.drawable import Kind, Shape
from pickframe_renderer.drawables.elements import Elements, InstanceSet
from pickframe_renderer.drawables.geometry import Geometry
from pickframe_renderer.drawables.table import RowTable
from pickframe_renderer.resources.buffers import MirroredBuffer
from pickframe_renderer.resources.device import Gpu
from pickframe_renderer.resources.mesh_pool import Page, Pages, Placed
from pickframe_renderer.resources.registry import Registry
from pickframe_renderer.resources.texture import Texture, Wrap
from pickframe_renderer.resources.tracking import Watched

from .pipelines import FRAME_FORMAT

T = TypeVar("T", bound=Watched)

_ADDRESS_MODES = {Wrap.CLAMP: "clamp-to-edge", Wrap.REPEAT: "repeat", Wrap.MIRROR: "mirror-repeat"}


@dataclass(slots=True)
class Binding:
    """What must be bound to draw a shape."""

    shape: Shape
    kind: Kind
    page: Page
    group: wgpu.GPUBindGroup
    placed: Placed | None
    elements: MirroredBuffer | None = None


class Assets:
    """Indexed by the row table's own shape and texture slots."""

    def __init__(self, gpu: Gpu, rows: RowTable) -> None:
        self.rows = rows
        self.bindings: dict[int, Binding] = {}
        self.textures: dict[int, wgpu.GPUBindGroup] = {}
        self.first_triangle = np.zeros(0, np.int64)
        self.binding_number = np.zeros(0, np.int64)  # equal for shapes that one draw can cover
        self.kinds: set[Kind] = set()
        self.layout = 0  # rises when a shape moves to other buffers
        self.reshaped: set[int] = set()  # slots whose cluster order may be out of date
        self._gpu = gpu
        self._pages = Pages(gpu)
        self._placed: weakref.WeakValueDictionary[int, Placed] = weakref.WeakValueDictionary()
        self._numbers: weakref.WeakKeyDictionary[object, int] = weakref.WeakKeyDictionary()
        self._counter = itertools.count()
        self._pictures: dict[int, Texture] = {}
        self._samplers: dict[tuple[object, ...], wgpu.GPUSampler] = {}
        self._shape_serial = self._texture_serial = -1
        self.textures[0] = self._upload(Texture(np.ones((1, 1))))

    def sync(self) -> None:
        shapes, textures = self.rows.shapes, self.rows.textures
        if self._shape_serial != shapes.journal.serial:
            if len(self.first_triangle) < len(shapes.facts):
                self.first_triangle = grown(self.first_triangle, len(shapes.facts))
                self.binding_number = grown(self.binding_number, len(shapes.facts))
            for slot, shape in _changes(shapes, self._shape_serial):
                if shape is None:
                    self.bindings.pop(slot, None)
                    self.reshaped.discard(slot)
                else:
                    self._bind(slot, shape)
            self._shape_serial = shapes.journal.serial
        if self._texture_serial != textures.journal.serial:
            for slot, texture in _changes(textures, self._texture_serial):
                if texture is None:
                    self.textures.pop(slot, None)
                    self._pictures.pop(slot, None)
                elif self._pictures.get(slot) is not texture:
                    self.textures[slot], self._pictures[slot] = self._upload(texture), texture
            self._texture_serial = textures.journal.serial

    def sync_clusters(self, rows: Array) -> None:
        """Ready these rows' geometry for the ID pass."""
        for slot in self.reshaped.intersection(self.rows.shape.take(rows).tolist()):
            self.reshaped.discard(slot)
            if placed := self.bindings[slot].placed:
                placed.follow_clusters()

    def _bind(self, slot: int, shape: Shape) -> None:
        old = self.bindings.get(slot)
        if old and old.shape is not shape:
            old = None
        geometry = shape.geometry if isinstance(shape, InstanceSet) else shape
        placed = self._place(geometry) if isinstance(geometry, Geometry) else None
        any_page = old.page if old else self._pages.open  # for points and lines, which bind one but never read it
        page = placed.page if placed else any_page
        binding = Binding(shape, shape._kind, page, page.group, placed)
        if isinstance(shape, Elements):
            binding.elements = old.elements if old and old.elements else MirroredBuffer(self._gpu)
            replaced = binding.elements.follow(shape.journal, len(shape), 4 * shape._WORDS, shape.records)
            unchanged = old and old.page is page and not replaced
            binding.group = old.group if old and unchanged else page.group_with(binding.elements.buffer)
            shape.index.prepare()
        if old is None or old.group is not binding.group or old.placed is not placed:
            self.layout += 1
        if placed and not placed.is_ordered():
            self.reshaped.add(slot)
        self.bindings[slot] = binding
        self.kinds.add(binding.kind)
        self.first_triangle[slot] = placed.first_triangle if placed else 0
        self.binding_number[slot] = self._numbers.setdefault(binding.elements or page, next(self._counter))

    def _place(self, geometry: Geometry) -> Placed:
        placed = self._placed.get(id(geometry))  # the id is safe: a Placed keeps its geometry alive
        if placed is None or not placed.fits():
            placed = self._placed[id(geometry)] = self._pages.place(geometry)
        placed.follow()
        return placed

    def _upload(self, texture: Texture) -> wgpu.GPUBindGroup:
        device, pipelines = self._gpu.device, self._gpu.pipelines
        height, width = texture.pixels.shape[:2]
        copy = device.create_texture(
            size=(width, height, 1),
            format=FRAME_FORMAT,
            usage=wgpu.TextureUsage.TEXTURE_BINDING | wgpu.TextureUsage.COPY_DST,
            mip_level_count=max(width, height).bit_length(),
        )
        for level, pixels in enumerate(texture._levels()):
            height, width = pixels.shape[:2]
            destination = {"texture": copy, "mip_level": level}
            device.queue.write_texture(destination, pixels.data, {"bytes_per_row": width * 4}, (width, height, 1))
        key = *texture.wrap, texture.smooth
        if key not in self._samplers:
            self._samplers[key] = device.create_sampler(
                address_mode_u=_ADDRESS_MODES[texture.wrap[0]],
                address_mode_v=_ADDRESS_MODES[texture.wrap[1]],
                mag_filter="linear" if texture.smooth else "nearest",
                min_filter="linear",
                mipmap_filter="linear",
            )
        return pipelines.group(pipelines.texture_layout, copy.create_view(), self._samplers[key])


def _changes(registry: Registry[T], serial: int) -> Iterator[tuple[int, T | None]]:
    slots = registry.journal.since(serial)
    for slot in range(1, len(registry.objects)) if slots is None else slots.tolist():
        yield slot, registry.objects[slot]
