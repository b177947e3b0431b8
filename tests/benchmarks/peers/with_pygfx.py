"""The benchmark scenes in pygfx, which picks by reading the ids its last frame wrote."""

from functools import partial

import numpy as np
import pygfx as gfx
import wgpu
from PIL import Image
from pygfx.renderers.wgpu.engine.update import ensure_wgpu_object

from benchmarks import scenes
from benchmarks.peers.report import report_build
from benchmarks.peers.ways import Way, then_pick

KEEPS_AN_INDEX = False


class Shown:
    """Meshes before the benchmark's camera, drawn into a texture."""

    def __init__(self, meshes):
        self.indices = {mesh: index for index, mesh in enumerate(meshes)}
        self.scene = gfx.Scene().add(*(mesh for mesh in meshes if mesh.parent is None))
        # Its fov is the vertical one only with an aspect of 1.
        self.camera = gfx.PerspectiveCamera(scenes.FOV, aspect=1, depth_range=(0.1, 1000))
        self.camera.local.position = scenes.EYE
        target = gfx.Texture(dim=2, size=(*scenes.SIZE, 1), format="rgba8unorm", usage=wgpu.TextureUsage.COPY_SRC)
        self.renderer = gfx.WgpuRenderer(target, pixel_ratio=1)

    def draw(self):
        """The least that writes ids: no antialiasing, and nothing copied to the target."""
        self.renderer.render(self.scene, self.camera, flush=False, clear=True)

    def node_at(self, at):
        info = self.renderer.get_pick_info(at)
        return info.get("instance_index", self.indices.get(info["world_object"]))

    def triangle_at(self, at):
        return self.renderer.get_pick_info(at).get("face_index")

    def edge_at(self, at):
        vertex = self.renderer.get_pick_info(at).get("vertex_index")
        return vertex and vertex // 2

    def drawing_first(self, read):
        def draw_then_read(at):
            self.draw()
            return read(at)

        return draw_then_read

    def picks(self, read):
        self.draw()
        return {Way.PYGFX_DRAW: self.drawing_first(read), Way.PYGFX_READ: read}

    def finish_frame(self):
        self.renderer.pixel_filter, self.renderer.ppaa = "nearest", "none"
        self.renderer.flush()
        self.renderer.device.queue.on_submitted_work_done_sync()


def cubes(centres, side, instanced, shading=gfx.MeshBasicMaterial):
    cube, material = gfx.box_geometry(side, side, side), shading(pick_write=True, side="front")
    if instanced:
        mesh = gfx.InstancedMesh(cube, material, len(centres))
        place(mesh, centres)
        return [mesh]
    meshes = [gfx.Mesh(cube, material) for _ in centres]
    move(meshes, centres)
    return meshes


def move(nodes, centres):
    for node, centre in zip(nodes, centres, strict=True):
        node.local.position = centre


def place(mesh, centres):
    mesh.instance_buffer.data["matrix"][:, 3, :3] = centres
    mesh.instance_buffer.update_full()


def field_picks(centres, side):
    shown = Shown(cubes(centres, side, instanced=False))
    return shown.picks(shown.node_at)


def unlit(**options):
    return gfx.MeshBasicMaterial(pick_write=True, side="front", **options)


def mesh_of(positions, indices, material):
    return gfx.Mesh(gfx.Geometry(positions=positions.astype(np.float32), indices=indices.astype(np.int32)), material)


def terrain_picks(positions, indices):
    shown = Shown([mesh_of(positions, indices, unlit())])
    return shown.picks(shown.triangle_at)


tube_picks = terrain_picks


def graph_picks(ends):
    material = gfx.LineSegmentMaterial(thickness=1, aa=False, pick_write=True)
    shown = Shown([gfx.Line(gfx.Geometry(positions=ends.reshape(-1, 3).astype(np.float32)), material)])
    return shown.picks(shown.edge_at)


def assembly_picks(parts):
    nodes, material = [], unlit()
    for parent, matrix, positions, indices in parts:
        nodes.append(gfx.Group() if positions is None else mesh_of(positions, indices, material))
        nodes[-1].local.matrix = matrix
        if parent is not None:
            nodes[parent].add(nodes[-1])
    shown = Shown(nodes)
    return shown.picks(shown.node_at)


def moved(centres, side):
    shown = Shown(meshes := cubes(centres, side, instanced=False))
    return Way.PYGFX_DRAW, then_pick(partial(move, meshes), shown.drawing_first(shown.node_at))


def reshaped(positions, indices):
    shown = Shown([mesh := mesh_of(positions, indices, unlit())])

    def reshape(new):
        mesh.geometry.positions.set_data(new.astype(np.float32))

    return Way.PYGFX_DRAW, then_pick(reshape, shown.drawing_first(shown.triangle_at))


