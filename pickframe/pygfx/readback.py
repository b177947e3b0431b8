"""Reading chosen texels of pygfx's pick and depth textures, in one round trip."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import wgpu

from pickframe_common.types import Array
from pickframe_renderer.resources.device import Gpu, row_aligned

_GROUP = 64
_GROUPS = 2**15  # along one side of a dispatch
_KEPT_BYTES = 2**20  # larger buffers are not kept for the next read

# A part of a depth texture cannot be copied, and on OpenGL none of it can. So a shader reads it.
_GATHER = f"""
@group(0) @binding(0) var depth: texture_2d<f32>;
@group(0) @binding(1) var<storage, read_write> texels: array<u32>; // a column and a line in, and a depth out

@compute @workgroup_size({_GROUP})
fn main(@builtin(global_invocation_id) id: vec3u) {{
    let place = id.y * {_GROUP * _GROUPS}u + id.x;
    if place < arrayLength(&texels) {{
        let texel = vec2u(texels[place] & 0xffffu, texels[place] >> 16u);
        texels[place] = bitcast<u32>(textureLoad(depth, texel, 0).x);
    }}
}}
"""


Grid = tuple[Array, Array]
"""Rising columns and lines, which stand for the texels where they cross."""


class Readback:
    """Copies the part of the pick texture round each grid, and gathers the depths on it."""

    def __init__(self, gpu: Gpu) -> None:
        self._gpu, device = gpu, gpu.device
        stage = wgpu.ShaderStage.COMPUTE
        depth, texels = {"texture": {"sample_type": "unfilterable-float"}}, {"buffer": {"type": "storage"}}
        self._layout = gpu.layouts.create((stage, depth), (stage, texels))
        self._pipeline = device.create_compute_pipeline(
            layout=device.create_pipeline_layout(bind_group_layouts=[self._layout]),
            compute={"module": device.create_shader_module(code=_GATHER), "entry_point": "main"},
        )
        self._kept = self._buffers(_KEPT_BYTES, _KEPT_BYTES)
        self._bound: tuple[wgpu.GPUTexture, wgpu.GPUBuffer, wgpu.GPUBindGroup] | None = None

    def read(self, pick: wgpu.GPUTexture, depth: wgpu.GPUTexture, grids: Sequence[Grid]) -> list[tuple[Array, Array]]:
        """For each grid, its 64-bit pick values and its float32 depths, both as (lines, columns)."""
        gpu, encoder = self._gpu, self._gpu.device.create_command_encoder()
        wanted = np.concatenate([(lines[:, None] << 16 | columns).ravel() for columns, lines in grids])
        copies, size = [], row_aligned(wanted.nbytes)
        for columns, lines in grids:
            left, top = columns.item(0), lines.item(0)
            width, height = columns.item(-1) + 1 - left, lines.item(-1) + 1 - top
            copies.append((left, top, width, height, size, stride := row_aligned(8 * width)))
            size += stride * height
        texels, readback = self._kept if size <= _KEPT_BYTES else self._buffers(wanted.nbytes, size)

        gpu.write(texels, 0, wanted)
        compute = encoder.begin_compute_pass()
        compute.set_pipeline(self._pipeline)
        compute.set_bind_group(0, self._group(depth, texels))
        groups = -(-len(wanted) // _GROUP)
        compute.dispatch_workgroups(min(groups, _GROUPS), -(-groups // _GROUPS))
        compute.end()
        encoder.copy_buffer_to_buffer(texels, 0, readback, 0, wanted.nbytes)
        for left, top, width, height, offset, stride in copies:
            source: Any = {"texture": pick, "origin": (left, top, 0)}
            destination: Any = {"buffer": readback, "offset": offset, "bytes_per_row": stride}
            encoder.copy_texture_to_buffer(source, destination, (width, height, 1))
        gpu.queue.submit([encoder.finish()])
        words = gpu.read(readback, size)

        answers, start = [], 0
        for (columns, lines), (left, top, _, height, offset, stride) in zip(grids, copies, strict=True):
            region = words[offset // 4 : (offset + stride * height) // 4].view(np.uint64).reshape(height, -1)
            values = region.take(lines - top, 0).take(columns - left, 1)
            answers.append((values, words[start : start + values.size].view(np.float32).reshape(values.shape)))
            start += values.size
        return answers

    def _buffers(self, texel_bytes: int, all_bytes: int) -> tuple[wgpu.GPUBuffer, wgpu.GPUBuffer]:
        texels = self._gpu.buffer(texel_bytes, wgpu.BufferUsage.STORAGE | wgpu.BufferUsage.COPY_SRC)
        return texels, self._gpu.buffer(all_bytes, wgpu.BufferUsage.MAP_READ)

    def _group(self, depth: wgpu.GPUTexture, texels: wgpu.GPUBuffer) -> wgpu.GPUBindGroup:
        if self._bound is None or self._bound[:2] != (depth, texels):
            self._bound = depth, texels, self._gpu.layouts.bind(self._layout, depth.create_view(), texels)
        return self._bound[2]
