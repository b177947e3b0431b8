"""Replaying two fingers on the photo table, against real time, and what a log's outcomes cost."""

import math
import re
import tempfile
import time
from contextlib import nullcontext
from importlib import resources
from pathlib import Path

import pickframe as pf
import pickframe_demos
from benchmarks.measure import Result, interleaved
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


def outcomes(draw=True):
    """A whole drag that is recorded, against one that is not; and the demos' logs, against their other lines."""
    scene, square, material = (
        pf.Scene(pf.OrthographicCamera(260, translation=(200, 125, 10))),
        pf.plane(),
        pf.Material(),
    )
    for number in range(100_000):
        scene.add(pf.Mesh(square, material, translation=(number % 400, number // 400, 0), scale=0.9))
    node = scene.children[50_200]
    node.scale, node.translation = 10, (200, 125, 1)
    node.attach(pf.Manipulator(inertia=False))
    with tempfile.TemporaryDirectory() as folder, pf.App(scene, headless=True, draw=draw) as app:

        def drag(recording):
            (x, y), before = app.project(node.translation), node.translation
            with recording:
                start = time.perf_counter()
                for step, phase in enumerate(("down", *["move"] * 30, "up")):
                    app.input.push(pf.PointerInput(phase, x + 2 * step, y))
                    app.step()
                taken = time.perf_counter() - start
            assert node.translation != before
            node.translation = before
            app.step()
            return taken

        works = [lambda _: drag(nullcontext()), lambda _: drag(app.record(Path(folder, "drag"), overwrite=True))]
        plain, recorded = interleaved(works, [None], self_timed=works)
    detail = f"{recorded * 1e3:.0f} ms against {plain * 1e3:.0f} ms"
    yield Result("record a drag, 100,000 nodes", 100 * (recorded / plain - 1), 10, "% added", detail)
    logs = [path.read_text("utf-8") for path in (resources.files(pickframe_demos) / "logs").iterdir()]
    added = re.compile(r'^{"type": "(outcome|baseline)".*\n|, "point": \[.*?\]', re.MULTILINE)
    growth = max(len(log) / len(added.sub("", log)) for log in logs)
    yield Result("a log, against one without outcomes", growth, 2, "x", "the most of any demo")
