"""Compute passes, and reading their results back."""

import weakref
from collections.abc import Sequence
from contextvars import ContextVar
from typing import Any, Protocol

import wgpu

from pickframe_common.types import Array

from .device import Gpu


class Tally(Protocol):
    """Counts passes and readbacks."""

    pick_passes: int
    readbacks: int


_TALLY: ContextVar[Tally | None] = ContextVar("tally", default=None)
_PIPELINES: weakref.WeakKeyDictionary[Gpu, dict[str, wgpu.GPUComputePipeline]] = weakref.WeakKeyDictionary()


def count_readbacks_in(tally: Tally) -> None:
    """From now on, this thread's calls of `read_back` add to this tally. Apps share drawables and devices."""
    _TALLY.set(tally)


def dispatch(gpu: Gpu, wgsl: str, resources: Sequence[Any], *workgroups: int) -> wgpu.GPUCommandEncoder:
    """A new encoder that runs the shader's `main`, with the resources bound in order in group 0."""
    compiled = _PIPELINES.setdefault(gpu, {})
    if wgsl not in compiled:
        stage: Any = {"module": gpu.device.create_shader_module(code=wgsl), "entry_point": "main"}
        compiled[wgsl] = gpu.device.create_compute_pipeline(layout="auto", compute=stage)
    encoder = gpu.device.create_command_encoder()
    compute = encoder.begin_compute_pass()
    gpu.use(compute, compiled[wgsl], *resources)
    compute.dispatch_workgroups(*workgroups)
    compute.end()
    return encoder


def read_back(
    gpu: Gpu, encoder: wgpu.GPUCommandEncoder, buffer: wgpu.GPUBuffer, offsets: Sequence[int], size: int
) -> Array:
    """Submit the encoder, and return `size` bytes from each offset of the buffer, as a row of uint32 each."""
    readback = gpu.buffer(size * len(offsets), wgpu.BufferUsage.MAP_READ)
    for number, offset in enumerate(offsets):
        encoder.copy_buffer_to_buffer(buffer, offset, readback, number * size, size)
    gpu.queue.submit([encoder.finish()])
    if tally := _TALLY.get():
        tally.readbacks += 1
    return gpu.read(readback, size * len(offsets)).reshape(len(offsets), -1)
