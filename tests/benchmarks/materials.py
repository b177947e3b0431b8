"""Khronos's grid of metal and rough spheres: a frame beside pygfx's."""

from pathlib import Path

import numpy as np

import pickframe as pf
from benchmarks import scenes
from benchmarks.measure import Result, interleaved, milliseconds
from benchmarks.peers.ways import Way

NAME = "MetalRoughSpheresNoTextures"
MODEL = Path(__file__).resolve().parents[3] / "shared/data/gltf" / NAME / f"{NAME}.glb"
FOV = 45


def materials():
    if not MODEL.exists():
        print(f"materials: skipped, since there is no {MODEL}")
        return
    app, meshes = shown()
    with app:
        yield frame(app, meshes)


def shown():
    scene = pf.Scene(pf.PerspectiveCamera(fov=FOV, near=0.1, far=100))
    model = scene.add(pf.load(MODEL))
    low, high = np.reshape(model.bounds, (2, 3))
    model.scale = scale = 3.6 / (high - low).max()
    model.translation = -(low + high) / 2 * scale
    scene.camera.translation = 0, 0, 6
    app = pf.App(scene, headless=True, size=scenes.SIZE)
    app.snapshot()
    return app, [node for node in model.walk() if isinstance(node, pf.Mesh)]


def frame(app, meshes):
    def draw(eye):
        app.scene.camera.translation = eye
        app.draw(target)
        app.device.queue.on_submitted_work_done_sync()

    target = app.device.create_texture(size=(*scenes.SIZE, 1), format="rgba8unorm-srgb", usage="RENDER_ATTACHMENT")
    ways = (2, "none"), (1, "fxaa")  # pickframe always takes four samples a pixel
    works = [draw, *(pygfx_frame(meshes, *way) for way in ways)]
    for work in works:
        work((0, 0.1, 6))
    ours, *others = interleaved(works, [(-0.1, 0, 6), (0.1, 0, 6)], rounds=2)
    name = f"frame, metal spheres, against {Way.PYGFX_SUPERSAMPLED} and {Way.PYGFX_FILTERED}"
    detail = f"{milliseconds(ours)} ms against {' and '.join(map(milliseconds, others))} ms"
    return Result(name, min(others) / ours, 1, "x as fast", detail, at_least=True)


def pygfx_frame(meshes, pixel_ratio, ppaa):
    """The same meshes with pygfx's standard material and an environment."""
    import pygfx as gfx

    faces = np.random.default_rng(0).integers(64, 256, (6, 128, 128, 4), np.uint8)
    environment = gfx.Texture(faces, dim=2, size=(128, 128, 6), generate_mipmaps=True)
    scene, geometries = gfx.Scene(), {}
    for mesh in meshes:
        given, material = mesh.geometry, mesh.material
        if given not in geometries:
            arrays = {"positions": given.positions.astype(np.float32), "indices": given.indices.astype(np.int32)}
            geometries[given] = gfx.Geometry(**arrays, normals=given.normals.copy())
        look = gfx.MeshStandardMaterial(
            color=material.color, metalness=material.metalness, roughness=material.roughness
        )
        look.env_map, look.side = environment, "both" if material.double_sided else "front"
        scene.add(twin := gfx.Mesh(geometries[given], look))
        twin.local.matrix = np.array(mesh.world_matrix)
    camera = gfx.PerspectiveCamera(FOV, aspect=1, depth_range=(0.1, 100))
    target = gfx.Texture(dim=2, size=(*scenes.SIZE, 1), format="rgba8unorm")
    renderer = gfx.WgpuRenderer(target, pixel_ratio=pixel_ratio, pixel_filter="linear", ppaa=ppaa)

    def draw(eye):
        camera.local.position = eye
        renderer.render(scene, camera)
        renderer.device.queue.on_submitted_work_done_sync()

    return draw
