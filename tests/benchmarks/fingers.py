"""What a frame's input costs with ten fingers down: the pick and the update, without the colour pass."""

import math

import numpy as np

import pickframe as pf
from benchmarks import scenes
from benchmarks.floor import Floor
from benchmarks.measure import in_floors, interleaved
from benchmarks.peers.with_pickframe import app_showing, field_app

FINGERS = [(290 + 175 * (n % 5), 230 + 260 * (n // 5)) for n in range(10)]


def touch_all(app, phase, shift=0.0):
    app.input.push(*(pf.PointerInput(phase, x + shift, y, n, "touch") for n, (x, y) in enumerate(FINGERS)))


def pick_and_update(app):
    """`render()` and `update()` of an app that never draws."""
    app.render()
    app.update(1 / 60)


def touches(count=100_000):
    with field_app(*scenes.field(count), draw=False) as app:
        moves = []
        app.scene.on("pointer_move").subscribe(lambda event: moves.append(event.hit is not None))
        touch_all(app, "down")

        def frame(number):
            touch_all(app, "move", 3 * number - 60)
            pick_and_update(app)

        taken, floor = interleaved([frame, Floor(app.device)], range(40))
    yield in_floors(f"ten touches, {count:,} nodes", taken, floor, 25, f", {np.mean(moves):.0%} hit")


def photo_table():
    """An app with a thousand photos that can be dragged, and ten fingers down on them."""
    rng, quad = np.random.default_rng(0), pf.plane(1.2, 0.9)
    nodes = [
        pf.Mesh(
            quad,
            pf.Material(texture=rng.random((48, 64, 3)), layered=True, unlit=True),
            translation=(*rng.uniform(-0.5, 0.5, 2) * (16, 9), 0),
            rotation=pf.axis_angle((0, 0, 1), rng.uniform(-1, 1)),
        )
        for _ in range(1000)
    ]
    app = app_showing(nodes, draw=False)
    for node in nodes:
        node.attach(pf.Manipulator(raise_to_front=True))
    touch_all(app, "down")
    return app


def photos():
    dragged = set()
    with photo_table() as app:
        app.events.filter(lambda event: event.type == "drag").subscribe(lambda event: dragged.add(event.target))

        def frame(number):
            touch_all(app, "move", 30 * math.sin(number * math.tau / 40) + number % 2)
            pick_and_update(app)

        taken, floor = interleaved([frame, Floor(app.device)], range(40))
    assert len(dragged) == 10, f"the fingers dragged {len(dragged)} photos"
    yield in_floors("ten drags, 1,000 photos", taken, floor, 45)
