"""A snap against a pick, and `pick_many` against a loop of picks."""

from itertools import islice

import numpy as np

from benchmarks import scenes
from benchmarks.measure import Result, interleaved
from benchmarks.peers.with_pickframe import assembly_app, mesh_app


def timed_snaps(app):
    with app:
        hitting = list(islice((at for at in scenes.pointer_positions(200) if app.pick(*at)), 50))
        return interleaved([lambda at: app.snap(*at), lambda at: app.pick(*at)], hitting, rounds=3)


def snap():
    for parts in (2_000, 20_000):
        snapped, picked = timed_snaps(assembly_app(scenes.assembly(parts)))
        detail = f"{snapped * 1e3:.2f} ms against {picked * 1e3:.2f} ms"
        yield Result(f"snap, {parts:,} parts", snapped / picked, 4, "picks", detail)


def timed_strokes(app):
    """Each stroke is a wave of 100 points, 2 pixels apart from left to right."""
    along = np.arange(-100, 100, 2)
    wave = np.column_stack((along, 30 * np.sin(along / 25)))
    strokes = [(wave + middle).tolist() for middle in scenes.pointer_positions(5, 0.3)]
    with app:
        return interleaved([app.pick_many, lambda stroke: [app.pick(*at) for at in stroke]], strokes, rounds=3)


def stroke(scene, app):
    together, looped = timed_strokes(app)
    detail = f"{together * 1e3:.1f} ms against {looped * 1e3:.1f} ms"
    return Result(f"`pick_many`, {scene}", looped / together, 5, "x as fast", detail, at_least=True)


def pick_many():
    for millions in 1, 10:
        yield stroke(f"{millions}M triangles", mesh_app(*scenes.terrain(millions * 10**6)))
    for parts in 2_000, 20_000:
        yield stroke(f"{parts:,} parts", assembly_app(scenes.assembly(parts)))
