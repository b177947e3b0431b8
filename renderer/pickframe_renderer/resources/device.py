"""The GPU device, and the few things done with it everywhere."""

import atexit
import functools
import logging
import os
import sys
import tempfile
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np
import wgpu

from pickframe_common.types import Array
from pickframe_renderer import limits

from . import wgpu_adapter
from .bindings import Layouts

# Without these, wgpu grants whatever the adapter can do, and a program could come to depend on that.
_DEFAULT_LIMITS = {
    "max-texture-dimension-1d": limits.TEXTURE_SIDE,
    "max-texture-dimension-2d": limits.TEXTURE_SIDE,
    "max-texture-dimension-3d": 2048,
    "max-texture-array-layers": 256,
    "max-bind-groups": 4,
    "max-sampled-textures-per-shader-stage": 16,
    "max-samplers-per-shader-stage": 16,
    "max-storage-buffers-per-shader-stage": 8,
    "max-storage-textures-per-shader-stage": 4,
    "max-uniform-buffers-per-shader-stage": 12,
    "max-uniform-buffer-binding-size": 65536,
    "max-storage-buffer-binding-size": limits.BUFFER_BYTES,
    "max-buffer-size": 2 * limits.BUFFER_BYTES,
    "max-vertex-buffers": 8,
    "max-vertex-attributes": 16,
    "max-vertex-buffer-array-stride": 2048,
    "max-inter-stage-shader-variables": 16,
    "max-color-attachments": 8,
    "max-color-attachment-bytes-per-sample": 32,
}

ROW_ALIGNMENT = 256
"""Bytes that a row of pixels must be a multiple of, to be copied out of a texture."""


# All of wgpu's OpenGL devices share one context. Once any is freed the others draw nothing, with no error.
_OPENGL_DEVICES: set[wgpu.GPUDevice] = set()
_IN_USE: weakref.WeakSet["Gpu"] = weakref.WeakSet()


class GpuError(RuntimeError):
    """There is no usable GPU device."""


class Gpu:
    """A wgpu device, with its queue and bind group layouts."""

    def __init__(self, device: wgpu.GPUDevice) -> None:
        if not isinstance(device, wgpu.GPUDevice):
            raise TypeError(f"device must be a wgpu.GPUDevice, not {type(device).__name__}")
        self.device = device
        self.queue = device.queue
        self._samplers: dict[tuple[str, str, bool], wgpu.GPUSampler] = {}
        self.texture_side: int = min(device.limits["max-texture-dimension-2d"], limits.TEXTURE_SIDE)
        """Pixels along one side of a texture on this device. A Raspberry Pi has 4,096."""
        self.frame_side = self.texture_side - (limits.TEXTURE_SIDE - limits.FRAME_SIDE)
        self.is_opengl = str(device.adapter.info["backend_type"]).startswith("OpenGL")
        if self.is_opengl:
            _OPENGL_DEVICES.add(device)
        with self.working():
            self.layouts = Layouts(device)
        _IN_USE.add(self)

    def working(self) -> "Gpu":
        """A context for any use of the device, in which its loss is a GpuError."""
        return self

    def __enter__(self) -> "Gpu":
        if wgpu_adapter.is_destroyed(self.device):  # wgpu aborts the process on some uses of such a device
            raise lost("it was destroyed")
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, wgpu.GPUError) and "lost" in str(error):
            raise lost(str(error).splitlines()[-1].strip()) from error

    def buffer(self, size: int, usage: int) -> wgpu.GPUBuffer:
        """A zeroed buffer that can be written."""
        return self.device.create_buffer(size=max(size, 16), usage=usage | wgpu.BufferUsage.COPY_DST)

    def buffer_with(self, data: Array, usage: int = wgpu.BufferUsage.STORAGE) -> wgpu.GPUBuffer:
        buffer = self.buffer(data.nbytes, usage)
        self.write(buffer, 0, data)
        return buffer

    def use(self, encoder: Any, pipeline: Any, *resources: Any) -> None:
        """Set a pass's pipeline, whose layout is automatic, and bind these resources in order as its group 0."""
        encoder.set_pipeline(pipeline)
        encoder.set_bind_group(0, self.layouts.bind(pipeline.get_bind_group_layout(0), *resources))

    def write(self, buffer: wgpu.GPUBuffer, offset: int, data: Array) -> None:
        if data.size:
            self.queue.write_buffer(buffer, offset, np.ascontiguousarray(data).data)

    def texture(self, size: tuple[int, int], format: str, usage: int = 0, samples: int = 1) -> wgpu.GPUTexture:
        """A texture that can be drawn into."""
        usage |= wgpu.TextureUsage.RENDER_ATTACHMENT
        return self.device.create_texture(size=(*size, 1), format=format, usage=usage, sample_count=samples)

    def sampler(self, across: str, down: str, smooth: bool) -> wgpu.GPUSampler:
        """The one trilinear sampler with these address modes. Unless it is `smooth`, it magnifies to squares."""
        if (key := (across, down, smooth)) not in self._samplers:
            filters = {
                "mag_filter": "linear" if smooth else "nearest",
                "min_filter": "linear",
                "mipmap_filter": "linear",
            }
            self._samplers[key] = self.device.create_sampler(address_mode_u=across, address_mode_v=down, **filters)
        return self._samplers[key]

    def finish(self) -> None:
        """Wait until all that was written or submitted is done."""
        self.queue.submit([])
        self.wait()

    def wait(self) -> None:
        """Wait for the work submitted so far."""
        try:
            wgpu_adapter.wait_for_queue(self.device)
        except RuntimeError as error:
            raise lost(str(error)) from error

    def read(self, buffer: wgpu.GPUBuffer, size: int) -> Array:
        """Wait for the work submitted so far, and return the start of a readback buffer as uint32."""
        try:
            return np.frombuffer(wgpu_adapter.read_back(buffer, size), np.uint32)
        except (RuntimeError, wgpu.GPUError) as error:
            raise lost(str(error)) from error


