"""What an update of a part of a texture adds to a frame in which the texture fills most of the window."""

import time

import numpy as np

import pickframe as pf
from benchmarks import scenes
from benchmarks.measure import Result, interleaved, milliseconds
from benchmarks.peers.with_pickframe import finish_frame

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
        finish_frame(app)

    def plain(at):
        material.color = 1, 1, 1 - at[0] / side / 100
        finish_frame(app)

    with pf.App(scene, headless=True, size=scenes.SIZE) as app:
        blank = app.snapshot()
        start = time.perf_counter()
        painted((side // 2, side // 2))
        first = time.perf_counter() - start
        assert not np.array_equal(app.snapshot(), blank), "the update is not shown"
        taken, without = interleaved([painted, plain], random.integers(0, side - DAB, (10, 2)).tolist())
    detail = f"{milliseconds(taken)} ms against {milliseconds(without)} ms; the first took {milliseconds(first)} ms"
    return Result(f"frame, {DAB} x {DAB} of {side} x {side} texels updated", taken / without, 1.2, "x plain", detail)
