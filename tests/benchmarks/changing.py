"""Scenes that change on every frame."""

import gc
import json
import sys
import time
from statistics import median

import numpy as np

import pickframe as pf
from benchmarks import scenes
from benchmarks.floor import Floor
from benchmarks.measure import Pause, Result, in_floors, in_fresh_process
from benchmarks.peers.report import resident_bytes
from benchmarks.peers.with_pickframe import app_showing, field_app, instances_app

FRAMES = 10_000
SETTLING, BOXES = 30, 300  # boxes added before the first reading of memory, and between it and the second


class Collector:
    """Adds up the time that Python's garbage collector takes."""

    seconds = 0.0

    def __enter__(self):
        gc.callbacks.append(self.note)
        return self

    def __exit__(self, *_):
        gc.callbacks.remove(self.note)

    def note(self, phase, _):
        self.seconds += time.perf_counter() * (-1 if phase == "start" else 1)


def editors(app):
    """Functions that each move, add or remove one random cube."""
    rng, scene = np.random.default_rng(2), app.scene
    cubes = [node for node in scene.children if isinstance(node, pf.Mesh)]
    geometry, material = cubes[0].geometry, cubes[0].material

    def somewhere():
        return rng.uniform(-0.5, 0.5, 3) * (16, 9, 9)

    def move():
        cubes[rng.integers(len(cubes))].translation = somewhere()

    def add():
        cubes.append(scene.add(pf.Mesh(geometry, material, translation=somewhere())))

    def remove():
        place = rng.integers(len(cubes))
        cubes[place], cubes[-1] = cubes[-1], cubes[place]
        scene.remove(cubes.pop())

    return {"moved": move, "added": add, "removed": remove}


def edits():
    with field_app(*scenes.field(100_000)) as app, Collector() as collector:
        floor, positions = Floor(app.device), [at for at in scenes.pointer_positions(200) if app.pick(*at)]
        pauses, medians, own, floors = [], [], [], []
        for edit in editors(app).values():
            frames = []
            for number in range(FRAMES):
                start, collecting = time.perf_counter(), collector.seconds
                edit()
                app.pick(*positions[number % len(positions)])
                frames.append(time.perf_counter() - start)
                pauses.append(collector.seconds - collecting)
                own.append(frames[-1] - pauses[-1])
                if number % 10 == 0:
                    floors.append(floor())
            medians.append(median(frames))
    yield in_floors("edit one of 100,000 nodes, then pick", max(medians), median(floors), 10.8)
    yield in_floors(f"the worst of {len(own):,} such edits", max(own), median(floors), 108)
    yield Pause("The garbage collector's longest pause in those edits", max(pauses))


def memory():
    at_rest = in_fresh_process(__name__, "at_rest")
    yield Result("memory, 1M instances", at_rest / 1e6, 512, "B each", "resident, drawn and picked")
    early, late = in_fresh_process(__name__, "churn")
    detail = f"resident {early / 1e6:.1f} MB after 5,000 frames, {late / 1e6:.1f} MB {FRAMES:,} later"
    yield Result("memory, adding and removing", late / early, 1.02, "x earlier", detail)


def replaced():
    grown = in_fresh_process(__name__, "replacing")
    detail = f"resident memory grew {grown / 1e6:.1f} MB in {10 * BOXES:,} frames, with {BOXES} boxes"
    yield Result("memory, replacing geometry while adding boxes", grown / BOXES / 1e3, 20, "KB each", detail)


def replacing():
    """The resident growth while BOXES are added. A mesh gets a new geometry each frame, and every tenth adds a box."""
    ball, material, readings = pf.Mesh(pf.sphere()), pf.Material(), []
    app, sphere = app_showing([ball], size=(160, 90)), ball.geometry
    for count, centre in enumerate(scenes.field(SETTLING + BOXES)[0], 1 - SETTLING):
        for frame in range(10):
            ball.geometry = pf.Geometry(sphere.positions * (1 + frame / 10), sphere.indices, sphere.normals, sphere.uvs)
            app.step()
        app.scene.add(pf.Mesh(pf.box(0.2, 0.2, 0.2), material, translation=centre))
        if count in (0, BOXES):
            readings.append(resident_bytes())
    return readings[1] - readings[0]


def at_rest():
    def shown(field):
        app = instances_app(*field)
        app.snapshot()
        app.pick(640, 360)
        return app

    apps, field = [shown(scenes.field(10))], scenes.field(1_000_000)
    before = resident_bytes()
    apps.append(shown(field))
    return resident_bytes() - before


def churn():
    app, readings = field_app(*scenes.field(10_000)), []
    edit = editors(app)
    # The first stretch is long enough for the index to be repacked, whose thread gets its own heap, once.
    for frames in (5_000, FRAMES):
        for _ in range(frames):
            edit["added"]()
            edit["removed"]()
            app.pick(640, 360)
        readings.append(resident_bytes())
    return readings


if __name__ == "__main__":
    print(json.dumps({"at_rest": at_rest, "churn": churn, "replacing": replacing}[sys.argv[1]]()))
