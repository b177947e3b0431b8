"""Times one library on one piece of work: `python -m benchmarks.peers.trial LIBRARY TASK SIZE [FOLDER]`.

It prints JSON: for each way the library has of doing the work, the median seconds and the hits. A hit is the
index of a node, a triangle or an edge, None for a miss, or SOMEWHERE from a library that names only the mesh.
"""

import json
import math
import os
import sys
import time
from importlib import import_module
from itertools import islice, takewhile
from pathlib import Path
from statistics import median

import numpy as np

from benchmarks import scenes
from benchmarks.peers.report import resident_bytes

SOMEWHERE = -1
# The last two lie just inside and just outside the terrain's edge, so that a wrong camera shows there too.
POSITIONS = [*scenes.pointer_positions(9), (1050.5, 360.5), (1100.5, 360.5)]
LATER = 300  # frames of movement before a swarm is measured
SAMPLED = 5  # frames in each measurement of a changing scene
PATIENCE = 1.0  # seconds after which no further pick begins
TAPS = 3  # timed, in a library that draws a whole frame for each


def timed(work, *arguments):
    start = time.perf_counter()
    answer = work(*arguments)
    return time.perf_counter() - start, answer


def still(pick, compared=POSITIONS, share=0.6):
    """The picks that hit, each at a position's first visit: those `compared`, and more while there is patience."""
    others = (at for at in scenes.pointer_positions(200, share) if at not in compared)
    next((at for at in islice(others, 20) if pick(at) is not None), None)  # a miss may compile no shader
    deadline = time.perf_counter() + PATIENCE
    picks = [timed(pick, at) for at in compared]
    picks += [timed(pick, at) for at in takewhile(lambda _: time.perf_counter() < deadline, others)]
    taken = [seconds for seconds, hit in picks if hit is not None]
    return {"seconds": median(taken or [math.nan]), "hits": [hit for _, hit in picks[: len(compared)]]}


def field(library, count):
    return {way: still(pick) for way, pick in library.field_picks(*scenes.field(count)).items()}


def terrain(library, triangles):
    return {way: still(pick) for way, pick in library.terrain_picks(*scenes.terrain(triangles)).items()}


def tubes(library, count):
    picks = library.tube_picks(*scenes.tubes(count, scenes.DIRECTIONS["at 45°"]))
    share = scenes.OVER_THE_TUBES
    return {way: still(pick, scenes.pointer_positions(11, share), share) for way, pick in picks.items()}


def graph(library, edges):
    """At few positions, since a peer may take seconds to draw it."""
    return {way: still(pick, POSITIONS[:4]) for way, pick in library.graph_picks(scenes.graph(edges)).items()}


def assembly(library, parts):
    return {way: still(pick) for way, pick in library.assembly_picks(scenes.assembly(parts)).items()}


def face_lasso(library, triangles):
    """A round lasso over a quarter of the window, after one that warms up. The one hit is all the faces found."""
    angles, (width, height) = np.linspace(0, 2 * np.pi, 100, endpoint=False), scenes.SIZE
    circle = np.column_stack((np.cos(angles), np.sin(angles))) * math.sqrt(width * height / 4 / math.pi)
    way, select = library.face_lasso(*scenes.terrain(triangles))
    taken, found = zip(
        *(timed(select, np.add(circle, (width / 2 + step, height / 2))) for step in range(4)), strict=True
    )
    return {way: {"seconds": median(taken[1:]), "hits": [found[-1].tolist()]}}


def changed(way, change_and_pick, states):
    """Each of `states` in turn, with a pick after it. The last also goes first, to warm up."""
    change_and_pick(states[-1], POSITIONS[0])
    taken, hits = zip(*(timed(change_and_pick, *pair) for pair in zip(states, POSITIONS, strict=False)), strict=True)
    return {way: {"seconds": median(taken), "hits": hits}}


def moved(library, count):
    return changed(*library.moved(*scenes.field(count)), scenes.drifts(count).tolist())


def reshaped(library, triangles):
    return changed(*library.reshaped(*scenes.terrain(triangles)), scenes.waves(triangles))


