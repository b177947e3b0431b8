"""A wgpu renderer with its own shader and camera, which pickframe gives touch. Drag the flowers, or zoom by wheel."""

import numpy as np
import wgpu

import pickframe as pf

COLORS = {"red": (0.9, 0.1, 0.05), "gold": (0.9, 0.6, 0.0), "teal": (0.0, 0.4, 0.4)}
THING = np.dtype([("model", "(4,4)f4"), ("color", "3f4"), ("id", "u4")])
SHADER = """
struct Thing { model: mat4x4f, color: vec3f, id: u32 }
struct Varyings {
    @builtin(position) position: vec4f,
    @location(0) color: vec3f,
    @location(1) @interpolate(flat) id: u32,
}
@group(0) @binding(0) var<uniform> camera: mat4x4f;
@group(0) @binding(1) var<uniform> things: array<Thing, 3>;

// A fan of 90 triangles. The shape exists nowhere but here.
@vertex fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) instance: u32) -> Varyings {
    let thing = things[instance];
    let angle = radians(4.0) * f32(index / 3u + index % 3u);
    let radius = select(0.5 + 0.15 * cos(5.0 * angle), 0.0, index % 3u == 0u);
    let position = camera * thing.model * vec4f(radius * cos(angle), radius * sin(angle), 0.0, 1.0);
    return Varyings(position, thing.color * (1.0 - radius), thing.id);
}

@fragment fn colors(v: Varyings) -> @location(0) vec4f { return vec4f(v.color, 1.0); }

// This is all that picking adds to the shader.
@fragment fn ids(v: Varyings) -> @location(0) vec4u {
    return vec4u(v.id, 0xffffffffu, bitcast<u32>(v.position.z), 0u);
}
"""


class Renderer:
    """Draws a flower for each of some nodes, which hold only its transform and its events."""

    def __init__(self, device: wgpu.GPUDevice, color_format: str) -> None:
        self.device = device
        self.camera = pf.MatrixCamera()
        self.scene = pf.Scene(self.camera)
        self.layer = self.scene.add(pf.HostLayer(lambda render_pass, tile: self.draw(render_pass, "ids")))
        self.things = [pf.Node(name=name, translation=(1.5 * x, 0, 0.1 * x)) for x, name in enumerate(COLORS, -1)]
        for node in self.things:
            self.layer.add(node).attach(pf.Manipulator())

        module = device.create_shader_module(code=SHADER)
        self.buffers = [device.create_buffer(size=size, usage="UNIFORM|COPY_DST") for size in (64, 3 * THING.itemsize)]
        entries = [{"binding": n, "resource": {"buffer": buffer}} for n, buffer in enumerate(self.buffers)]
        self.pipelines = {}
        for entry, target in ("colors", color_format), ("ids", "rgba32uint"):
            pipeline = device.create_render_pipeline(
                layout="auto",
                vertex={"module": module},
                depth_stencil={"format": "depth32float", "depth_write_enabled": True, "depth_compare": "less"},
                fragment={"module": module, "entry_point": entry, "targets": [{"format": target}]},
            )
            group = device.create_bind_group(layout=pipeline.get_bind_group_layout(0), entries=entries)
            self.pipelines[entry] = pipeline, group

    def look(self, distance: float, aspect: float, near: float = 0.1, far: float = 100) -> None:
        depth = far / (near - far)
        self.camera.view = [(1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, -distance), (0, 0, 0, 1)]
        self.camera.projection = [(4 / aspect, 0, 0, 0), (0, 4, 0, 0), (0, 0, depth, near * depth), (0, 0, -1, 0)]

    def draw(self, render_pass: wgpu.GPURenderPassEncoder, entry: str) -> None:
        # The matrices are read back from the camera, because a replay sets them there.
        camera = (self.camera.projection @ self.camera.view).T.astype(np.float32)
        things = np.array([(x.world_matrix.T, COLORS[x.name], self.layer.id_of(x)) for x in self.things], THING)
        for buffer, data in zip(self.buffers, (camera, things), strict=True):
            self.device.queue.write_buffer(buffer, 0, data.tobytes())
        pipeline, group = self.pipelines[entry]
        render_pass.set_pipeline(pipeline)
        render_pass.set_bind_group(0, group)
        render_pass.draw(3 * 90, len(self.things))

    def draw_frame(self, target: wgpu.GPUTexture) -> None:
        depth = self.device.create_texture(size=target.size, format="depth32float", usage="RENDER_ATTACHMENT")
        encoder = self.device.create_command_encoder()
        render_pass = encoder.begin_render_pass(
            color_attachments=[
                {"view": target.create_view(), "clear_value": (0, 0, 0.02, 1), "load_op": "clear", "store_op": "store"}
            ],
            depth_stencil_attachment={
                "view": depth.create_view(),
                "depth_clear_value": 1.0,
                "depth_load_op": "clear",
                "depth_store_op": "discard",
            },
        )
        self.draw(render_pass, "colors")
        render_pass.end()
        self.device.queue.submit([encoder.finish()])


def main() -> None:
    from rendercanvas.glfw import RenderCanvas, loop  # here, so that a headless test can import the renderer

    canvas = RenderCanvas(size=(640, 400), title="own_renderer", max_fps=60)
    device = wgpu.gpu.request_adapter_sync().request_device_sync()
    context = canvas.get_context("wgpu")
    color_format = context.get_preferred_format(device.adapter)
    context.configure(device=device, format=color_format)
    renderer, distance, scrolls = Renderer(device, color_format), 8.0, []
    app = pf.App(renderer.scene, canvas=canvas, device=device, draw=False)
    renderer.scene.on("pointer_up").subscribe(
        lambda event: print(f"let go of {event.target.name or 'nothing'}; colour passes: {app.stats.draws}", flush=True)
    )

    def zoom(event: dict) -> None:
        scrolls.append(event["dy"])
        canvas.request_draw()

    def draw() -> None:
        nonlocal distance
        app.step()  # first, so that input is judged by the picture that was seen. The app asks for draws as it needs.
        if not app.used_pointer:  # over a flower, the wheel has scaled that
            distance = min(max(distance * 1.001 ** sum(scrolls), 2), 50)
        scrolls.clear()
        target = context.get_current_texture()
        renderer.look(distance, target.width / target.height)
        renderer.draw_frame(target)

    renderer.look(distance, 640 / 400)
    canvas.add_event_handler(zoom, "wheel")
    canvas.request_draw(draw)
    loop.run()


if __name__ == "__main__":
    main()
