"""Touch the flag to mark it, and catch the leaves. A shader waves the one, and a compute pass blows the others."""

from collections.abc import Callable
from typing import Any

import numpy as np
import wgpu

import pickframe as pf

from ._ripple import ripple

LEAVES = 200
GOLD = "#ffc23d"

WAVE = """
fn lift(p: vec2f) -> f32 {
    return 0.1 * p.x * sin(2.4 * p.x + 0.9 * p.y - 4.0 * u.time);
}

fn displace(v: Vertex) -> Vertex {
    let p = v.position.xy;
    var out = v;
    out.position += vec3f(0.0, 0.6, 1.0) * lift(p);
    out.normal = vec3f(lift(p) - lift(p + vec2f(0.01, 0.0)), lift(p) - lift(p + vec2f(0.0, 0.01)), 0.01);
    return out;
}

fn paint(s: Surface) -> vec4f {
    let is_stripe = abs(s.uv.y - 0.5) < 0.16;
    let is_mark = length((s.uv - u.mark) * vec2f(4.5, 2.6)) < 0.3;
    let is_notch = 1.0 - s.uv.x < 0.2 - 0.6 * abs(s.uv.y - 0.5);
    let cloth = select(s.color.rgb, vec3f(0.9), is_stripe);
    return vec4f(select(cloth, vec3f(1.0, 0.55, 0.05), is_mark), f32(!is_notch));
}
"""

WIND = """
@group(0) @binding(0) var<storage, read_write> leaves: array<vec4f>;
@group(0) @binding(1) var<storage> homes: array<vec4f>; // w is 1 for a leaf that has been caught
@group(0) @binding(2) var<uniform> clock: vec4f; // the time, and the frame's length

@compute @workgroup_size(1)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let leaf = leaves[id.x];
    var blown = leaf.xyz + clock.y * vec3f(0.5 + 0.4 * sin(leaf.w), 0.5 * sin(1.5 * clock.x + leaf.w), 0.0);
    blown.x -= 14.0 * floor((blown.x + 7.0) / 14.0);
    let home = homes[id.x];
    leaves[id.x] = vec4f(select(blown, mix(home.xyz, leaf.xyz, exp(-4.0 * clock.y)), home.w > 0.0), leaf.w);
}
"""


def build(app: pf.App) -> None:
    scene = app.scene
    scene.background = "#16283d"
    scene.camera = pf.PerspectiveCamera(35, translation=(0, 0, 10), min_aspect=1.6)
    scene.on("pointer_down").subscribe(ripple(app))
    scene.add(pf.Mesh(pf.cylinder(0.06, 5), pf.Material("#c8ccd4"), name="pole", translation=(-2.4, -0.7, 0)))
    shader = pf.Shader(WAVE, {"time": 0, "mark": (-1, -1)}, reach=0.55)
    cloth = pf.Material("#d8433b", shader=shader, double_sided=True)
    flag = scene.add(pf.Mesh(sheet(4.5, 2.6), cloth, name="flag", translation=(-2.35, 0.4, 0)))
    flag.on("pointer_down", "pointer_move").subscribe(lambda event: mark(shader, flag, event))

    positions, send_home, blow = wind(app.device)
    leaves = scene.add(pf.Points(positions, size=np.linspace(8, 16, LEAVES), colors="#7fd18b", name="leaves"))
    tally = scene.add(pf.Label("Catch a leaf", size=0.3, color=GOLD, name="tally", translation=(0, -2.2, 2)))
    caught: set[int] = set()

    def catch(event: pf.PointerEvent) -> None:
        if event.instance is not None and event.instance not in caught:
            send_home(event.instance, (0.16 * (len(caught) % 40) - 3.1, 2.2 - 0.16 * (len(caught) // 40), 2))
            caught.add(event.instance)
            leaves.update(event.instance, colors=GOLD, size=16)
            tally.text = f"{len(caught)} of {LEAVES} caught"

    def animate(dt: float) -> None:
        shader.uniforms["time"] = app.time
        blow(app.time, dt)

    leaves.on("pointer_down").subscribe(catch)
    app.frames.subscribe(animate)


def mark(shader: pf.Shader, flag: pf.Mesh, event: pf.PointerEvent) -> None:
    if event.buttons and event.hit and event.hit.node is flag:
        shader.uniforms["mark"] = event.hit.uv


def wind(
    device: wgpu.GPUDevice,
) -> tuple[pf.GpuArray, Callable[[int, tuple[float, float, float]], None], Callable[[float, float], None]]:
    """The leaves' positions, a function that sends one to a place, and one that moves them all on by a frame."""
    start = np.random.default_rng(5).uniform((-7, -1.4, -1.5, 0), (7, 3, 1.5, 60), (LEAVES, 4)).astype(np.float32)
    usage = wgpu.BufferUsage
    leaves = device.create_buffer_with_data(data=start.data, usage=usage.STORAGE)
    homes = device.create_buffer(size=start.nbytes, usage=usage.STORAGE | usage.COPY_DST)
    clock = device.create_buffer(size=16, usage=usage.UNIFORM | usage.COPY_DST)
    pipeline = device.create_compute_pipeline(layout="auto", compute={"module": device.create_shader_module(code=WIND)})
    entries: Any = [{"binding": number, "resource": buffer} for number, buffer in enumerate((leaves, homes, clock))]
    group = device.create_bind_group(layout=pipeline.get_bind_group_layout(0), entries=entries)
    positions = pf.GpuArray(leaves, LEAVES)

    def send_home(leaf: int, place: tuple[float, float, float]) -> None:
        device.queue.write_buffer(homes, 16 * leaf, np.array((*place, 1), np.float32).data)

    def blow(time: float, dt: float) -> None:
        device.queue.write_buffer(clock, 0, np.array((time, dt, 0, 0), np.float32).data)
        encoder = device.create_command_encoder()
        compute = encoder.begin_compute_pass()
        compute.set_pipeline(pipeline)
        compute.set_bind_group(0, group)
        compute.dispatch_workgroups(LEAVES)
        compute.end()
        device.queue.submit([encoder.finish()])
        positions.changed()

    return positions, send_home, blow


def sheet(width: float, height: float, cells: int = 48) -> pf.Geometry:
    """A grid that faces +Z, with the middle of its left edge at the origin."""
    u, v = (grid.ravel() for grid in np.meshgrid(*[np.linspace(0, 1, cells + 1)] * 2))
    corners = np.arange(len(u)).reshape(cells + 1, -1)[:-1, :-1].reshape(-1, 1)
    indices = corners + np.array((0, cells + 1, cells + 2, 0, cells + 2, 1))
    positions = np.column_stack((u * width, (0.5 - v) * height, 0 * u))
    return pf.Geometry(positions, indices.ravel(), uvs=np.column_stack((u, v)))
