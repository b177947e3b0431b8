"""Times the pick and frame rows in the working tree and at another commit, and exits 1 if any is slower.

A pick may take 5% longer, and a frame, in which the camera always moves, 10%.
Each side runs in a process of its own, and the two take turns, so a slow spell of the machine falls on both.
"""

import argparse
import itertools
import math
import subprocess
import sys
import time
from statistics import median

import numpy as np

import pickframe as pf
from benchmarks import changing, fingers, scenes
from benchmarks.peers import with_pickframe as ours
from benchmarks.trees import ROOT, python_in, unpacked

ALLOWED, ALLOWED_A_FRAME = 1.05, 1.10
PAIRS = 3  # of processes for each row, since one process can be a little slow for all its life
TURNS, TURN_SECONDS = 15, 0.06


def picks(app):
    hitting = [position for position in scenes.pointer_positions(200) if app.pick(*position)]
    return lambda number: app.pick(*hitting[number % len(hitting)])


def edits(name):
    app = ours.field_app(*scenes.field(100_000))
    edit, pick = changing.editors(app)[name], picks(app)
    return lambda number: (edit(), pick(number))


def ten_fingers(app, shift):
    return lambda number: (fingers.touch_all(app, "move", shift(number % 40)), fingers.pick_and_update(app))


def touches():
    app = ours.field_app(*scenes.field(100_000), draw=False)
    fingers.touch_all(app, "down")
    return ten_fingers(app, lambda number: 3 * number - 60)


def swarm():
    centres, side = scenes.field(100_000)
    _, move_and_pick = ours.swarm(np.array(centres), side)
    return lambda number: move_and_pick(np.add(centres, number % 7 / 100 + 0.01), (640, 360))


def rays():
    app = ours.field_app(*scenes.field(100_000))
    hitting = [ray for at in scenes.pointer_positions(40) if app.scene.pick_ray(*(ray := app.ray(*at)))]
    return lambda number: app.scene.pick_ray(*hitting[number % len(hitting)])


def lasso(through):
    app = ours.points_app(*scenes.field(1_000_000))
    return lambda _: app.select([(370, 90), (910, 90), (910, 630), (370, 600)], through=through)


def frames(app):
    def frame(number):
        app.scene.camera.translation = (16 * math.sin(number % 9 / 100), 1, 16 * math.cos(number % 9 / 100))
        app.scene.camera.look_at((0, 0, 0))
        app.step()
        app.device.queue.on_submitted_work_done_sync()

    return frame


def small_app():
    """Ten cubes of side 1, which cost little, so that what every frame costs shows."""
    return ours.field_app(scenes.cloud(10).tolist(), 1)


def with_an_overlay(app):
    ours.add_tooltip(app)
    return app


def frames_of_moving_nodes(count):
    app = ours.field_app(*scenes.field(count))
    nodes, frame, places = ours.meshes_of(app), frames(app), itertools.cycle(scenes.drifts(count))
    return lambda number: (pf.set_transforms(nodes, translations=next(places)), frame(number))


def billboard_app():
    centres, side = scenes.field(10_000)
    quad, material = pf.plane(side, side), pf.Material()
    nodes = [pf.Billboard(translation=centre) for centre in centres]
    for node in nodes:
        node.add(pf.Mesh(quad, material))
    return ours.app_showing(nodes)


def change_and_pick(app, change, states):
    """Work that changes it to the next of `states` and then picks."""
    pick, coming = picks(app), itertools.cycle(states)
    return lambda number: (change(next(coming)), pick(number))


def moved_in_a_loop(count):
    app = ours.field_app(*scenes.field(count))
    return change_and_pick(app, ours.node_mover(app), scenes.drifts(count).tolist())


def moved_from_an_array(count):
    app = ours.field_app(*scenes.field(count))
    nodes = ours.meshes_of(app)
    return change_and_pick(app, lambda places: pf.set_transforms(nodes, translations=places), scenes.drifts(count))


def reshaped(triangles):
    app = ours.mesh_app(*scenes.terrain(triangles))
    return change_and_pick(app, ours.reshaper(app), scenes.waves(triangles))