def cleared(view: wgpu.GPUTextureView) -> dict[str, Any]:
    """A colour attachment that is cleared and then stored."""
    return {"view": view, "load_op": "clear", "store_op": "store"}


def begin_pass(
    encoder: wgpu.GPUCommandEncoder, colors: Any, depth: wgpu.GPUTextureView, far: float = 0.0
) -> wgpu.GPURenderPassEncoder:
    """Begin a render pass whose depth buffer is cleared to `far`, and discarded at the end."""
    attachment: Any = {"view": depth, "depth_clear_value": far, "depth_load_op": "clear", "depth_store_op": "discard"}
    return encoder.begin_render_pass(color_attachments=colors, depth_stencil_attachment=attachment)


def row_aligned(size: int) -> int:
    """A number of bytes, rounded up to a multiple of `ROW_ALIGNMENT`."""
    return -(-size // ROW_ALIGNMENT) * ROW_ALIGNMENT


def settle(device: wgpu.GPUDevice) -> None:
    """Wait for the work submitted to a device, unless it has been lost."""
    if not wgpu_adapter.is_destroyed(device):
        with suppress(RuntimeError, wgpu.GPUError):
            wgpu_adapter.wait_for_queue(device)


@atexit.register
def _finish_all() -> None:
    """A software driver crashes if the process ends while it is still drawing a frame."""
    for gpu in list(_IN_USE):
        settle(gpu.device)


def lost(cause: str) -> GpuError:
    return GpuError(f"the GPU device was lost: {cause}. Close this App and make another on a new device.")


def default_gpu() -> Gpu:
    """The device that apps share unless they are given one."""
    if wgpu_adapter.is_destroyed(_first_gpu().device):
        _first_gpu.cache_clear()
    return _first_gpu()


def any_gpu() -> Gpu:
    """A device that is in use already, such as a host's, or else the shared one."""
    return next((gpu for gpu in _IN_USE if not wgpu_adapter.is_destroyed(gpu.device)), None) or default_gpu()


@functools.cache
def _first_gpu() -> Gpu:
    try:
        with quietly():
            adapter = wgpu.gpu.request_adapter_sync(power_preference="high-performance")
            offered = adapter.limits  # OpenGL falls short of a few that pickframe does not need
            wanted = {name: min(limit, offered[name]) for name, limit in _DEFAULT_LIMITS.items()}
            return Gpu(adapter.request_device_sync(required_limits=wanted))
    except (RuntimeError, ValueError) as error:
        forced = os.environ.get("WGPU_BACKEND_TYPE")
        raise GpuError(
            "no GPU adapter was found. Install your graphics card's driver, or a software one "
            "(Debian and Ubuntu: sudo apt install mesa-vulkan-drivers)."
            + (f" WGPU_BACKEND_TYPE is set to {forced}, which rules out the other back ends." if forced else "")
        ) from error


@contextmanager
def quietly() -> Iterator[None]:
    """Silence what wgpu and drivers print as they look for adapters, or as they refuse what is then raised."""
    logger = logging.getLogger("wgpu")
    level = logger.level
    logger.setLevel(logging.CRITICAL)
    # Mesa prints an error for each adapter unless this is set, though it only looks there for Wayland.
    borrowed = sys.platform == "linux" and "XDG_RUNTIME_DIR" not in os.environ
    try:
        with tempfile.TemporaryDirectory() as empty:
            if borrowed:
                os.environ["XDG_RUNTIME_DIR"] = empty
            yield
    finally:
        if borrowed:
            os.environ.pop("XDG_RUNTIME_DIR", None)
        logger.setLevel(level)
