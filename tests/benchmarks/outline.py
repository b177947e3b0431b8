"""What outlines add to a frame of the field, with the camera moving."""

import numpy as np

import pickframe as pf
from benchmarks import scenes
from benchmarks.measure import Result, interleaved, milliseconds
from benchmarks.peers.with_pickframe import field_app, finish_frame, meshes_of

EYES = [(16 * np.sin(angle), 0, 16 * np.cos(angle)) for angle in (0.02, 0.04, 0.06, 0.08)]
ROUNDS = 3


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
        frames = orbiter(app), orbiter(plain)
        for name, node in ("100", group), ("all", app.scene):
            node.outline = "orange"
            for frame in frames:
                frame(EYES[-1])
            assert not np.array_equal(app.snapshot(), plain.snapshot()), "no outline is shown"
            taken, without = interleaved(frames, EYES, ROUNDS)
            detail = f"{milliseconds(taken)} ms against {milliseconds(without)} ms"
            yield Result(f"frame, {name} of {count:,} outlined", 100 * (taken / without - 1), 25, "% added", detail)
            node.outline = None
