"""A small wgpu renderer that knows nothing of picking but one fragment shader, and draws everything every time."""

import numpy as np
import wgpu

import pickframe as pf

SIZE = 320, 240
NONE = 0xFFFFFFFF
SHADER = """
struct Varyings {
    @builtin(position) position: vec4f, @location(0) @interpolate(flat) key: vec2u, @location(1) x: f32
}
@group(0) @binding(0) var<uniform> camera: mat4x4f;

@vertex fn vertex(@location(0) corner: vec3f, @location(1) place: vec3f, @location(2) key: vec2u) -> Varyings {
    return Varyings(camera * vec4f(corner + place, 1.0), key, corner.x + place.x);
}
@fragment fn ids(v: Varyings) -> @location(0) vec4u { return vec4u(v.key, bitcast<u32>(v.position.z), 0u); }

@fragment fn stripes(v: Varyings) -> @location(0) vec4u {
    return vec4u(v.key.x, select(v.key.y, u32(v.x + 4.0), v.key.y != 0xffffffffu), bitcast<u32>(v.position.z), 0u);
}

struct Deep { @location(0) ids: vec4u, @builtin(frag_depth) depth: f32 }
@fragment fn own_depth(v: Varyings) -> Deep {
    let depth = v.position.z * 0.9999;
    return Deep(vec4u(v.key, bitcast<u32>(depth), 0u), depth);
}
"""
RECORD = np.dtype([("place", "3f4"), ("key", "2u4")])
# Five triangles that hide one another, so that a thing ends between two multiples of six vertices.
SHARD = np.random.default_rng(5).uniform(-0.9, 0.9, (15, 3)).astype(np.float32)
SQUARE = np.array([(-1, -1, 0), (1, -1, 0), (-1, 1, 0), (-1, 1, 0), (1, -1, 0), (1, 1, 0)], np.float32)


def projection(perspective, reversed_depth, near=1, far=30):
    """It shows 8 by 6 units at a distance of 10."""
    if perspective:
        matrix = np.array([(2.5, 0, 0, 0), (0, 10 / 3, 0, 0), (0, 0, far, near * far), (0, 0, -1, 0)])
    else:
        matrix = np.array([(1 / 4, 0, 0, 0), (0, 1 / 3, 0, 0), (0, 0, 1, near), (0, 0, 0, 1)])
    matrix[2] /= near - far
    if reversed_depth:
        matrix[2] = matrix[3] - matrix[2]
    return matrix


def view_from(x, y, z):
    matrix = np.eye(4)
    matrix[:3, 3] = -x, -y, -z
    return matrix


def at(x, y):
    """The world's x and y that an orthographic host shows at a position."""
    return (x - 160) / 40, (120 - y) / 40


