"""A flag that a shader waves and leaves that a compute pass blows, each hit where it is drawn."""

import math
from typing import Any

import numpy as np
import wgpu
from numpy.typing import NDArray

import pickframe as pf

from ._hud import GOLD, Hud

SHORT_SIDE = 6  # of the window, in world units
LEAF_COUNT = 40
LEAF_SIZE, HELD_LEAF_SIZE = 0.3, 0.8  # a held leaf must show round the finger
GREENS = [(0.5, 0.82, 0.55), (0.33, 0.7, 0.45), (0.68, 0.85, 0.45), (0.3, 0.72, 0.62)]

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
    let is_mark = length((s.uv - u.mark) * vec2f(4.5, 2.6)) < 0.4;
    let is_notch = 1.0 - s.uv.x < 0.2 - 0.6 * abs(s.uv.y - 0.5);
    let cloth = select(s.color.rgb, vec3f(0.9), is_stripe);
    return vec4f(select(cloth, vec3f(0.03, 0.12, 0.6), is_mark), f32(!is_notch));
}
"""

WIND = """
struct Weather { sky: vec2f, time: f32, dt: f32 }

@group(0) @binding(0) var<storage, read_write> positions: array<vec3f>;
@group(0) @binding(1) var<storage> grips: array<vec3f>; // the x and y of what holds a leaf, and 1 if anything does
@group(0) @binding(2) var<uniform> weather: Weather;

@compute @workgroup_size(1)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let phase = f32(id.x);
    let velocity = vec2f(0.4 + 0.15 * sin(phase), 0.25 * sin(1.2 * weather.time + 2.4 * phase));
    let position = positions[id.x];
    let blown = position.xy + weather.dt * velocity;
    let wrapped = blown - weather.sky * round(blown / weather.sky); // out at one side, and in at the other
    let grip = grips[id.x];
    positions[id.x] = vec3f(select(wrapped, grip.xy, grip.z > 0.0), position.z);
}
"""


def build(app: pf.App) -> None:
    scene = app.scene
    scene.background = "#16283d"
    scene.camera = pf.OrthographicCamera(SHORT_SIDE, translation=(0, 0, 10), min_aspect=1)

    hud = Hud(app)
    hud.say("Press the flag to mark it, or a leaf to catch it.", touch="Each finger can hold a leaf of its own.")

    raise_flag(app)
    Leaves(app, hud)


def raise_flag(app: pf.App) -> None:
    scene = app.scene
    steel = pf.Material("#c8ccd4")
    scene.add(pf.Mesh(pf.cylinder(0.06, 20), steel, name="pole", translation=(-2.3, -8.2, 0)))
    scene.add(pf.Mesh(pf.sphere(0.14), steel, name="finial", translation=(-2.3, 1.9, 0)))

    shader = pf.Shader(WAVE, {"time": 0, "mark": (-1, -1)}, reach=0.55)
    cloth = pf.Material("#d8433b", shader=shader, double_sided=True)
    flag = scene.add(pf.Mesh(make_cloth(4.5, 2.6), cloth, name="flag", translation=(-2.25, 0.4, 0)))

    def wave(_dt: float) -> None:
        shader.uniforms["time"] = app.time

    def mark(event: pf.PointerEvent) -> None:
        if event.buttons and event.hit and event.hit.node is flag:
            shader.uniforms["mark"] = event.hit.uv

    app.frames.subscribe(wave)
    flag.on("pointer_down", "pointer_move").subscribe(mark)


class Leaves:
    """One node of many instances. An event's `instance` says which was hit, though only the GPU knows where each is."""

    def __init__(self, app: pf.App, hud: Hud) -> None:
        self.app = app
        self.hud = hud
        self.held: dict[tuple[str, int], int] = {}  # the leaf of each device's pointer
        self.caught: set[int] = set()

        self.wind = Wind(app.device)
        app.resized.start_with(app.size).subscribe(self.wind.scatter)
        app.frames.subscribe(lambda dt: self.wind.blow(app.time, dt))

        self.node = app.scene.add(make_leaves(self.wind.positions))
        self.node.on("pointer_down").subscribe(self.catch)
        self.node.on("pointer_move").subscribe(self.carry)
        self.node.on("pointer_up", "pointer_cancel").subscribe(self.let_go)
        self.show_tally()

    def catch(self, event: pf.PointerEvent) -> None:
        leaf = event.instance
        if leaf is None or leaf in self.held.values():
            return
        self.held[event.device, event.pointer] = leaf
        self.caught.add(leaf)
        self.node.update(leaf, colors=GOLD, scales=HELD_LEAF_SIZE)
        self.carry(event)
        self.show_tally()

    def carry(self, event: pf.PointerEvent) -> None:
        leaf = self.held.get((event.device, event.pointer))
        if leaf is not None:
            (x, y, _), _direction = self.app.ray(*event.position)
            self.wind.grips[leaf] = (x, y, 1, 0)

    def let_go(self, event: pf.PointerEvent) -> None:
        leaf = self.held.pop((event.device, event.pointer), None)
        if leaf is not None:
            self.wind.grips[leaf] = 0
            self.node.update(leaf, scales=LEAF_SIZE)

    def show_tally(self) -> None:
        self.hud.report(f"{len(self.caught)} of {LEAF_COUNT} caught")


