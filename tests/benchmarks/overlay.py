"""A tooltip that moves in an overlay above a cloud of points, which should not be drawn again."""

import numpy as np

from benchmarks import scenes
from benchmarks.comparison import compare
from benchmarks.floor import Floor
from benchmarks.measure import Growth, Result, interleaved, milliseconds
from benchmarks.peers.trial import timed
from benchmarks.peers.with_pickframe import points_app, tooltip_mover

PLACES = scenes.pointer_positions(3)
ROUNDS = 3


def tooltip(count=300_000):
    floors = {}
    for size in (count, 10 * count):
        with points_app(*scenes.field(size)) as app:
            move = tooltip_mover(app)
            move(PLACES[-1])
            before, drawn = app.snapshot(), app.stats.view_draws
            taken, floor = interleaved([move, Floor(app.device)], PLACES, ROUNDS)
            floors[size], views = taken / floor, (app.stats.view_draws - drawn) / (len(PLACES) * ROUNDS)
            if size == count:
                move(PLACES[0])
                assert not np.array_equal(app.snapshot(), before), "the tooltip did not move in the picture"
                app.scene.background = "navy"
                whole, _ = timed(move, PLACES[1])
                detail = f"{milliseconds(taken)} ms a move against {milliseconds(whole)} ms for a whole frame"
                yield Result(f"tooltip moved over {size:,} points", views, 1, "views drawn", detail)
    yield Growth.of("tooltip moved over {} points", floors)
    yield from compare(f"tooltip moved over {count:,} points", "tooltip", count, ["pygfx"])
