"""What points and lines have in common: a size in logical pixels."""

import math
from abc import abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar, Self

import numpy as np

from pickframe_common import checks
from pickframe_common.types import Array, Vec3
from pickframe_renderer import limits
from pickframe_renderer.resources.buffers import MirroredBuffer
from pickframe_renderer.resources.device import Gpu
from pickframe_renderer.resources.mesh_pool import MeshPool
from pickframe_renderer.shaders import chunks
from pickframe_renderer.vectors import Matrix, Ray, transform_point

from .drawable import Binding, Surface
from .elements import ALL, Elements
from .items import Items

_SMALLEST = 0.01  # logical pixels
_CROWDED = 512  # candidates in one frustum; drawing more costs about as much as culling again

_ONE_SIZE = """
fn stroke_size(transform: Transform, element: u32) -> f32 {
    return transform.screen_size;
}
"""

# The sizes have a buffer to themselves, since a longer record would lower the limit on the count.
_OWN_SIZES = """
@group(1) @binding(1) var<storage> sizes: array<f32>;

fn stroke_size(transform: Transform, element: u32) -> f32 {
    return sizes[element];
}
"""


def read_sizes(field: str, value: Any) -> Array:
    if checks.as_array(field, value).ndim == 0:
        return np.array(checks.number(field, value, _SMALLEST, limits.STROKE))
    sizes = checks.floats(field, value)
    if sizes.ndim != 1:
        raise ValueError(f"{field} must be one number or have shape (n,), not {sizes.shape}")
    if len(bad := np.flatnonzero((sizes < _SMALLEST) | (sizes > limits.STROKE))):
        raise ValueError(
            f"{field} must be from {_SMALLEST} to {limits.STROKE}, but entry {bad[0]} is {sizes[bad[0]]:g}"
        )
    return sizes


def in_three_dimensions(positions: Array) -> Array:
    """Positions of two coordinates lie at z = 0."""
    return positions if positions.shape[-1] == 3 else np.insert(positions, 2, 0, axis=-1)


class Strokes(Elements):
    """Elements that stroke.wgsl draws as two triangles facing the screen. A ray cannot hit them."""

    triangles = 2
    spans_elements = True
    lasso_sees_through = True
    is_shaded = False
    _SIZE: ClassVar[str]  # what users call the size
    _WGSL: ClassVar[str]  # the code that stroke.wgsl asks for, less `stroke_size`

    @property
    def size(self) -> Any:
        """One number for all, or an array if they were given their own."""
        return self.lend(self._SIZE) if self._SIZE in self.arrays else self.screen_size

    def resize(self, size: Any) -> None:
        name, sizes = self._SIZE, read_sizes(self._SIZE, size)
        self._check_lengths({name: sizes}, self.count, {})
        if sizes.ndim:
            self.arrays[name] = sizes
            self._refresh(ALL, {name})
        else:
            self.arrays.pop(name, None)
            self.defaults[name] = sizes
            self._use_sizes(_ONE_SIZE, float(sizes))
            self._changed()

    def bind(self, gpu: Gpu, pool: MeshPool, previous: Binding | None) -> Binding:
        own, sizes = super().bind(gpu, pool, previous), self.arrays.get(self._SIZE)
        if sizes is None:
            return own
        mirror = previous.sizes if previous and previous.sizes else MirroredBuffer(gpu)
        mirror.sync(self.journal, self.count, 4, lambda span: sizes[span].astype(np.float32))
        return own._replace(buffers=(*own.buffers, mirror.buffer), sizes=mirror)

    def cull_by_size(self, padded: Callable[[float], Array], tile: Array, row: Array) -> Items:
        """Frusta widened for a few large elements admit many small ones, so those are culled again, more tightly."""
        size, sizes, parts = self.screen_size, self.arrays.get(self._SIZE), []
        items = self.cull(padded(size), tile, row)
        while sizes is not None and len(items) > _CROWDED * len(row):
            own = sizes.take(items.element)
            usual = float(np.quantile(own[:: len(own) // _CROWDED], 0.9))
            if usual > size / 2:
                break
            parts.append(items.where(own > usual))
            size, items = usual, self.cull(padded(usual), tile, row)
            items = items.where(sizes.take(items.element) <= usual)
        return Items.joined([*parts, items])

    def surface(
        self, world: Matrix, element: int, triangle: int, ray: Ray, pixel_ray: Ray, same_pixel: bool
    ) -> Surface:
        origin, (x, y, z) = ray
        local = self._nearest(world, self._entries(np.array([element]))[0].tolist(), ray)
        point = transform_point(world, local)
        return Surface(point, (-x, -y, -z), local, None, math.dist(point, origin), element, element)

    def world_segments(self, items: Items, world: Array) -> Array:
        ends = self._entries(items.element).reshape(len(items), -1, 3)[:, (0, -1)]
        placed: Array = ends @ world[:, :, :3].transpose(0, 2, 1) + world[:, None, :, 3]
        return placed

    def _entries(self, elements: Array) -> Array:
        """Some entries of `positions`, which are read back if only the GPU has them."""
        entries = self.arrays["positions"][elements]
        if not self.gpu_positions:
            return entries
        ends = entries[0].size // 3
        return self.gpu_positions.read(np.add.outer(elements * ends, range(ends)).ravel()).reshape(entries.shape)

    def _like(self, arrays: dict[str, Any]) -> Self:
        twin = super()._like({name: array for name, array in arrays.items() if name != self._SIZE})
        twin.resize(arrays.get(self._SIZE, self.screen_size))
        return twin

    def _move(self, chosen: Array | slice, changed: set[str]) -> bool:
        if self._SIZE in changed:
            others = _SMALLEST if isinstance(chosen, slice) else self.screen_size
            self._use_sizes(_OWN_SIZES, float(self.arrays[self._SIZE][chosen].max(initial=others)))
        return "positions" in changed and super()._move(chosen, changed)

    def _use_sizes(self, wgsl: str, largest: float) -> None:
        self.wgsl, self.screen_size = chunks("stroke") + self._WGSL + wgsl, largest

    @abstractmethod
    def _nearest(self, world: Matrix, entry: Any, ray: Ray) -> Vec3:
        """The point, in the row's frame, of the element with this entry of `positions`, that is nearest to a ray."""
