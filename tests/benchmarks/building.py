"""The time and memory it takes to build a large scene and pick in it for the first time."""

import sys
from statistics import median

import numpy as np

from benchmarks.measure import Result, in_fresh_process

OURS, PYGFX = "benchmarks.peers.with_pickframe", "benchmarks.peers.with_pygfx"


def same_hits(ours, theirs):
    cubes = [[hit or (np.nan,) * 3 for hit in run["hits"]] for run in (ours, theirs)]
    return any(ours["hits"]) and np.allclose(*cubes, atol=1e-4, equal_nan=True)


def build():
    runs = [(in_fresh_process(OURS, 100_000), in_fresh_process(PYGFX, 1_000)) for _ in range(3)]
    if not same_hits(in_fresh_process(OURS, 1_000), runs[0][1]):
        sys.exit("pygfx and pickframe hit different cubes in the same field, so their times cannot be compared")
    ours, theirs = (median(run["seconds"] for run in side) for side in zip(*runs, strict=True))
    detail = f"{ours:.2f} s against {theirs:.2f} s for 1,000 in pygfx"
    yield Result("build and first pick, 100,000", ours / theirs, 1, "x pygfx", detail)
    grown = median(run["bytes"] for run, _ in runs)
    detail = f"resident memory grew {grown / 1e6:.0f} MB"
    yield Result("memory, 100,000 nodes", grown / 100_000 / 1000, 1, "KB a node", detail)
