"""The benchmark scenes in pygfx, which picks by reading the ids its last frame wrote."""

from functools import partial

import numpy as np
import pygfx as gfx

from benchmarks import scenes
from benchmarks.peers.report import report_build
from benchmarks.peers.ways import Way

KEEPS_AN_INDEX = False
MOST_NODES = 10_000  # more would take minutes and gigabytes to build, so a larger field is one InstancedMesh


class Shown:
    """Meshes before the benchmark's camera, drawn into a texture that is never read back."""

    def __init__(self, meshes):
        self.indices = {mesh: index for index, mesh in enumerate(meshes)}
        self.scene = gfx.Scene().add(*meshes)
        # Its fov is the vertical one only with an aspect of 1.
        self.camera = gfx.PerspectiveCamera(scenes.FOV, aspect=1, depth_range=(0.1, 1000))
        self.camera.local.position = scenes.EYE
        target = gfx.Texture(dim=2, size=(*scenes.SIZE, 1), format="rgba8unorm")
        self.renderer = gfx.WgpuRenderer(target, pixel_ratio=1)

    def draw(self):
        """The least that writes ids: no antialiasing, and nothing copied to the target."""
        self.renderer.render(self.scene, self.camera, flush=False, clear=True)

    def cube_at(self, at):
        info = self.renderer.get_pick_info(at)
        return info.get("instance_index", self.indices.get(info["world_object"]))

    def triangle_at(self, at):
        return self.renderer.get_pick_info(at).get("face_index")

    def picks(self, read):
        def draw_then_read(at):
            self.draw()
            return read(at)

        self.draw()
        return {Way.PYGFX_DRAW: draw_then_read, Way.PYGFX_READ: read}


def cubes(centres, side, instanced, shading=gfx.MeshBasicMaterial):
    cube, material = gfx.box_geometry(side, side, side), shading(pick_write=True, side="front")
    if instanced:
        mesh = gfx.InstancedMesh(cube, material, len(centres))
        place(mesh, centres)
        return [mesh]
    meshes = [gfx.Mesh(cube, material) for _ in centres]
    for mesh, centre in zip(meshes, centres, strict=True):
        mesh.local.position = centre
    return meshes


def place(mesh, centres):
    mesh.instance_buffer.data["matrix"][:, 3, :3] = centres
    mesh.instance_buffer.update_full()


def field_picks(centres, side):
    shown = Shown(cubes(centres, side, instanced=len(centres) > MOST_NODES))
    return shown.picks(shown.cube_at)


def terrain_picks(positions, indices):
    geometry = gfx.Geometry(positions=positions.astype(np.float32), indices=indices.astype(np.int32))
    shown = Shown([gfx.Mesh(geometry, gfx.MeshBasicMaterial(pick_write=True, side="front"))])
    return shown.picks(shown.triangle_at)


def swarm(centres, side):
    (mesh,) = cubes(centres, side, instanced=True)
    shown = Shown([mesh])

    def move_and_pick(moved, at):
        place(mesh, moved)
        shown.draw()
        return shown.cube_at(at)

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
    return draws, shown.cube_at


def build_field(centres, side):
    read = field_picks(centres, side)[Way.PYGFX_READ]
    return lambda at: None if (index := read(at)) is None else centres[index]


if __name__ == "__main__":
    report_build(build_field)