def taps(way, tap, picture, centres):
    """Taps that each highlight a thing and read the frame, after one that warms up.

    A hit says whether the picture changed at the pointer.
    """
    taken, hits = [], []
    for x, y in scenes.over_things(centres, 1 + TAPS):
        before, (seconds, picture) = picture, timed(tap, (x, y))
        near = np.s_[int(y) - 3 : int(y) + 4, int(x) - 3 : int(x) + 4]
        taken.append(seconds)
        hits.append(not np.array_equal(before[near], picture[near]))
    return {way: {"seconds": median(taken[1:]), "hits": hits}}


def tap_nodes(library, count):
    return taps(*library.cube_taps(*scenes.field(count)), scenes.cloud(count))


def tap_points(library, count):
    return taps(*library.point_taps(scenes.cloud(count)), scenes.cloud(count))


def first_frame(show, contents, count):
    """The time to build a sheet of `contents(count)` and draw it, and its memory beyond that of a sheet of one."""
    kept = []
    for size in (1, 1, count):  # the first pays for imports and shaders, and the second shows what a window takes
        centres, side = scenes.sheet(size)
        before = resident_bytes()
        seconds, (way, pick) = timed(show, centres, side, contents(size))
        kept.append((pick, resident_bytes() - before))
    grown = kept[2][1] - kept[1][1]
    hits = [pick(at) for at in scenes.on_screen(centres[:: count // 7 + 1]).tolist()]
    return {way: {"seconds": seconds, "bytes": grown, "hits": hits}}


def labels(library, count):
    return first_frame(library.labels, lambda count: [f"Part {number}" for number in range(count)], count)


def textures(library, count):
    return first_frame(library.pictures, scenes.thumbnails, count)


def photos(library, count, folder):
    def contents(wanted):
        """A sheet of one gets a thumbnail, since a photo's freed memory could hide the next one's."""
        return scenes.thumbnails(1) if wanted == 1 else sorted(Path(folder).iterdir())[:wanted]

    return first_frame(library.pictures, contents, count)


def swarm(library, count):
    """Every cube flies its own way, far enough in LATER frames to leave all its neighbours behind."""
    centres, side = scenes.field(count)
    box, start = np.array((16, 9, 9)), np.array(centres)
    velocity = np.random.default_rng(3).normal(0, 0.02, start.shape)
    way, move_and_pick = library.swarm(start, side)
    move_and_pick(start, POSITIONS[0])
    # A library with no index has nothing that could decay, and is spared the frames in between.
    frames = [
        timed(move_and_pick, (start + velocity * (n + 1) + box / 2) % box - box / 2, POSITIONS[n % len(POSITIONS)])
        for n in range(0 if library.KEEPS_AN_INDEX else LATER, LATER + SAMPLED)
    ]
    taken, hits = zip(*frames[-SAMPLED:], strict=True)
    return {way: {"seconds": median(taken), "hits": hits}}


def orbit(library, count, instanced=False):
    """Whole frames from an eye that circles the field. The hits are those of the last frame."""
    draws, pick = library.orbit(*scenes.field(count), instanced)
    eyes = [(16 * math.sin(n / 100), 1, 16 * math.cos(n / 100)) for n in range(SAMPLED + 1)]
    seconds = {way: median([timed(draw, eye)[0] for eye in eyes][1:]) for way, draw in draws.items()}
    hits = [pick(at) for at in POSITIONS]
    return {way: {"seconds": taken, "hits": hits} for way, taken in seconds.items()}


def orbit_instanced(library, count):
    return orbit(library, count, instanced=True)


if __name__ == "__main__":
    # OpenGL through EGL needs no display and, unlike a virtual one, still reaches a GPU if there is one.
    os.environ.setdefault("EGL_PLATFORM", "surfaceless")
    os.environ.setdefault("VTK_DEFAULT_OPENGL_WINDOW", "vtkEGLRenderWindow")
    name, task, size, *rest = sys.argv[1:]
    print(json.dumps(globals()[task](import_module(f"benchmarks.peers.with_{name}"), int(size), *rest)))
