"""A pick on a million points that only the GPU has, against drawing them all into the same tile."""

import numpy as np
import wgpu

import pickframe as pf
from benchmarks import scenes
from benchmarks.measure import Result, interleaved
from benchmarks.peers.with_pickframe import app_showing
from pickframe.scene.core.tree_node import drawable_of
from pickframe_renderer.drawables.items import Items

COUNT = 1_000_000


def gpu_array():
    positions = np.zeros((COUNT, 4), np.float32)
    positions[:, :3] = scenes.field(COUNT)[0]
    culled, whole = pf.Points([], size=3), pf.Points([], size=3)
    # The rival skips the cull, and draws one item that spans every point: the cheapest way to draw them all.
    drawable_of(whole).cull = lambda _, tile, row: Items.of(tile, row, 0, 0, 2 * COUNT)
    with app_showing([culled]) as app, app_showing([whole]) as rival:
        buffer = app.device.create_buffer_with_data(data=positions, usage=wgpu.BufferUsage.STORAGE)
        culled.positions = whole.positions = pf.GpuArray(buffer, COUNT)
        hitting = [at for at in scenes.pointer_positions(6) if app.pick(*at)][:3]
        assert all(rival.pick(*at) for at in hitting)
        pick, drawn = interleaved([lambda at: app.pick(*at), lambda at: rival.pick(*at)], hitting, rounds=3)
    detail = f"{pick * 1e3:.1f} ms against {drawn * 1e3:.0f} ms to draw them all into the tile"
    yield Result("pick, 1,000,000 points in a GpuArray", drawn / pick, 40, "x faster", detail, at_least=True)
