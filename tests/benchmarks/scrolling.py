"""A long list of labels under a moving finger, which should cost about what a short one does."""

import numpy as np

import pickframe as pf
from benchmarks.measure import Result, interleaved, milliseconds
from benchmarks.peers.with_pickframe import finish_frame

ROW, WINDOW = 40, (400, 600)
HEIGHTS = [*range(500, 100, -20), *range(100, 500, 20)]  # up the window and down again, half a row a frame


def list_app(count):
    scene = pf.Scene(pf.ScreenCamera(), background="black")
    view = scene.add(pf.ScrollView(WINDOW))
    for number in range(count):
        view.content.add(pf.Label(f"Part {number}", size=24, anchor=(0, 0), translation=(10, ROW * number, 0)))
    view.offset = view.max_offset / 2
    return pf.App(scene, WINDOW, headless=True), view


def scrolling_frame(app, view):
    """Put a finger down, and give the work of a whole frame in which it moves to a height."""

    def frame(y, phase="move"):
        app.input.push(pf.PointerInput(phase, 50, y, 0, "touch"))
        finish_frame(app)

    start, before = view.offset, app.snapshot()
    frame(HEIGHTS[0], "down")
    frame(HEIGHTS[-1])
    assert abs(view.offset - start - 20) < 1e-6, "it did not follow the finger"
    assert not np.array_equal(app.snapshot(), before), "it did not scroll in the picture"
    return frame


def scroll(few=100, many=10_000):
    (short_app, short), (long_app, long) = list_app(few), list_app(many)
    with short_app, long_app:
        small, large = interleaved([scrolling_frame(short_app, short), scrolling_frame(long_app, long)], HEIGHTS)
    detail = f"{milliseconds(large)} ms a frame against {milliseconds(small)} ms for {few}"
    yield Result(f"scroll {many:,} labels, against {few}", large / small, 2, "x", detail)
