"""What outlines add to a frame of the field, with the camera moving."""

import numpy as np

import pickframe as pf
from benchmarks import scenes
from benchmarks.measure import Result, interleaved, milliseconds
from benchmarks.peers.with_pickframe import field_app, finish_frame, meshes_of

EYES = [(16 * np.sin(angle), 0, 16 * np.cos(angle)) for angle in (0.02, 0.04, 0.06, 0.08)]
ROUNDS = 5


def orbiter(app):
    def draw(eye):
        app.scene.camera.translation = eye
        app.scene.camera.look_at((0, 0, 0))
        finish_frame(app)

    return draw


def outline(count=10_000):
    centres, side = scenes.field(count)
    with field_app(centres, side) as plain, field_app(centres, side) as app:
        cubes, group = meshes_of(app), app.scene.add(pf.Node())
        for cube in cubes[:100]:
            group.add(cube)
        nearest = min(cubes, key=lambda cube: np.linalg.norm(np.subtract(cube.translation, scenes.EYE)))
        frames = orbiter(app), orbiter(plain)
        # Equal work differs by a few percent between two timings, so that is what "nothing" is allowed.
        for name, node, target in (("one", nearest, 25), ("100", group, 25), ("all", app.scene, 25), ("none", None, 3)):
            if node:
                node.outline = "orange"
            for frame in frames:
                frame(EYES[-1])
            assert np.array_equal(app.snapshot(), plain.snapshot()) == (node is None), "the picture is wrong"
            taken, without = interleaved(frames, EYES, ROUNDS)
            detail = f"{milliseconds(taken)} ms against {milliseconds(without)} ms"
            yield Result(f"frame, {name} of {count:,} outlined", 100 * (taken / without - 1), target, "% added", detail)
            if node:
                node.outline = None
