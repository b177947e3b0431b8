"""Replaying two fingers on the photo table: against real time, and against a log ten times as long."""

import json
import math
import tempfile
import time
from pathlib import Path

import pickframe as pf
from benchmarks.measure import Result, in_fresh_process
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


def peak_kilobytes():
    return int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0])


def trials(lengths):
    """For a log of each length in seconds: the time it takes, reading included, and the peak memory meanwhile.

    They share one app, because what start-up leaves resident differs by 5% from one process to the next.
    """
    with tempfile.TemporaryDirectory() as folder, pf.App(pf.Scene(), headless=True) as app:
        photos.build(app)
        photo, drags = app.scene.find("photo 1"), []
        photo.on("drag_end").subscribe(lambda _: drags.append(1))
        for number, seconds in enumerate(lengths):
            log = Path(folder, f"{number}.jsonl")
            write_log(log, seconds, app.size, app.project(photo.translation))
            drags.clear()
            Path("/proc/self/clear_refs").write_text("5")  # Forget the peak so far.
            start = time.perf_counter()
            app.replay(log)
            taken = time.perf_counter() - start
            assert len(drags) == seconds * RATE // STROKE, f"the fingers dragged the photo {len(drags)} times"
            yield taken, peak_kilobytes() / 1024


def replay():
    (short, small), (long, large) = in_fresh_process("benchmarks.replaying")
    yield Result("replay, a minute of two fingers", 60 / long, 5, "x real", f"{long:.1f} s", at_least=True)
    yield Result("replay, ten times the log: time", long / short, 12, "x", f"{long:.1f} s against {short:.2f} s")
    yield Result("replay, ten times the log: memory", large / small, 1.01, "x", f"{large:.1f} MB against {small:.1f}")


if __name__ == "__main__":
    print(json.dumps(list(trials((2, 6, 60)))[1:]))  # The first compiles the shaders, which is no part of a replay.
