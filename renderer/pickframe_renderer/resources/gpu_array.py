"""The GpuArray: positions in a user's own storage buffer."""

from typing import Any, Self

import wgpu

from pickframe_common import checks
from pickframe_common.attributes import Strict, hinting_keywords
from pickframe_renderer import limits

from . import wgpu_adapter
from .tracking import Watched, editing_shared

_POSITION_BYTES = 12


class UnusableBufferError(ValueError):
    """The buffer of a GpuArray cannot be read. A frame or query raises this once, and the next one works."""


class GpuArray(Strict, Watched):
    """`count` positions of float32 x, y and z in a storage buffer of `app.device`, one every `stride` bytes.

    It can be the positions of `Points`, `Lines` or a `Geometry`, or the translations of `Instances`, and any number
    of them can share it. A NaN or infinite position is a gap. Call `changed()` after writing to the buffer.
    """

    @hinting_keywords
    def __init__(self, buffer: wgpu.GPUBuffer, count: int, stride: int = 16) -> None:
        if not isinstance(buffer, wgpu.GPUBuffer):
            raise TypeError(f"buffer must be a wgpu.GPUBuffer, not {type(buffer).__name__}")
        self._buffer = buffer
        self._count, self._stride = checks.integer("count", count), checks.integer("stride", stride)
        if self._count < 0:
            raise ValueError(f"count must not be negative, but it is {count}")
        if self._stride < _POSITION_BYTES or self._stride % 4:
            raise ValueError(f"stride must be a multiple of 4 bytes, and at least {_POSITION_BYTES}, not {stride}")
        if not buffer.usage & wgpu.BufferUsage.STORAGE:
            raise ValueError("buffer must be made with the usage wgpu.BufferUsage.STORAGE")
        size = binding_of(self)["size"]
        if buffer.size < size:
            raise ValueError(
                f"buffer is too short: it has {buffer.size:,} bytes, and {count:,} positions "
                f"with a stride of {stride} need {size:,}"
            )
        limits.refuse_past(limits.BUFFER_BYTES, size, "bytes in one GpuArray")
        require_usable(self)

    def __repr__(self) -> str:
        return f"<GpuArray of {self._count:,} positions>"

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        """The buffer is the user's, so the copy of a geometry goes on following it."""
        return self

    @property
    def buffer(self) -> wgpu.GPUBuffer:
        return self._buffer

    @property
    def count(self) -> int:
        return self._count

    @property
    def stride(self) -> int:
        return self._stride

    def changed(self) -> None:
        """Have the next frame or query take up the buffer's contents, with all the work submitted until then."""
        require_usable(self)
        with editing_shared(self, self):
            self._changed()


def binding_of(array: GpuArray) -> dict[str, Any]:
    """The part of the buffer that holds the positions, as the resource of a bind group's entry."""
    return {"buffer": array.buffer, "offset": 0, "size": max(array.count - 1, 0) * array.stride + _POSITION_BYTES}


def require_usable(array: GpuArray, device: wgpu.GPUDevice | None = None) -> None:
    """Raise unless a pass can read the buffer now, on this device. wgpu would abort the process at the submit."""
    own = wgpu_adapter.device_of(array.buffer)
    if device is not None and device is not own:
        raise UnusableBufferError(f"the buffer of {array!r} belongs to another device: make it with app.device")
    if wgpu_adapter.is_destroyed(own):
        raise UnusableBufferError(f"the device of {array!r} has been destroyed")
    if array.buffer.map_state != "unmapped":
        raise UnusableBufferError(f"the buffer of {array!r} is mapped: call its unmap() first")
    # A buffer does not say whether it has been destroyed, but then it cannot be bound.
    storage: Any = {"binding": 0, "visibility": wgpu.ShaderStage.COMPUTE, "buffer": {"type": "read-only-storage"}}
    entry: Any = {"binding": 0, "resource": binding_of(array)}
    try:
        own.create_bind_group(layout=own.create_bind_group_layout(entries=[storage]), entries=[entry])
    except wgpu.GPUError as error:
        cause = "has been destroyed" if "destroyed" in str(error) else f"cannot be bound: {error}"
        raise UnusableBufferError(f"the buffer of {array!r} {cause}") from None
