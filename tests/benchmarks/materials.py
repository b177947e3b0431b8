"""Khronos's grid of metal and rough spheres: a frame beside pygfx's, and a pick beside one on plain materials."""

from pathlib import Path

import numpy as np

import pickframe as pf
from benchmarks import scenes
from benchmarks.measure import Result, interleaved, milliseconds

NAME = "MetalRoughSpheresNoTextures"
MODEL = Path(__file__).resolve().parents[3] / "shared/data/gltf" / NAME / f"{NAME}.glb"
FOV = 45


def materials():
    if not MODEL.exists():
        print(f"materials: skipped, since there is no {MODEL}")
        return
    (app, meshes), (plain, plain_meshes) = shown(), shown()
    for mesh in plain_meshes:
        mesh.material = pf.Material(mesh.material.color, double_sided=mesh.material.double_sided)
    with app, plain:
        yield picks(app, plain)
        yield from frames(app, meshes)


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


def picks(app, plain):
    places = [tuple(at) for at in (np.random.default_rng(0).random((600, 2)) * scenes.SIZE).tolist()]
    places = [at for at in places if app.pick(*at)]
    assert places
    assert [app.pick(*at).primitive for at in places] == [plain.pick(*at).primitive for at in places]
    works = [lambda at: app.pick(*at), lambda at: plain.pick(*at)]
    ours, theirs = np.mean(
        [interleaved(works, places), interleaved(works[::-1], places)[::-1]], axis=0
    )  # in each order
    detail = f"{milliseconds(ours)} ms against {milliseconds(theirs)} ms"
    return Result(
        "pick, metal and rough spheres", ours / theirs, 1.05, "x plain", detail
    )  # the same work, within noise


def frames(app, meshes):
    def draw(eye):
        app.scene.camera.translation = eye
        app.draw(target)
        app.device.queue.on_submitted_work_done_sync()

    target = app.device.create_texture(size=(*scenes.SIZE, 1), format="rgba8unorm-srgb", usage="RENDER_ATTACHMENT")
    ways = {"4 samples": (2, "none"), "FXAA": (1, "fxaa")}  # pickframe always takes four samples a pixel
    works = [draw, *(pygfx_frame(meshes, *way) for way in ways.values())]
    for work in works:
        work((0, 0.1, 6))
    ours, *others = interleaved(works, [(-0.1, 0, 6), (0.1, 0, 6)], rounds=2)
    for way, theirs in zip(ways, others, strict=True):
        detail = f"{milliseconds(ours)} ms against {milliseconds(theirs)} ms"
        yield Result(f"frame, spheres, pygfx with {way}", theirs / ours, 1, "x faster", detail, at_least=True)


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
