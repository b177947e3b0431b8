"""GPU buffers that follow a numpy array."""

import numpy as np
import wgpu

from .. import limits
from ..checks import Array
from ..tracking import Journal
from .device import Gpu

_BRIDGED_BYTES = 2**16  # sending a gap this long again is quicker than making another write


class GrowingBuffer:
    """`buffer` is replaced by a larger one when what is written no longer fits."""

    def __init__(self, gpu: Gpu, usage: int) -> None:
        self._gpu = gpu
        self._usage = usage
        self.buffer = gpu.buffer(4096, usage)

    def fit(self, size: int) -> bool:
        """Make room for `size` bytes. Says whether that took a new, empty buffer."""
        if size <= self.buffer.size:
            return False
        limits.refuse_past(2 * limits.BUFFER_BYTES, size, "bytes in one GPU buffer")
        roomy = min(size + size // 64 * 16, limits.BUFFER_BYTES)
        self.buffer = self._gpu.buffer(max(size, roomy), self._usage)
        return True

    def fill(self, data: Array) -> None:
        self.fit(data.nbytes)
        self._gpu.write(self.buffer, 0, data)


class MirroredBuffer(GrowingBuffer):
    """A storage buffer that is sent only the records that changed."""

    def __init__(self, gpu: Gpu) -> None:
        super().__init__(gpu, wgpu.BufferUsage.STORAGE)
        self._serial = -1

    def follow(self, records: Array, journal: Journal) -> bool:
        """Catch up with (n, words) records. Says whether `buffer` is a new one."""
        if self._serial == journal.serial:
            return False
        replaced = self.fit(records.nbytes)
        changed = None if replaced else journal.since(self._serial)
        self._serial = journal.serial
        if changed is None:
            self._gpu.write(self.buffer, 0, records)
        elif len(changed):
            stride = records.strides[0]
            gaps = np.flatnonzero(changed[1:] - changed[:-1] > _BRIDGED_BYTES // stride)
            starts, ends = [changed[0], *changed[gaps + 1]], [*changed[gaps], changed[-1]]
            for start, last in zip(starts, ends, strict=True):
                self._gpu.write(self.buffer, int(start) * stride, records[start : last + 1])
        return replaced
