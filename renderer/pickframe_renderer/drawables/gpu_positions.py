"""What a drawable does with a GpuArray: copy it into its own buffer, cull it there, and read back what is hit.

The copy stays on the GPU. With it the drawable's shaders are the same as for any positions, the picture and the pick
see the same moment of the user's buffer, and no draw can meet a buffer that has been destroyed.
"""

import weakref
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import wgpu

from pickframe_common.threads import ThreadGuard
from pickframe_common.types import Array
from pickframe_renderer.resources.compute import dispatch, read_back
from pickframe_renderer.resources.device import Gpu
from pickframe_renderer.resources.gpu_array import GpuArray, UnusableBufferError, binding_of, require_usable
from pickframe_renderer.resources.tracking import Watched, guards_of, watch
from pickframe_renderer.shaders import chunks

_COPY_GROUP, _CULL_GROUP = 128, 64  # the shaders' workgroup sizes
_GROUPS = 2**15  # along one side of a dispatch
_MASK_WORDS = 2**22  # written by one cull pass
_FEW = 256  # positions; more are read back in one copy, with all that lies between them
_PLANES = 6
_ROUNDING = 1e-6  # of float32, relative and with room to spare; gpu_array_cull.wgsl has the same
_ZERO = np.zeros(6)


def placeholder(*shape: int) -> Array:
    """A broadcast array of NaN, which takes no memory, to stand for positions that only the GPU has."""
    return np.broadcast_to(np.nan, shape)


class _Copy(NamedTuple):
    """Where the positions were last copied: into the first of the buffers, from word `first`, `stride` words apart."""

    gpu: Gpu
    buffers: Sequence[wgpu.GPUBuffer]
    first: int
    stride: int
    triangles: tuple[int, int]


class GpuPositions:
    """One drawable's use of a GpuArray. It passes `changed()` on to that drawable."""

    def __init__(self, array: GpuArray, owner: Watched, on_change: Callable[[], None]) -> None:
        self.array = array
        self._owner, self._on_change = owner, on_change
        self._copy: _Copy | None = None
        self._refused: weakref.WeakSet[Gpu] = weakref.WeakSet()
        watch(array, self)

    def notice(self, changed: Watched, affects: int) -> None:
        self.invalidate()
        self._on_change()

    def guards(self, subject: Watched) -> list[ThreadGuard]:
        return guards_of(self._owner)

    @property
    def is_copied(self) -> bool:
        """Whether the copy is up to date, as it is during any app's query."""
        return self._copy is not None

    def invalidate(self) -> None:
        self._copy = None

    def copy_into(
        self,
        gpu: Gpu,
        buffers: Sequence[wgpu.GPUBuffer],
        first: int,
        stride: int,
        pivot: Array = _ZERO[:3],
        triangles: tuple[int, int] = (0, 0),
    ) -> None:
        """Write the positions into the first buffer, from word `first`, `stride` words apart. `cull` binds them all.

        For instances, `pivot` is the point of their mesh whose place the records hold. For a mesh, `triangles`
        is its range of the index buffer.

        A buffer that cannot be read raises once, and is then left alone, so that the app can go on.
        """
        copy, array = _Copy(gpu, buffers, first, stride, triangles), self.array
        try:
            require_usable(array, gpu.device)
        except UnusableBufferError:
            if gpu not in self._refused:
                self._refused.add(gpu)
                raise
            self._copy = self._copy or copy
            return
        self._copy = copy
        if groups := -(-array.count // _COPY_GROUP):
            job = np.array((0, 0, 0, array.count, array.stride // 4, first, stride, 0), np.uint32)
            job.view(np.float32)[:3] = pivot
            wgsl = f"const HAS_PIVOT = {str(pivot.any()).lower()};\n" + chunks("gpu_array", "gpu_array_copy")
            resources = gpu.buffer_with(job), binding_of(array), buffers[0]
            gpu.queue.submit([dispatch(gpu, wgsl, resources, min(groups, _GROUPS), -(-groups // _GROUPS)).finish()])

    def cull(self, frusta: Array, count: int, wgsl: str, box: Array = _ZERO) -> tuple[Array, Array]:
        """The (frustum, number) pairs of `count` things that may touch (k, p, 4) frusta, by `may_touch` in `wgsl`.

        That code may use the AABB `box`. One bit is read back for each pair.
        """
        if self._copy is None or not count * len(frusta):
            return np.divmod(np.arange(count * len(frusta)), max(count, 1))
        gpu, words = self._copy.gpu, -(-count // 32)
        job = np.array((0, 0, 0, count, 0, 0, 0, words, *self._copy.triangles, 0, 0), np.uint32)
        job.view(np.float32)[:3], job.view(np.float32)[4:7] = (box[:3] + box[3:]) / 2, (box[3:] - box[:3]) / 2
        wgsl, step, parts = chunks("gpu_array", "gpu_array_cull") + wgsl, min(_MASK_WORDS // words, _GROUPS), []
        with gpu.working():
            for start in range(0, len(frusta), step):
                planes = _planes(frusta[start : start + step])
                size = 4 * words * len(planes)
                mask = gpu.buffer(size, wgpu.BufferUsage.STORAGE | wgpu.BufferUsage.COPY_SRC)
                resources = gpu.buffer_with(job), gpu.buffer_with(planes), mask, *self._copy.buffers
                encoder = dispatch(gpu, wgsl, resources, -(-words // _CULL_GROUP), len(planes))
                parts.append(_set_bits(read_back(gpu, encoder, mask, [0], size)[0]) + 32 * words * start)
        return np.divmod(np.concatenate(parts), 32 * words)

    def read(self, numbers: Array) -> Array:
        """Some of the positions, as (n, 3) float64. Call this only while it `is_copied`."""
        assert self._copy is not None
        gpu, buffers, first, stride, _ = self._copy
        if not len(numbers):
            return np.zeros((0, 3))
        starts = first + stride * numbers.astype(np.int64)
        with gpu.working():
            encoder = gpu.device.create_command_encoder()
            if len(starts) <= _FEW:
                words = read_back(gpu, encoder, buffers[0], (4 * starts).tolist(), 12)
            else:
                span = read_back(gpu, encoder, buffers[0], [0], 4 * (int(starts.max()) + 3))
                words = span.take(starts[:, None] + np.arange(3))
        return words.view(np.float32).astype(np.float64)


def _planes(frusta: Array) -> Array:
    """Six float32 planes for each frustum, moved out by as much as rounding can move them in."""
    some = frusta[:, :_PLANES]
    planes = np.zeros((len(frusta), _PLANES, 4))
    planes[:, : some.shape[1]] = some / np.abs(some[..., :3]).max(axis=2, keepdims=True, initial=1e-200)
    planes[..., 3] += _ROUNDING * np.abs(planes[..., 3])
    return np.clip(planes, -1e37, 1e37).astype(np.float32)


def _set_bits(words: Array) -> Array:
    """The places of the ones in a mask that is mostly zero."""
    some = np.flatnonzero(words)
    ones = np.flatnonzero(np.unpackbits(words.take(some).view(np.uint8), bitorder="little"))
    return some.take(ones >> 5) * 32 + (ones & 31)
