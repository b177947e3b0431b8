"""What one `app.pick` that hits costs, in floors: at a position's first visit, and at later ones."""

from itertools import islice
from statistics import median

import numpy as np
import wgpu

import pickframe as pf
from benchmarks import scenes
from benchmarks.floor import Floor
from benchmarks.measure import Pick, interleaved
from benchmarks.peers.trial import timed
from benchmarks.peers.with_pickframe import assembly_app, field_app, graph_app, instances_app, mesh_app, points_app


def picks(scene, app, target, share=0.6, most=None):
    """At those of 200 positions that hit, or the first `most` of them."""
    with app:
        floor, positions = Floor(app.device), iter(dict.fromkeys(map(tuple, scenes.pointer_positions(200, share))))
        next(at for at in positions if app.pick(*at))  # this compiles the shaders and builds the index

        def first_visits():
            for at in positions:
                floor()  # as before each later visit
                seconds, hit = timed(app.pick, *at)
                if hit:
                    yield at, seconds

        hitting, firsts = zip(*islice(first_visits(), most), strict=True)
        return Pick(scene, median(firsts), *interleaved([lambda at: app.pick(*at), floor], hitting), target)


def field():
    for count in 1_000, 10_000, 100_000:
        yield picks(f"{count:,} nodes", field_app(*scenes.field(count)), 5.1)


def instances():
    yield picks("1M instances", instances_app(scenes.cloud(10**6), 0.01), 6.5)
    yield picks("1M points", points_app(scenes.cloud(10**6), None), 6.5)


def terrain():
    for millions in 1, 10:
        yield picks(f"{millions}M triangles", mesh_app(*scenes.terrain(millions * 10**6)), 6.1)


def tubes():
    for name, direction in scenes.DIRECTIONS.items():
        yield picks(f"1,000 tubes {name}", mesh_app(*scenes.tubes(1_000, direction)), 45, scenes.OVER_THE_TUBES, 40)


def graph():
    yield picks("100,000 edges", graph_app(scenes.graph(100_000)), 45, most=40)


def assembly():
    for count, target in (2_000, 10.8), (20_000, None):
        yield picks(f"{count:,} parts", assembly_app(scenes.assembly(count)), target, most=100)


def gpu_array(count=10**6):
    positions = np.zeros((count, 4), np.float32)
    positions[:, :3] = scenes.cloud(count)
    app = points_app([], None)
    buffer = app.device.create_buffer_with_data(data=positions, usage=wgpu.BufferUsage.STORAGE)
    app.scene.children[-1].positions = pf.GpuArray(buffer, count)
    yield picks("1M `GpuArray` points", app, 240, most=10)


RIPPLE = """
fn displace(v: Vertex) -> Vertex {
    var out = v;
    out.position.z += 0.2 * sin(5.0 * length(v.position.xy) - u.time);
    return out;
}
"""


def shader():
    app = mesh_app(*scenes.terrain(10**6))
    app.scene.children[-1].material.shader = pf.Shader(RIPPLE, {"time": 1}, reach=0.2)
    yield picks("1M displaced triangles", app, 45)
