"""The only module that uses wgpu's private names, each where wgpu has no public way to do the same."""

import functools
import itertools
import threading
import time
import weakref
from contextlib import suppress
from typing import Any

import wgpu

_DEADLINE = 30.0  # seconds; macOS ends a command buffer long before that
_SPIN = 0.002  # seconds for which a wait asks again at once. Most picks are done by then.
_NAP = 0.0005  # seconds between the later polls
_STALLED: weakref.WeakSet[wgpu.GPUDevice] = weakref.WeakSet()


def is_destroyed(device: wgpu.GPUDevice) -> bool:
    """Whether a device was destroyed, or was given up because it missed a deadline."""
    return getattr(device, "_poller", True) is None or device in _STALLED


def device_of(resource: wgpu.GPUTexture | wgpu.GPUBuffer) -> wgpu.GPUDevice:
    return resource._device


def read_back(buffer: wgpu.GPUBuffer, size: int) -> bytearray:
    """Wait for the work submitted so far, and copy the start of a buffer that can be mapped for reading.

    wgpu's `map_sync` leaves the waiting to another thread, and the two handovers are a sixth of a pick's time.
    """
    return _reader().read(buffer, size)


def wait_for_queue(device: wgpu.GPUDevice) -> None:
    """Wait for the work submitted so far."""
    if _is_metal(device):
        _reader().wait_for_queue(device)
    else:
        device.queue.on_submitted_work_done_sync()


class ReadbackCopy:
    """A copy from a texture to a buffer that is made again and again. wgpu would build its descriptors each time."""

    def __init__(self, texture: wgpu.GPUTexture, buffer: wgpu.GPUBuffer) -> None:
        new = _native().ffi.new
        self._held = texture, buffer  # the descriptors have only their addresses
        self._source = new("WGPUTexelCopyTextureInfo *", {"texture": _handle(texture)})
        self._destination = new("WGPUTexelCopyBufferInfo *", {"buffer": _handle(buffer)})
        self._extent = new("WGPUExtent3D *", {"depthOrArrayLayers": 1})

    def encode(self, encoder: wgpu.GPUCommandEncoder, box: tuple[int, int, int, int], offset: int, stride: int) -> None:
        """Copy the pixels of an (x, y, width, height) box to lines that start at `offset`, `stride` bytes apart."""
        origin, extent, layout = self._source.origin, self._extent, self._destination.layout
        origin.x, origin.y, extent.width, extent.height = box
        layout.offset, layout.bytesPerRow, layout.rowsPerImage = offset, stride, extent.height
        _native().libf.wgpuCommandEncoderCopyTextureToBuffer(_handle(encoder), self._source, self._destination, extent)


def _is_metal(device: wgpu.GPUDevice) -> bool:
    """There a blocking poll sleeps a millisecond at a time, and never returns once macOS has ended a command buffer."""
    return bool(device.adapter.info["backend_type"] == "Metal")


def _handle(resource: Any) -> Any:
    return resource._internal


@functools.cache
def _native() -> Any:
    from wgpu.backends.wgpu_native import _api  # this loads the library, which importing pickframe does not

    return _api


class _Reader:
    """Maps buffers through the functions of webgpu.h, and waits for them on the thread that asks."""

    def __init__(self) -> None:
        self._ffi, self._constants, self._calls = _native().ffi, _native().lib, _native().libf
        self._tickets = itertools.count(1)
        self._outcomes: dict[int, int] = {}  # by ticket, the status of each request that has just ended
        self._interrupts: list[BaseException] = []
        self._on_map, self._on_done = (
            self._ffi.callback(kind, self._note_outcome, onerror=self._keep_interrupt)
            for kind in ("WGPUBufferMapCallback", "WGPUQueueWorkDoneCallback")
        )

    def read(self, buffer: wgpu.GPUBuffer, size: int) -> bytearray:
        ffi, constants, calls = self._ffi, self._constants, self._calls
        ticket, request = self._request("WGPUBufferMapCallbackInfo *", self._on_map)
        handle = _handle(buffer)
        try:
            calls.wgpuBufferMapAsync(handle, constants.WGPUMapMode_Read, 0, size, request[0])
            if self._wait(device_of(buffer), ticket) != constants.WGPUMapAsyncStatus_Success:
                raise RuntimeError("a buffer could not be read back")
            return bytearray(ffi.buffer(calls.wgpuBufferGetMappedRange(handle, 0, size), size))
        finally:
            with suppress(wgpu.GPUError):  # it may never have been mapped
                calls.wgpuBufferUnmap(handle)

    def wait_for_queue(self, device: wgpu.GPUDevice) -> None:
        ticket, request = self._request("WGPUQueueWorkDoneCallbackInfo *", self._on_done)
        self._calls.wgpuQueueOnSubmittedWorkDone(_handle(device.queue), request[0])
        if self._wait(device, ticket) != self._constants.WGPUQueueWorkDoneStatus_Success:
            raise RuntimeError("its work could not be finished")

    def _request(self, kind: str, callback: Any) -> tuple[int, Any]:
        ticket, request = next(self._tickets), self._ffi.new(kind)
        request.mode, request.callback = self._constants.WGPUCallbackMode_AllowProcessEvents, callback
        request.userdata1 = self._ffi.cast("void *", ticket)
        return ticket, request

    def _wait(self, device: wgpu.GPUDevice, ticket: int) -> int:
        """Poll until a request has its status. Only Metal's polls do not block: a software driver needs the core."""
        blocks, start = not _is_metal(device), time.monotonic()
        while True:
            self._calls.wgpuDevicePoll(_handle(device), blocks, self._ffi.NULL)
            if self._interrupts and threading.current_thread() is threading.main_thread():
                raise self._interrupts.pop()
            if (status := self._outcomes.pop(ticket, None)) is not None:
                return status
            waited = time.monotonic() - start
            if waited > _DEADLINE and not blocks:
                _STALLED.add(device)
                raise RuntimeError(f"it did not answer for {_DEADLINE:g} seconds")
            time.sleep(_NAP if waited > _SPIN else 0)

    def _note_outcome(self, status: int, message: object, ticket: Any, unused: object) -> None:
        self._outcomes[int(self._ffi.cast("uintptr_t", ticket))] = status

    def _keep_interrupt(self, kind: object, error: BaseException, traceback: object) -> None:
        """Keep a Ctrl+C that came during the wait. Python raises it in the callback, where cffi would swallow it."""
        self._interrupts.append(error)


_reader = functools.cache(_Reader)
