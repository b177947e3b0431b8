"""A lasso over a million points, against drawing them."""

import numpy as np

from benchmarks import scenes
from benchmarks.measure import Result, interleaved
from benchmarks.peers.with_pickframe import points_app


def lasso():
    width, height = scenes.SIZE
    angles = np.linspace(0, 2 * np.pi, 100, endpoint=False)
    radius = np.sqrt(width * height / 4 / np.pi)
    circle = np.column_stack((np.cos(angles), np.sin(angles))) * radius + (width / 2, height / 2)
    with points_app(*scenes.field(1_000_000)) as app:

        def draw(_):
            app.scene.background = (0, 0, 1 - app.stats.draws % 2)
            app.render()
            app.device.queue.on_submitted_work_done_sync()

        works = [draw, lambda _: app.select(circle, through=True), lambda _: app.select(circle)]
        drawn, *lassos = interleaved(works, range(1), rounds=5)
        for name, taken, target in zip(("through", "visible"), lassos, (0.2, 1), strict=True):
            (found,) = app.select(circle, through=name == "through").values()
            detail = f"{taken * 1e3:.0f} ms against {drawn * 1e3:.0f} ms, {len(found):,} points"
            yield Result(f"lasso, {name}", taken / drawn, target, "x draw", detail)
