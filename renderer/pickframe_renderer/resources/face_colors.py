"""A colour for each triangle of one row, and an app's GPU copy of them."""

from typing import Any

import numpy as np
import wgpu

from pickframe_common import checks
from pickframe_common.types import Array

from .buffers import MirroredBuffer
from .colors import packed, rgba_array
from .device import Gpu
from .tracking import CopyOnWrite, Journal

_WGSL = """
@group(1) @binding(PLACE) var<storage> face_colors: array<u32>; // the last word is the mesh's first triangle

fn face_color(triangle: u32) -> vec4f {
    return unpack_color(face_colors[triangle - face_colors[arrayLength(&face_colors) - 1u]]);
}
"""


def face_color_wgsl(binding: int) -> str:
    """The code to add to a surface's own, with the colours at this binding of its group."""
    return _WGSL.replace("PLACE", str(binding))


def checked_colors(value: Any, count: int) -> Array:
    """(count, 4) opaque colours, from as many or from one."""
    colors = rgba_array("face_colors", value)
    if colors.ndim > 1 and len(colors) != count:
        raise ValueError(f"face_colors has {len(colors):,} entries, but {count:,} are needed")
    if (colors[..., 3] < 1).any():
        raise ValueError("face_colors must be opaque: give the alpha to the material, the vertex colours or a texture")
    return colors if colors.ndim > 1 else np.tile(colors, (count, 1))


class FaceColors:
    """sRGB colours, and the journal of their edits. A mesh with more triangles than there are has the rest white."""

    def __init__(self, colors: Array) -> None:
        self.journal = Journal()
        self._colors = CopyOnWrite(colors)

    def read(self, count: int) -> Array:
        colors = self._colors.lend()[:count]
        missing = count - len(colors)
        return checks.read_only(np.pad(colors, ((0, missing), (0, 0)), constant_values=1)) if missing else colors

    def write(self, triangles: Array, colors: Array, count: int) -> None:
        if len(self._colors.lend()) != count:  # the geometry has changed
            self._colors = CopyOnWrite(self.read(count))
            self.journal.record_all()
        self._colors[triangles] = colors
        self.journal.record(triangles)


class FaceColorBuffer(MirroredBuffer):
    """One app's copy of the colours, for a mesh with this many triangles from `first` in its buffers."""

    def __init__(self, gpu: Gpu, colors: FaceColors, first: int, count: int) -> None:
        super().__init__(gpu)
        self.source = colors, first, count
        self.buffer = gpu.buffer(4 * (count + 1), wgpu.BufferUsage.STORAGE)
        gpu.write(self.buffer, self.buffer.size - 4, np.array([first], np.uint32))

    def catch_up(self) -> None:
        colors, _, count = self.source
        array = colors.read(count)
        self.sync(colors.journal, count, 4, lambda span: packed(array[span]))
