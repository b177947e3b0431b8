"""The private names of wgpu that pickframe relies on still mean what they did."""

import signal

import numpy as np
import pytest
import wgpu

import pickframe as pf
from pickframe_renderer.resources import wgpu_adapter
from pickframe_renderer.resources.device import default_gpu
from support.stage import A, picked, three_cards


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


class MetalCalls:
    """wgpu's functions as on Metal, where a poll must not block. Once it is `hung`, a poll calls that and no more."""

    hung = None

    def __init__(self, calls):
        self.calls = calls

    def __getattr__(self, name):
        return getattr(self.calls, name)

    def wgpuDevicePoll(self, device, blocks, index):
        assert not blocks
        return self.hung() if self.hung else self.calls.wgpuDevicePoll(device, blocks, index)


@pytest.fixture
def metal(monkeypatch):
    monkeypatch.setattr(wgpu_adapter, "_is_metal", lambda device: True)
    monkeypatch.setattr(wgpu_adapter._reader(), "_calls", calls := MetalCalls(wgpu_adapter._reader()._calls))
    return calls


def test_on_metal_picks_and_frames_never_block_and_ctrl_c_ends_a_wait(make_app, metal):
    app = make_app(three_cards())
    assert app.snapshot()[A[1], A[0]].tolist() == [255] * 4
    metal.hung = lambda: signal.default_int_handler(signal.SIGINT, None)
    with pytest.raises(KeyboardInterrupt):
        app.pick(*A)
    metal.hung = None
    assert picked(app, A) == "a"


def test_on_metal_a_device_that_never_answers_is_lost_at_the_deadline(metal, monkeypatch):
    device = default_gpu().device.adapter.request_device_sync()
    with pf.App(three_cards(), size=(320, 240), headless=True, device=device) as app:
        monkeypatch.setattr(wgpu_adapter, "_DEADLINE", 0.01)
        metal.hung = lambda: None
        with pytest.raises(pf.GpuError, match="did not answer"):
            app.pick(*A)
        metal.hung = lambda: pytest.fail("it waited again")
        with pytest.raises(pf.GpuError, match="lost"):
            app.snapshot()
    device.queue.on_submitted_work_done_sync()
