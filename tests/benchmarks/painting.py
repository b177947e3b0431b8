"""What an update of a part of a texture adds to a whole frame, in which the texture fills most of the window."""

import time

import numpy as np

import pickframe as pf
from benchmarks import scenes
from benchmarks.measure import Result, interleaved, milliseconds
from benchmarks.peers.with_pickframe import whole_frame

DAB = 64
SIDES = 1296, 4096, 8192  # the second has ten times the texels of the first, and the third is the limit


def painting():
    for side in SIDES:
        yield dabs(side)


def dabs(side):
    random = np.random.default_rng(0)
    texture = pf.Texture(np.zeros((side, side), np.uint8))
    material, pixels = pf.Material(texture=texture), random.integers(0, 256, (DAB, DAB, 3), np.uint8)
    scene = pf.Scene(pf.PerspectiveCamera(fov=scenes.FOV, translation=scenes.EYE))
    scene.add(pf.Mesh(pf.plane(13, 13), material))

    def painted(at):
        texture.update(pixels, at)
        whole_frame(app)

    def plain(_):
        whole_frame(app)

    with pf.App(scene, headless=True, size=scenes.SIZE) as app:
        middle = np.s_[300:420, 580:700]  # away from the background, which changes
        blank = app.snapshot()[middle]
        start = time.perf_counter()
        painted((side // 2, side // 2))
        first = time.perf_counter() - start
        assert not np.array_equal(app.snapshot()[middle], blank), "the update is not shown"
        taken, without = interleaved([painted, plain], random.integers(0, side - DAB, (10, 2)).tolist())
    detail = f"{milliseconds(taken)} ms against {milliseconds(without)} ms; the first took {milliseconds(first)} ms"
    return Result(f"update {DAB}² of {side}² texels", taken / without, 1.2, "frames", detail)
