"""The time and memory it takes to build a large scene and pick in it for the first time."""

import sys

import numpy as np

from benchmarks.measure import Result, in_fresh_process

OURS, PYGFX = "benchmarks.peers.with_pickframe", "benchmarks.peers.with_pygfx"


def same_hits(ours, theirs):
    cubes = [[hit or (np.nan,) * 3 for hit in run["hits"]] for run in (ours, theirs)]
    return any(ours["hits"]) and np.allclose(*cubes, atol=1e-4, equal_nan=True)


def build():
    ours, theirs = in_fresh_process(OURS, 100_000), in_fresh_process(PYGFX, 1_000)
    if not same_hits(in_fresh_process(OURS, 1_000), theirs):
        sys.exit("pygfx and pickframe hit different cubes in the same field, so their times cannot be compared")
    detail = f"{ours['seconds']:.2f} s against {theirs['seconds']:.2f} s"
    gain = theirs["seconds"] / ours["seconds"]
    yield Result("build 100,000 nodes, against 1,000 in pygfx", gain, 1, "x as fast", detail, at_least=True)
    detail = f"resident memory grew {ours['bytes'] / 1e6:.0f} MB"
    yield Result("memory, 100,000 nodes", ours["bytes"] / 100_000 / 1000, 1, "KB each", detail)
