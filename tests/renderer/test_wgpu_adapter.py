"""The private names of wgpu that pickframe relies on still mean what they did."""

import signal

import numpy as np
import pytest
import wgpu

from pickframe_renderer.resources import wgpu_adapter
from pickframe_renderer.resources.device import default_gpu


def test_a_destroyed_device_is_told_from_a_live_one():
    device = default_gpu().device.adapter.request_device_sync()
    assert not wgpu_adapter.is_destroyed(device)
    device.destroy()
    assert wgpu_adapter.is_destroyed(device)


def test_a_texture_knows_its_device():
    gpu = default_gpu()
    assert wgpu_adapter.device_of(gpu.texture((1, 1), "rgba8unorm")) is gpu.device


def test_a_buffer_is_mapped_without_a_second_submit(monkeypatch):
    gpu = default_gpu()
    buffer = gpu.buffer(16, wgpu.BufferUsage.MAP_READ)
    gpu.write(buffer, 0, np.arange(4, dtype=np.uint32))
    gpu.finish()
    submits = []
    monkeypatch.setattr(type(gpu.queue), "submit", lambda queue, commands: submits.append(commands))
    assert (gpu.read(buffer, 16).tolist(), submits) == ([0, 1, 2, 3], [])


def test_ctrl_c_during_a_readback_is_raised_and_the_buffer_can_be_read_again(monkeypatch):
    gpu, reader = default_gpu(), wgpu_adapter._reader()
    buffer = gpu.buffer(16, wgpu.BufferUsage.MAP_READ)
    gpu.write(buffer, 0, np.arange(4, dtype=np.uint32))
    gpu.finish()

    class Interrupted(dict):
        def __setitem__(self, ticket, status):
            signal.default_int_handler(signal.SIGINT, None)

    with monkeypatch.context() as patch:
        patch.setattr(reader, "_outcomes", Interrupted())
        with pytest.raises(KeyboardInterrupt):
            gpu.read(buffer, 16)
    assert gpu.read(buffer, 16).tolist() == [0, 1, 2, 3]


def test_a_prepared_copy_takes_the_box_that_it_is_given():
    gpu, usage = default_gpu(), wgpu.TextureUsage
    texels = np.arange(32, dtype=np.uint32).reshape(4, 8)
    texture = gpu.texture((8, 4), "r32uint", usage.COPY_SRC | usage.COPY_DST)
    gpu.queue.write_texture({"texture": texture}, texels, {"bytes_per_row": 32}, (8, 4, 1))
    buffer, encoder = gpu.buffer(768, wgpu.BufferUsage.MAP_READ), gpu.device.create_command_encoder()
    wgpu_adapter.ReadbackCopy(texture, buffer).encode(encoder, (3, 1, 4, 2), 256, 256)
    gpu.queue.submit([encoder.finish()])
    assert np.array_equal(gpu.read(buffer, 768).reshape(3, 64)[1:, :4], texels[1:3, 3:7])
