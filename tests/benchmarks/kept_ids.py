"""What it costs a browser's frame to keep its ids, when everything in it moves."""

import numpy as np

import pickframe as pf
from benchmarks import scenes
from benchmarks.measure import Result, interleaved, milliseconds
from benchmarks.peers.with_pickframe import field_app, instances_app, meshes_of
from pickframe.app import engine_of


def kept_ids():
    centres, side = scenes.field(10_000)
    with field_app(centres, side) as app:
        nodes = meshes_of(app)
        yield _row("10,000 nodes", app, centres, lambda places: pf.set_transforms(nodes, translations=places))
    centres, side = scenes.field(100_000)
    with instances_app(centres, side) as app:
        cubes = next(node for node in app.scene.children if isinstance(node, pf.Instances))
        yield _row("100,000 instances", app, centres, lambda places: setattr(cubes, "translations", places))


def _row(name, app, centres, move):
    engine, rng = engine_of(app), np.random.default_rng(0)

    def plain(_):
        move(centres + rng.uniform(-0.01, 0.01, 3))
        app.step()
        engine.read_frame(-1)

    def kept(_):
        plain(_)
        with engine.keeping_ids(is_new_picture=True):
            pass

    kept(None)
    without, with_ids = interleaved([plain, kept], [None], rounds=5)
    detail = f"{milliseconds(with_ids)} ms against {milliseconds(without)} ms"
    return Result(f"frame with its ids kept, {name} moving", with_ids / without, 2, "frames", detail)
