"""pickframe beside other libraries, each in a fresh process, and counted only where it reports the same hits."""

import math

from benchmarks import scenes
from benchmarks.measure import Result, Timing, in_fresh_process, milliseconds
from benchmarks.peers.trial import LATER, SOMEWHERE
from benchmarks.peers.ways import DRAW_IDS_AFRESH, Way

FIELDS = {
    1_000: ("pygfx", "vtk", "vispy", "panda3d"),
    10_000: ("pygfx", "vtk", "panda3d"),
    100_000: ("pygfx", "panda3d"),
}
TERRAIN = "pick, terrain of 1M triangles"
STILL = [*(f"pick, field of {count:,}" for count in FIELDS), TERRAIN]


def compare(work, task, size, peers, same=lambda ours, theirs: ours == theirs):
    """A Timing for each way of doing the task, pickframe's first."""
    runs = {}
    for library in ("pickframe", *peers):
        runs |= in_fresh_process("benchmarks.peers.trial", library, task, size)
    expected = runs[Way.PICKFRAME]["hits"]

    def agrees(hits):
        return any(hit is not None for hit in hits) and all(same(*pair) for pair in zip(expected, hits, strict=True))

    return [Timing(work, way, run["seconds"], agrees(run["hits"])) for way, run in runs.items()]


def against_fastest(name, timings, target, ways=tuple(Way)):
    """How many times faster pickframe is than the fastest of `ways`. With no peer to count, the target is missed."""
    ours, *others = timings
    peers = [peer for peer in others if peer.counted and peer.way in ways]
    if not (peers and ours.counted):
        return Result(name, math.nan, target, "x faster", "no peer reported the same hits", at_least=True)
    best = min(peers, key=lambda peer: peer.seconds)
    detail = f"{milliseconds(ours.seconds)} ms against {milliseconds(best.seconds)} ms ({best.way})"
    return Result(name, best.seconds / ours.seconds, target, "x faster", detail, at_least=True)


def peers_field():
    for work, (count, peers) in zip(STILL, FIELDS.items(), strict=False):
        timings = compare(work, "field", count, peers)
        yield from timings
        if count == 10_000:
            yield against_fastest("pick against peers, 10,000 nodes", timings, 150, DRAW_IDS_AFRESH)


def peers_terrain():
    _, corners = scenes.terrain(10**6)

    def same(ours, theirs):
        """These triangles are smaller than a pixel, so rounding may give one that shares a corner."""
        if ours is None or theirs is None:
            return ours is theirs
        return theirs == SOMEWHERE or not set(corners[ours]).isdisjoint(corners[theirs])

    timings = compare(TERRAIN, "terrain", 10**6, ("pygfx", "vtk", "vispy"), same)
    yield from timings
    yield against_fastest("pick against peers, terrain of 1M", timings, 150, DRAW_IDS_AFRESH)


def swarm():
    for task, work in (("swarm", "then a pick"), ("swarm_later", f"after {LATER} frames")):
        timings = compare(name := f"all of 100,000 moved, {work}", task, 100_000, ["pygfx"])
        yield from timings
        yield against_fastest(name, timings, 25)


def frame():
    timings = compare(name := "frame, 10,000 nodes, camera moving", "orbit", 10_000, ["pygfx"])
    yield from timings
    yield against_fastest(name, timings, 2)
    yield from compare("frame, 10,000 instances, camera moving", "orbit_instanced", 10_000, ["pygfx"])