def taps(shown, highlight):
    """A tap reads the ids of the last frame, as pygfx's events do. Then the frame is drawn and read."""

    def picture():
        shown.draw()
        shown.finish_frame()
        target, (width, height) = shown.renderer.target, scenes.SIZE
        source = {"texture": ensure_wgpu_object(target)}
        data = shown.renderer.device.queue.read_texture(source, {"bytes_per_row": 4 * width}, target.size)
        return np.frombuffer(data, np.uint8).reshape(height, width, 4)

    def tap(at):
        highlight(shown.renderer.get_pick_info(at))
        return picture()

    return Way.PYGFX_FRAME, tap, picture()


def cube_taps(centres, side):
    """The cubes are instances, which have no colours of their own, so a slightly larger cube covers the tapped one."""
    marker = gfx.Mesh(gfx.box_geometry(*[1.05 * side] * 3), gfx.MeshPhongMaterial(color="orange"))
    shown = Shown([*cubes(centres, side, True, gfx.MeshPhongMaterial), marker])
    shown.scene.add(gfx.AmbientLight(), shown.camera.add(gfx.DirectionalLight()))

    def highlight(info):
        if "instance_index" in info:
            marker.local.position = centres[info["instance_index"]]

    return taps(shown, highlight)


def point_taps(centres):
    geometry = gfx.Geometry(positions=np.float32(centres), colors=np.ones((len(centres), 4), np.float32))
    material = gfx.PointsMaterial(size=scenes.POINT_SIZE, color_mode="vertex", aa=False, pick_write=True)

    def highlight(info):
        if "vertex_index" in info:
            geometry.colors.data[info["vertex_index"]] = 1, 0.65, 0, 1
            geometry.colors.update_range(info["vertex_index"], 1)

    return taps(Shown([gfx.Points(geometry, material)]), highlight)


def first_drawn(nodes, centres):
    move(nodes, centres)
    shown = Shown(nodes)
    shown.draw()
    shown.finish_frame()

    def pick(at):
        """Only a text's ink can be hit, so the pixels round about are tried too."""
        near = (shown.node_at((at[0] + dx, at[1] + dy)) for dx in (0, -1, 1, -2, 2) for dy in (0, -1, 1))
        return next((hit for hit in near if hit is not None), None)

    return Way.PYGFX_FRAME, pick


def labels(centres, side, texts):
    material = gfx.TextMaterial(pick_write=True)
    return first_drawn([gfx.Text(text=text, font_size=side / 5, material=material) for text in texts], centres)


def pictures(centres, side, images):
    def texture(image):
        pixels = image if isinstance(image, np.ndarray) else np.array(Image.open(image).convert("RGBA"))
        return gfx.Texture(pixels, dim=2, generate_mipmaps=True)

    quad = gfx.plane_geometry(0.9 * side, 0.9 * side)
    return first_drawn([gfx.Mesh(quad, unlit(map=texture(image))) for image in images], centres)


def swarm(centres, side):
    (mesh,) = cubes(centres, side, instanced=True)
    shown = Shown([mesh])

    def move_and_pick(moved, at):
        place(mesh, moved)
        shown.draw()
        return shown.node_at(at)

    return Way.PYGFX_DRAW, move_and_pick


def orbit(centres, side, instanced):
    shown = Shown(cubes(centres, side, instanced, gfx.MeshPhongMaterial))
    shown.scene.add(gfx.AmbientLight(), shown.camera.add(gfx.DirectionalLight()))
    renderer = shown.renderer
    renderer.pixel_filter = (
        "linear"  # the plain average that resolves pickframe's samples, and cheaper than its default
    )

    def draw(pixel_ratio, ppaa, eye):
        if renderer.pixel_ratio != pixel_ratio:
            renderer.pixel_ratio, renderer.ppaa = pixel_ratio, ppaa
        shown.camera.local.position = eye
        shown.camera.look_at((0, 0, 0))
        renderer.render(shown.scene, shown.camera)
        renderer.device.queue.on_submitted_work_done_sync()

    # It has no multisampling. One sample goes last, so that the hits are those of the pixels' centres.
    draws = {Way.PYGFX_SUPERSAMPLED: partial(draw, 2, "none"), Way.PYGFX_FILTERED: partial(draw, 1, "fxaa")}
    return draws, shown.node_at


def build_field(centres, side):
    read = field_picks(centres, side)[Way.PYGFX_READ]
    return lambda at: None if (index := read(at)) is None else centres[index]


if __name__ == "__main__":
    report_build(build_field)
