"""A hundred running foxes, beside the same skins and keys in pygfx. The model is among the outside test data."""

import sys
import time
from pathlib import Path

import numpy as np

import pickframe as pf
from benchmarks import scenes
from benchmarks.floor import Floor
from benchmarks.measure import Result, Timing, in_floors, interleaved, milliseconds
from benchmarks.peers.ways import Way
from benchmarks.peers.with_pickframe import drawing_all
from pickframe.scene.core.tree import flushed_tree

FOX = Path(__file__).resolve().parents[3] / "shared/data/gltf/Fox/Fox.glb"
PLACES = [(110 * x - 495, 0, 170 * z - 765) for x in range(10) for z in range(10)]
SPEEDS = np.linspace(0.8, 1.2, len(PLACES)).tolist()  # so that no two have the same pose
EYE, NEAR, FAR = (0, 900, 1500), 10, 5000
DT = 1 / 60


def running(model):
    return next(each for each in model.animations if each.name == "Run")


def our_crowd(fox):
    scene = pf.Scene(pf.PerspectiveCamera(scenes.FOV, near=NEAR, far=FAR, translation=EYE))
    scene.camera.look_at((0, 0, 0))
    app = pf.App(scene, scenes.SIZE, headless=True)
    for place, speed in zip(PLACES, SPEEDS, strict=True):
        model = scene.add(fox.clone())
        model.translation = place
        app.play(running(model), loop=True, speed=speed)
    return app


class PygfxCrowd:
    """What pygfx's glTF loader would build, with one mixer. It draws with one sample a pixel, its cheapest."""

    def __init__(self, fox):
        import pygfx as gfx

        mesh = fox.find("fox")
        geometry = gfx.Geometry(
            positions=mesh.geometry.positions.astype(np.float32),
            indices=mesh.geometry.indices.astype(np.int32),
            texcoords=mesh.geometry.uvs.copy(),
            skin_indices=mesh.skin.indices.astype(np.uint32),
            skin_weights=mesh.skin.weights.astype(np.float32),
        )
        texture = gfx.Texture(mesh.material.texture.pixels.copy(), dim=2, generate_mipmaps=True)
        material = gfx.MeshPhongMaterial(map=texture, pick_write=True, side="front", flat_shading=True)
        self.scene, self.mixer, self.twins = gfx.Scene(), gfx.AnimationMixer(), []
        for place, speed in zip(PLACES, SPEEDS, strict=True):
            twins = {None: self.scene}
            for node in fox.walk():
                kind = gfx.Bone if node in mesh.skin.joints else gfx.Group
                twin = twins[node] = gfx.SkinnedMesh(geometry, material) if node is mesh else kind()
                twin.local.position = place if node is fox else node.translation
                twin.local.rotation, twin.local.scale = node.rotation, node.scale
                twins[node.parent].add(twin)
            bones = [twins[joint] for joint in mesh.skin.joints]
            twins[mesh].bind(gfx.Skeleton(bones, list(mesh.skin.inverse_binds)), np.eye(4))
            tracks = [
                gfx.KeyframeTrack("", twins[each.node], each.field, each.times, each.values, interpolant)
                for each in running(fox).tracks
                for interpolant in [
                    gfx.QuaternionLinearInterpolant if each.field == "rotation" else gfx.LinearInterpolant
                ]
            ]
            action = self.mixer.clip_action(gfx.AnimationClip("Run", running(fox).duration, tracks))
            action.time_scale = speed
            action.play()
            self.twins.append(twins)
        self.camera = gfx.PerspectiveCamera(scenes.FOV, aspect=1, depth_range=(NEAR, FAR))
        self.camera.local.position = EYE
        self.camera.look_at((0, 0, 0))
        self.scene.add(gfx.AmbientLight(), self.camera.add(gfx.DirectionalLight()))
        target = gfx.Texture(dim=2, size=(*scenes.SIZE, 1), format="rgba8unorm")
        self.renderer = gfx.WgpuRenderer(target, pixel_ratio=1, pixel_filter="nearest", ppaa="none")

    def advance(self, _):
        self.mixer.update(DT)

    def frame(self, _):
        self.mixer.update(DT)
        self.renderer.render(self.scene, self.camera)
        self.renderer.device.queue.on_submitted_work_done_sync()


def foxes():
    if not FOX.exists():
        print(f"foxes is skipped: {FOX} is absent", file=sys.stderr)
        return
    fox = pf.load(FOX)
    peer = PygfxCrowd(fox)
    with our_crowd(fox) as app:

        def advance(_):
            app.update(DT)
            flushed_tree(app.scene).table.update_bvh()  # the nodes' transforms, the joint matrices and the bounds

        def frame(_):
            with drawing_all(app):
                app.step(DT)
            app.device.queue.on_submitted_work_done_sync()

        def pick(at):
            advance(None)
            start = time.perf_counter()
            app.pick(*at)
            return time.perf_counter() - start

        frame(None)
        peer.frame(None)
        rows = ("advance", [advance, peer.advance], 10, 4), ("frame", [frame, peer.frame], 2, 3)
        for name, works, repeats, target in rows:
            ours, theirs = interleaved(works, range(repeats), rounds=5)
            detail = f"{milliseconds(ours)} ms against {milliseconds(theirs)} ms (pygfx)"
            yield Result(f"{name}, 100 foxes, against pygfx", theirs / ours, target, "x as fast", detail, at_least=True)

        heads = [model.find("b_Head_05").local_to_world((0, 0, 0)) for model in app.scene.children[1:]]
        theirs = [twins[fox.find("b_Head_05")].world.position for twins in peer.twins]
        if not np.allclose(heads, theirs, atol=0.5):
            sys.exit(f"pygfx's foxes are in other poses, by {np.abs(np.subtract(heads, theirs)).max():g} units")

        peer.renderer.pixel_ratio, peer.renderer.pixel_filter, peer.renderer.ppaa = 2, "linear", "none"
        peer.frame(None)
        ours, theirs = interleaved([frame, peer.frame], range(2), rounds=3)
        yield Timing("frame, 100 foxes", Way.PICKFRAME, ours, True)
        yield Timing("frame, 100 foxes", Way.PYGFX_SUPERSAMPLED, theirs, True)

        backs = [app.project(np.add(place, (0, 45, 0))) for place in PLACES]
        positions = [at for at in backs if app.pick(*at)][::3]
        taken, floor = interleaved([pick, Floor(app.device)], positions, self_timed=[pick])
        yield in_floors("pick, 100 foxes newly posed", taken, floor, 18)