ROWS = {
    "pick, field of 1,000 nodes": lambda: picks(ours.field_app(*scenes.field(1_000))),
    "pick, field of 100,000 nodes": lambda: picks(ours.field_app(*scenes.field(100_000))),
    "pick, 1,000,000 instances": lambda: picks(ours.instances_app(*scenes.field(1_000_000))),
    "pick, 1,000,000 points": lambda: picks(ours.points_app(*scenes.field(1_000_000))),
    "pick, terrain of 1M triangles": lambda: picks(ours.mesh_app(*scenes.terrain(10**6))),
    "pick, 1,000 tubes at 45°": lambda: picks(ours.mesh_app(*scenes.tubes(1_000, scenes.DIRECTIONS["at 45°"]))),
    "pick, graph of 100,000 edges": lambda: picks(ours.graph_app(scenes.graph(100_000))),
    "pick, assembly of 2,000 parts": lambda: picks(ours.assembly_app(scenes.assembly(2_000))),
    "10,000 nodes moved in a loop, then a pick": lambda: moved_in_a_loop(10_000),
    "10,000 nodes moved from an array, then a pick": lambda: moved_from_an_array(10_000),
    "1,000,000 triangles reshaped, then a pick": lambda: reshaped(1_000_000),
    "ten touches, field of 100,000 nodes": touches,
    "ten fingers on 1,000 photos": lambda: ten_fingers(
        fingers.photo_table(), lambda number: 30 * math.sin(number * math.tau / 40) + number % 2
    ),
    "one of 100,000 moved": lambda: edits("moved"),
    "one of 100,000 added": lambda: edits("added"),
    "one of 100,000 removed": lambda: edits("removed"),
    "all of 100,000 moved, then a pick": swarm,
    "pick_ray, field of 100,000": rays,
    "lasso, through": lambda: lasso(True),
    "lasso, visible": lambda: lasso(False),
    "frame, small scene": lambda: frames(small_app()),
    "frame, small scene with an overlay": lambda: frames(with_an_overlay(small_app())),
    "frame, 10,000 nodes": lambda: frames(ours.field_app(*scenes.field(10_000))),
    "frame, 10,000 nodes that all move": lambda: frames_of_moving_nodes(10_000),
    "frame, 10,000 instances": lambda: frames(ours.instances_app(*scenes.field(10_000))),
    "frame, 10,000 billboards": lambda: frames(billboard_app()),
}


def serve(row):
    """For each line read, do as many samples as it says, or with 0 as many as fill a turn, and print how it went."""
    work, numbers = ROWS[row](), itertools.count()
    for line in sys.stdin:
        taken = []
        while len(taken) < int(line) or (not int(line) and sum(taken) < TURN_SECONDS):
            start = time.perf_counter()
            work(next(numbers))
            taken.append(time.perf_counter() - start)
        print(median(taken), len(taken), flush=True)


def start(tree, row):
    command = python_in(tree, "benchmarks.against", "--serve", row)
    return subprocess.Popen(**command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)


def turn(worker, samples):
    print(samples, file=worker.stdin, flush=True)
    if not (answer := worker.stdout.readline()):
        sys.exit(f"the row {worker.args[-1]!r} failed; an older commit may lack something that it uses")
    seconds, count = answer.split()
    return float(seconds), int(count)


def compare(row, other):
    """The median seconds at the other commit and here, and the median ratio of neighbouring turns."""
    turns = []
    for _ in range(PAIRS):
        with start(other, row) as before, start(ROOT, row) as after:
            for worker in (before, after):
                turn(worker, 2)
            samples = turn(before, 0)[1]
            turn(after, samples)
            for number in range(TURNS if samples > 1 else TURNS // 3):
                order = slice(None, None, 1 if number % 2 else -1)
                turns.append([turn(worker, samples)[0] for worker in (before, after)[order]][order])
    return *map(median, zip(*turns, strict=True)), median(new / old for old, new in turns)


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.against", description=__doc__)
    parser.add_argument("commit", nargs="?", default="HEAD")
    parser.add_argument("words", nargs="*", help="run only the rows whose names hold one of these")
    parser.add_argument("--serve", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.serve:
        return serve(options.serve)
    excesses = []
    with unpacked(options.commit) as other:
        for row in ROWS:
            if not options.words or any(word in row for word in options.words):
                before, after, ratio = compare(row, other)
                print(f"{row:<48}{ratio:5.2f} x   {after * 1e3:8.3f} ms against {before * 1e3:.3f} ms", flush=True)
                excesses.append(ratio - (ALLOWED_A_FRAME if row.startswith("frame") else ALLOWED))
    return int(max(excesses) > 0)


if __name__ == "__main__":
    sys.exit(main())
