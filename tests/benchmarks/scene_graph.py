"""Ray picks without a GPU, and frames full of billboards."""

import math
import sys
import time

import numpy as np

import pickframe as pf
from benchmarks import scenes
from benchmarks.floor import Floor
from benchmarks.measure import Result, in_floors, interleaved
from benchmarks.peers.with_pickframe import app_showing, field_app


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
    yield Result("pick_ray, field of 100,000", panda / ours, 20, "x faster", detail, at_least=True)


def billboard_app():
    centres, side = scenes.field(10_000)
    quad, material = pf.plane(side, side), pf.Material()
    nodes = [pf.Billboard(translation=centre) for centre in centres]
    for node in nodes:
        node.add(pf.Mesh(quad, material))
    return app_showing(nodes)


def billboards():
    with billboard_app() as app:
        floor = Floor(app.device)

        def frame(number):
            """The Python time: this thread's own, since a software driver draws on threads of its own."""
            start = time.thread_time()
            app.scene.camera.translation = (16 * math.sin(number / 100), 1, 16 * math.cos(number / 100))
            app.scene.camera.look_at((0, 0, 0))
            app.step()
            taken = time.thread_time() - start
            floor()  # waits for the picture
            return taken

        python, least = interleaved([frame, floor], range(20), self_timed=[frame])
    yield in_floors("frame, 10,000 billboards", python, least, 30)
