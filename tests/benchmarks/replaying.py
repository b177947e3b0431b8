"""Replaying two fingers on the photo table, against real time."""

import math
import tempfile
import time
from pathlib import Path

import pickframe as pf
from benchmarks.measure import Result
from pickframe_demos import photos
from pickframe_input import LogWriter, Pick, Update

RATE = 60
STROKE = 2 * RATE
"""Frames from one touch to the next. Each stroke pinches and turns a photo, and leaves it as it was."""


def write_log(path, seconds, size, centre):
    with LogWriter(path, size, 1, start=0) as writer:
        for frame in range(seconds * RATE):
            step = frame % STROKE
            swing = math.sin(math.tau * min(step / (STROKE - 12), 1))
            reach, angle = 40 + 15 * swing, 0.5 * swing
            for finger, side in enumerate((-reach, reach)):
                x, y = centre[0] + side * math.cos(angle), centre[1] + side * math.sin(angle)
                writer.write(pf.PointerInput({0: "down", STROKE - 1: "up"}.get(step, "move"), x, y, finger, "touch"))
            writer.write(Pick())
            writer.write(Update(1 / RATE))


def replay():
    with tempfile.TemporaryDirectory() as folder, pf.App(pf.Scene(), headless=True) as app:
        photos.build(app)
        photo, drags = app.scene.find("photo 1"), []
        photo.on("drag_end").subscribe(lambda _: drags.append(1))
        for seconds in 2, 20:  # The first compiles the shaders, which is no part of a replay.
            log = Path(folder, f"{seconds}.jsonl")
            write_log(log, seconds, app.size, app.project(photo.translation))
            drags.clear()
            start = time.perf_counter()
            app.replay(log)
            taken = time.perf_counter() - start
            assert len(drags) == seconds * RATE // STROKE, f"the fingers dragged the photo {len(drags)} times"
    yield Result("replay two fingers", seconds / taken, 5, "x real time", f"{taken:.1f} s", at_least=True)
