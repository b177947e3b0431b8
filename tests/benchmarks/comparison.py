"""pickframe beside other libraries, each in a fresh process, and counted only where it reports the same hits."""

import math

import numpy as np

from benchmarks import scenes
from benchmarks.measure import Result, Timing, in_fresh_process, milliseconds
from benchmarks.peers.trial import POSITIONS, SOMEWHERE
from benchmarks.peers.ways import DRAW_IDS_AFRESH, Way

FIELDS = {
    1_000: ("pygfx", "vtk", "vispy", "panda3d"),
    10_000: ("pygfx", "vtk", "panda3d"),
}
DRAWN_AND_CAST = "pygfx", "vtk"


def trial(library, task, size, *arguments):
    return in_fresh_process("benchmarks.peers.trial", library, task, size, *arguments)


def compare(work, task, size, peers, same=lambda ours, theirs, _number: ours == theirs, arguments=()):
    """A Timing for each way of doing the task, pickframe's first. `same` judges two hits, given the pick's number."""
    runs = {}
    for library in ("pickframe", *peers):
        runs |= trial(library, task, size, *arguments)
    expected = runs[Way.PICKFRAME]["hits"]

    def agrees(hits):
        pairs = enumerate(zip(expected, hits, strict=True))
        return any(hit is not None for hit in hits) and all(
            ours is theirs if None in (ours, theirs) else same(ours, theirs, number) for number, (ours, theirs) in pairs
        )

    return [Timing(work, way, run["seconds"], agrees(run["hits"]), run.get("bytes")) for way, run in runs.items()]


def against_fastest(timings, target, ways=tuple(Way)):
    """How many times faster pickframe is than the fastest of `ways`, all of which the row names.

    With no peer to count, the target is missed.
    """
    ours, *others = timings
    peers = [peer for peer in others if peer.counted and peer.way in ways]
    if not (peers and ours.counted):
        return Result(ours.work, math.nan, target, "x as fast", "no peer reported the same hits", at_least=True)
    name = f"{ours.work}, against {' and '.join(peer.way for peer in peers)}"
    best = min(peers, key=lambda peer: peer.seconds)
    detail = f"{milliseconds(ours.seconds)} ms against {milliseconds(best.seconds)} ms ({best.way})"
    return Result(name, best.seconds / ours.seconds, target, "x as fast", detail, at_least=True)


def peers_field():
    for count, peers in FIELDS.items():
        timings = compare(f"pick, {count:,} nodes", "field", count, peers)
        yield from timings
        if count == 10_000:
            yield against_fastest(timings, 150, DRAW_IDS_AFRESH)


def touching(triangles):
    """The terrain's triangles are smaller than a pixel, so rounding may give one that shares a corner."""
    _, corners = scenes.terrain(triangles)
    return lambda ours, theirs, _: theirs == SOMEWHERE or not set(corners[ours]).isdisjoint(corners[theirs])


def peers_terrain():
    timings = compare("pick, 1M triangles", "terrain", 10**6, ("pygfx", "vtk", "vispy"), touching(10**6))
    yield from timings
    yield against_fastest(timings, 150, DRAW_IDS_AFRESH)


def peers_tubes():
    def same_tube(ours, theirs, _):
        return ours // 128 == theirs // 128

    yield from compare("pick, 1,000 tubes at 45°", "tubes", 1_000, DRAWN_AND_CAST, same_tube)


def under_the_pointer(edges):
    """Many edges cross each pixel, and libraries end a line's width differently. So any within a pixel will do."""
    ends = scenes.on_screen(scenes.graph(edges))

    def same(_, theirs, number):
        start, end = ends[theirs] - POSITIONS[number]
        along = end - start
        return np.linalg.norm(start + along * np.clip(-(start @ along) / (along @ along), 0, 1)) <= 1

    return same


def peers_graph():
    yield from compare("pick, 10,000 edges", "graph", 10_000, DRAWN_AND_CAST, under_the_pointer(10_000))


def peers_assembly():
    yield from compare("pick, 2,000 parts", "assembly", 2_000, DRAWN_AND_CAST)


def peers_changing():
    yield from compare("move 10,000 nodes, then pick", "moved", 10_000, DRAWN_AND_CAST)
    yield from compare("reshape 1M triangles, then pick", "reshaped", 10**6, DRAWN_AND_CAST, touching(10**6))


def swarm():
    timings = compare("move 100,000 instances, then pick", "swarm", 100_000, ["pygfx"])
    yield from timings
    yield against_fastest(timings, 25)


def frame():
    timings = compare("frame, 10,000 nodes", "orbit", 10_000, ["pygfx"])
    yield from timings
    yield against_fastest(timings, 2)
    yield from compare("frame, 10,000 instances", "orbit_instanced", 10_000, ["pygfx"])
