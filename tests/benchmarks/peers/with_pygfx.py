"""The benchmark scenes in pygfx, which picks by reading the ids its last frame wrote."""

import pygfx as gfx
from rendercanvas.offscreen import RenderCanvas

from benchmarks import scenes
from benchmarks.peers.report import report_build


def build_field(centres, side):
    scene = gfx.Scene()
    cube, material = gfx.box_geometry(side, side, side), gfx.MeshBasicMaterial(pick_write=True)
    for centre in centres:
        mesh = gfx.Mesh(cube, material)
        mesh.local.position = centre
        scene.add(mesh)
    # Its fov is the vertical one only with an aspect of 1.
    camera = gfx.PerspectiveCamera(scenes.FOV, aspect=1, depth_range=(0.1, 1000))
    camera.local.position = scenes.EYE
    renderer = gfx.WgpuRenderer(RenderCanvas(size=scenes.SIZE), pixel_ratio=1)
    renderer.render(scene, camera, flush=False)

    def pick(position):
        mesh = renderer.get_pick_info(position)["world_object"]
        return mesh.local.position.tolist() if mesh in scene.children else None

    return pick


if __name__ == "__main__":
    report_build(build_field)
