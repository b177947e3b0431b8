"""GPU buffers and textures that follow a numpy array."""

from collections.abc import Callable

import numpy as np
import wgpu

from pickframe_common.types import Array
from pickframe_renderer import limits
from pickframe_renderer.columns import CHUNK

from .device import Gpu
from .tracking import Journal

_BRIDGED_BYTES = 2**14  # sending a gap this long again is quicker than making another write


class GrowingBuffer:
    """A GPU buffer that is replaced by a larger one when what is written no longer fits."""

    def __init__(self, gpu: Gpu, usage: int) -> None:
        self._gpu = gpu
        self._usage = usage
        self.buffer = gpu.buffer(4096, usage)

    def fit(self, size: int) -> bool:
        """Make room for `size` bytes. Says whether that took a new, empty buffer."""
        if size <= self.buffer.size:
            return False
        limits.refuse_past(2 * limits.BUFFER_BYTES, size, "bytes in one GPU buffer")
        roomy = min(size + size // 128 * 16, limits.BUFFER_BYTES)
        self.buffer = self._gpu.buffer(max(size, roomy), self._usage)
        return True

    def fill(self, data: Array) -> None:
        self.fit(data.nbytes)
        self._gpu.write(self.buffer, 0, data)


class MirroredBuffer(GrowingBuffer):
    """A storage buffer that is sent only the records that changed."""

    def __init__(self, gpu: Gpu) -> None:
        super().__init__(gpu, wgpu.BufferUsage.STORAGE | wgpu.BufferUsage.COPY_SRC)
        self._serial = -1

    def invalidate(self) -> None:
        """Have the next `sync` send every record."""
        self._serial = -1

    def sync(self, journal: Journal, count: int, stride: int, records: Callable[[slice], Array]) -> bool:
        """Catch up with `count` records of `stride` bytes. Says whether `buffer` is a new one."""
        if self._serial == journal.serial:
            return False
        replaced = self.fit(count * stride)
        changed = None if replaced else journal.since(self._serial)
        self._serial = journal.serial
        for start, end in [(0, count)] if changed is None else _spans(changed, _BRIDGED_BYTES // stride):
            for first in range(start, end, CHUNK):
                if replaced and first > start:
                    self._gpu.finish()  # so that one chunk's staging memory serves the next
                self._gpu.write(self.buffer, first * stride, records(slice(first, min(first + CHUNK, end))))
        return replaced


class FloatTexture:
    """Texels that a shader reads by number, in lines of `width`. A taller texture replaces it when they do not fit."""

    def __init__(self, gpu: Gpu, width: int, what: str) -> None:
        """`what` names the texels in the error for too many."""
        self._gpu, self._width, self._what = gpu, width, what
        self._create(1)

    def fill(self, texels: Array) -> bool:
        """Write (n, 4) texels from the start. Says whether `view` is a new one."""
        width = self._width
        limits.refuse_past(self._gpu.texture_side * width, len(texels), self._what)
        lines = -(-len(texels) // width)
        if replaced := lines > self._texture.height:
            self._create(lines)
        if short := lines * width - len(texels):
            texels = np.pad(texels, ((0, short), (0, 0)))
        data, layout = np.ascontiguousarray(texels, np.float32).data, {"bytes_per_row": 16 * width}
        self._gpu.queue.write_texture({"texture": self._texture}, data, layout, (width, lines, 1))
        return bool(replaced)

    def _create(self, lines: int) -> None:
        usage = wgpu.TextureUsage.TEXTURE_BINDING | wgpu.TextureUsage.COPY_DST
        self._texture = self._gpu.device.create_texture(size=(self._width, lines, 1), format="rgba32float", usage=usage)
        self.view = self._texture.create_view()


def _spans(indices: Array, bridged: int) -> list[tuple[int, int]]:
    """Stretches that cover sorted indices, joined across short gaps."""
    if len(indices) < 2:
        return [(index, index + 1) for index in indices.tolist()]
    gaps = np.flatnonzero(indices[1:] - indices[:-1] > bridged)
    starts, lasts = indices[np.append(0, gaps + 1)], indices[np.append(gaps, -1)]
    return list(zip(starts.tolist(), (lasts + 1).tolist(), strict=True))
