"""The only module that uses wgpu's private names, each where wgpu has no public way to do the same."""

import wgpu


def is_destroyed(device: wgpu.GPUDevice) -> bool:
    return getattr(device, "_poller", True) is None


def device_of(resource: wgpu.GPUTexture | wgpu.GPUBuffer) -> wgpu.GPUDevice:
    return resource._device


def map_for_reading(buffer: wgpu.GPUBuffer, size: int) -> None:
    """Wait for the work submitted so far, and map the buffer. The public mode would make a second, empty submit."""
    buffer.map_sync("READ_NOSYNC", 0, size)