class Host:
    """Draws one shape for each of its `things`, a (node, id, element, offset), in the way that `style` names."""

    def __init__(self, make_app, style="separate", perspective=False, reversed_depth=False, shape=SQUARE, **pipeline):
        self.style, self.shape, self.things, self.skips = style, np.asarray(shape, np.float32), [], False
        self.camera = pf.MatrixCamera(view_from(0, 0, 10), projection(perspective, reversed_depth))
        self.scene = pf.Scene(self.camera, name="scene")
        self.layer = self.scene.add(pf.HostLayer(self.draw_ids, reversed_depth, name="host"))
        self.app = make_app(self.scene, size=SIZE)
        self.device = self.app.device
        self.uniform = self.device.create_buffer(size=64, usage="UNIFORM|COPY_DST")
        self.make_pipeline(**pipeline)

    def make_pipeline(self, topology="triangle-list", entry="ids", depth="depth32float", cull="none", **test):
        module = self.device.create_shader_module(code=SHADER)
        corner = {"format": "float32x3", "offset": 0, "shader_location": 0}
        place, key = corner | {"shader_location": 1}, {"format": "uint32x2", "offset": 12, "shader_location": 2}
        step = "vertex" if self.style in ("merged", "indexed") else "instance"
        buffers = [
            {"array_stride": 12, "attributes": [corner]},
            {"array_stride": 20, "step_mode": step, "attributes": [place, key]},
        ]
        compare = "greater" if self.layer.reversed_depth else "less"
        self.pipeline = self.device.create_render_pipeline(
            layout="auto",
            vertex={"module": module, "buffers": buffers},
            primitive={"topology": topology, "cull_mode": cull},
            depth_stencil={"format": depth, "depth_write_enabled": True, "depth_compare": compare} | test,
            fragment={"module": module, "entry_point": entry, "targets": [{"format": "rgba32uint"}]},
        )
        entries = [{"binding": 0, "resource": {"buffer": self.uniform}}]
        self.group = self.device.create_bind_group(layout=self.pipeline.get_bind_group_layout(0), entries=entries)

    def add(self, name, place, elements=None, parent=None):
        """A node with one shape, or with one at each of the offsets `elements`."""
        node = (parent or self.layer).add(pf.Node(name=name, translation=place))
        offsets = [(NONE, (0, 0, 0))] if elements is None else enumerate(elements)
        self.things += [(node, self.layer.id_of(node), element, offset) for element, offset in offsets]
        return node

    def scatter(self, seed, count=24):
        rng = np.random.default_rng(seed)
        places = rng.uniform(-1, 1, (count, 3)) * (2.5, 1.8, 3)
        return [self.add(f"n{n}", x, rng.uniform(-1, 1, (3, 3)) if n % 4 == 0 else None) for n, x in enumerate(places)]

    def draw_ids(self, render_pass, tile):
        self.draw(render_pass, [thing for thing in self.things if not self.skips or tile.admits(thing[0])])

    def matrix(self):
        return self.camera.projection @ self.camera.view

    def draw(self, render, things):
        if not things:
            return
        self.device.queue.write_buffer(self.uniform, 0, self.matrix().T.astype(np.float32, order="C"))
        rows = [(np.add(node.translation, offset), (number, element)) for node, number, element, offset in things]
        corners, records, count = self.shape, np.array(rows, RECORD), len(self.shape)
        if self.style in ("merged", "indexed"):
            corners, records = np.tile(corners, (len(things), 1)), records.repeat(count)
        render.set_pipeline(self.pipeline)
        render.set_bind_group(0, self.group)
        for slot, data in enumerate((corners, records)):
            render.set_vertex_buffer(slot, self.buffer(data, "VERTEX"))
        if self.style == "separate":
            buffer = self.buffer(records, "VERTEX")
            for number in range(len(things)):
                render.set_vertex_buffer(1, buffer, offset=20 * number)
                render.draw(count)
        elif self.style == "instanced":
            render.draw(count, len(things))
        elif self.style == "merged":
            render.draw(len(corners))
        elif self.style == "indexed":
            render.set_index_buffer(self.buffer(np.arange(-1, len(corners)).astype(np.uint32), "INDEX"), "uint32")
            render.draw_indexed(len(corners), first_index=1)
        else:
            render.draw_indirect(self.buffer(np.array([count, len(things), 0, 0], np.uint32), "INDIRECT"), 0)

    def buffer(self, data, usage):
        return self.device.create_buffer_with_data(data=data.tobytes(), usage=usage)

    def picture(self, things=None):
        """Its own (h, w, 4) id picture at full size, made without pickframe."""
        device, size, usage = self.device, (*SIZE, 1), wgpu.TextureUsage.RENDER_ATTACHMENT
        ids = device.create_texture(size=size, format="rgba32uint", usage=usage | wgpu.TextureUsage.COPY_SRC)
        encoder = device.create_command_encoder()
        render = encoder.begin_render_pass(
            color_attachments=[{"view": ids.create_view(), "load_op": "clear", "store_op": "store"}],
            depth_stencil_attachment={
                "view": device.create_texture(size=size, format="depth32float", usage=usage).create_view(),
                "depth_clear_value": 1.0 - self.layer.reversed_depth,
                "depth_load_op": "clear",
                "depth_store_op": "store",
            },
        )
        self.draw(render, self.things if things is None else things)
        render.end()
        device.queue.submit([encoder.finish()])
        data = device.queue.read_texture({"texture": ids}, {"bytes_per_row": 16 * SIZE[0]}, size)
        return np.frombuffer(data, np.uint32).reshape(*SIZE[::-1], 4)

    def overlay(self):
        """What the app lays over a clear picture."""
        target = self.device.create_texture(size=(*SIZE, 1), format="rgba8unorm", usage="RENDER_ATTACHMENT|COPY_SRC")
        self.app.draw(target, over=True)
        data = self.device.queue.read_texture({"texture": target}, {"bytes_per_row": 4 * SIZE[0]}, target.size)
        return np.frombuffer(data, np.uint8).reshape(*SIZE[::-1], 4)

    def stack(self, x=160, y=120):
        """The names from `pick_all`, checked against `pick` with each taken away in turn."""
        nodes = [hit.node for hit in self.app.pick_all(x, y)]
        peeled = [self.app.pick(x, y, exclude=nodes[:count]) for count in range(len(nodes) + 1)]
        assert [hit and hit.node for hit in peeled] == [*nodes, None]
        return [node.name for node in nodes]

    def key_of(self, hit):
        """The id and element that its picture has where this is hit."""
        return [0, 0] if hit is None else [self.layer.id_of(hit.node), NONE if hit.instance is None else hit.instance]
