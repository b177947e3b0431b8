"""Reading chosen texels of pygfx's pick texture and of the depths beside it, in one round trip."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import wgpu

from pickframe_common.types import Array
from pickframe_renderer.resources.device import Gpu, row_aligned

_KEPT_BYTES = 2**20  # a larger buffer is not kept for the next read
_VALUE, _DEPTH = np.dtype(np.uint64), np.dtype(np.uint32)

Grid = tuple[Array, Array]
"""Rising columns and lines, which stand for the texels where they cross."""


class Readback:
    """Copies the part of each texture round each grid."""

    def __init__(self, gpu: Gpu) -> None:
        self._gpu, self._kept = gpu, gpu.buffer(_KEPT_BYTES, wgpu.BufferUsage.MAP_READ)

    def read(
        self, pick: wgpu.GPUTexture, depths: Sequence[wgpu.GPUTexture], grids: Sequence[Grid]
    ) -> list[list[Array]]:
        """For each grid, its 64-bit pick values and then the bits of each texture's depths, as (lines, columns)."""
        textures: list[tuple[wgpu.GPUTexture, np.dtype[Any]]] = [(pick, _VALUE), *((each, _DEPTH) for each in depths)]
        gpu, copies, size = self._gpu, [], 0
        for columns, lines in grids:
            left, top = columns.item(0), lines.item(0)
            width, height = columns.item(-1) + 1 - left, lines.item(-1) + 1 - top
            for texture, kind in textures:
                source: Any = {"texture": texture, "origin": (left, top, 0)}
                stride = row_aligned(kind.itemsize * width)
                copies.append((source, (width, height, 1), size, stride, kind, columns - left, lines - top))
                size += stride * height

        buffer = self._kept if size <= _KEPT_BYTES else gpu.buffer(size, wgpu.BufferUsage.MAP_READ)
        encoder = gpu.device.create_command_encoder()
        for source, extent, offset, stride, *_ in copies:
            destination: Any = {"buffer": buffer, "offset": offset, "bytes_per_row": stride}
            encoder.copy_texture_to_buffer(source, destination, extent)
        gpu.queue.submit([encoder.finish()])
        words = gpu.read(buffer, size)

        answers = []
        for _, (_, height, _), offset, stride, kind, columns, lines in copies:
            region = words[offset // 4 : (offset + stride * height) // 4].view(kind).reshape(height, -1)
            answers.append(region.take(lines, 0).take(columns, 1))
        return [answers[first : first + len(textures)] for first in range(0, len(answers), len(textures))]
