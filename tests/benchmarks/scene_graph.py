"""Ray picks without a GPU, beside Panda3D's."""

import sys

import numpy as np

from benchmarks import scenes
from benchmarks.measure import Result, interleaved
from benchmarks.peers.ways import Way
from benchmarks.peers.with_pickframe import field_app


def pick_ray():
    from benchmarks.peers.with_panda3d import field_ray_caster

    field = scenes.field(100_000)
    theirs = field_ray_caster(*field)
    with field_app(*field) as app:
        scene = app.scene
        rays = [ray for at in scenes.pointer_positions(40) if scene.pick_ray(*(ray := app.ray(*at)))]
    if not np.allclose([scene.pick_ray(*r).node.translation for r in rays], [theirs(*r) for r in rays], atol=1e-4):
        sys.exit("Panda3D and pickframe hit different cubes")
    ours, panda = interleaved([lambda ray: scene.pick_ray(*ray), lambda ray: theirs(*ray)], rays, rounds=5)
    detail = f"{ours * 1e3:.2f} ms against {panda * 1e3:.1f} ms"
    yield Result(
        f"`pick_ray`, 100,000 nodes, against {Way.PANDA3D}", panda / ours, 20, "x as fast", detail, at_least=True
    )