class Wind:
    """The compute pass, which moves each leaf that is not held. A `vec3f` in an array takes four floats."""

    def __init__(self, device: wgpu.GPUDevice) -> None:
        self.device = device
        self.sky = (1.0, 1.0)  # the width and height that the leaves blow about in, in world units
        self.grips = np.zeros((LEAF_COUNT, 4), np.float32)

        usage = wgpu.BufferUsage
        self.position_buffer = device.create_buffer(size=self.grips.nbytes, usage=usage.STORAGE | usage.COPY_DST)
        self.grip_buffer = device.create_buffer(size=self.grips.nbytes, usage=usage.STORAGE | usage.COPY_DST)
        self.weather_buffer = device.create_buffer(size=16, usage=usage.UNIFORM | usage.COPY_DST)
        self.positions = pf.GpuArray(self.position_buffer, LEAF_COUNT)

        module = device.create_shader_module(code=WIND)
        self.pipeline = device.create_compute_pipeline(layout="auto", compute={"module": module})
        buffers = (self.position_buffer, self.grip_buffer, self.weather_buffer)
        entries: Any = [{"binding": number, "resource": buffer} for number, buffer in enumerate(buffers)]
        self.bind_group = device.create_bind_group(layout=self.pipeline.get_bind_group_layout(0), entries=entries)

    def scatter(self, window_size: tuple[float, float]) -> None:
        """Spread the leaves over a sky that is a leaf larger than the window, in front of the flag."""
        width, height = (SHORT_SIDE * side / min(window_size) + 2 * LEAF_SIZE for side in window_size)
        self.sky = (width, height)

        # Steps of an irrational length never repeat, and so leave no clumps and no gaps.
        shares = np.outer(np.arange(LEAF_COUNT), (0.7549, 0.5698)) % 1 - 0.5
        positions = np.zeros((LEAF_COUNT, 4), np.float32)
        positions[:, :2] = shares * self.sky
        positions[:, 2] = np.linspace(1, 2, LEAF_COUNT)
        self.write(self.position_buffer, positions)
        self.positions.changed()

    def blow(self, time: float, dt: float) -> None:
        self.write(self.grip_buffer, self.grips)
        self.write(self.weather_buffer, np.array((*self.sky, time, dt), np.float32))

        encoder = self.device.create_command_encoder()
        compute = encoder.begin_compute_pass()
        compute.set_pipeline(self.pipeline)
        compute.set_bind_group(0, self.bind_group)
        compute.dispatch_workgroups(LEAF_COUNT)
        compute.end()
        self.device.queue.submit([encoder.finish()])
        self.positions.changed()

    def write(self, buffer: wgpu.GPUBuffer, values: NDArray[np.float32]) -> None:
        self.device.queue.write_buffer(buffer, 0, values.data)


def make_leaves(positions: pf.GpuArray) -> pf.Instances:
    angles = np.random.default_rng(5).uniform(0, math.tau, LEAF_COUNT)
    return pf.Instances(
        make_leaf(),
        pf.Material(unlit=True),
        positions,
        rotations=[pf.axis_angle((0, 0, 1), angle) for angle in angles],
        scales=LEAF_SIZE,
        colors=np.resize(GREENS, (LEAF_COUNT, 3)),
        name="leaves",
        pick_priority=1,  # a finger that just misses a leaf gets it, and not the flag behind
    )


def make_leaf() -> pf.Geometry:
    """A flat leaf, two units long, with a light half and a dark one."""
    along = np.linspace(0, 1, 13)
    edge = np.column_stack((1 - 2 * along, 0.62 * np.sin(math.pi * along**1.3), np.zeros_like(along)))
    fan = [(0, corner, corner + 1) for corner in range(1, len(edge) - 1)]

    light_half = edge[np.ravel(fan)]
    dark_half = light_half[::-1] * (1, -1, 1)
    shades = np.repeat([(1, 1, 1), (0.82, 0.82, 0.82)], len(light_half), axis=0)
    return pf.Geometry(np.vstack((light_half, dark_half)), colors=shades)


def make_cloth(width: float, height: float, cells: int = 48) -> pf.Geometry:
    """A grid that faces +Z, with the middle of its left edge at the origin."""
    steps = np.linspace(0, 1, cells + 1)
    u, v = (grid.ravel() for grid in np.meshgrid(steps, steps))
    positions = np.column_stack((u * width, (0.5 - v) * height, np.zeros_like(u)))

    row = cells + 1
    top_left_corners = np.arange(row * row).reshape(row, row)[:-1, :-1]
    two_triangles = (0, row, row + 1, 0, row + 1, 1)
    indices = np.add.outer(top_left_corners, two_triangles)
    return pf.Geometry(positions, indices.ravel(), uvs=np.column_stack((u, v)))
