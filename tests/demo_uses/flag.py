import numpy as np
import pytest

BREAKAGES = [
    ("wrong text", "{len(caught)} of {LEAVES}", "{len(caught) - 1} of {LEAVES}"),
    ("handler dropped", "lambda event: mark(shader, flag, event)", "lambda event: None"),
]


def record(mouse, finger):
    mouse.wait(0.5)
    leaves = mouse.app.scene.find("leaves")
    for hand, (x, y) in zip((finger, mouse, finger), ((120, 400), (800, 450), (850, 150)), strict=True):
        hit = hand.app.pick(x, y, radius=80)
        if hit is None or hit.node is not leaves:
            raise ValueError(f"no leaf is near {(x, y)}")
        column, line = map(round, hand.app.project(hit.point))
        hand.send("down", (column, line))
        hand.send("up", (column, line))
    finger.drag((400, 200), (520, 260))
    mouse.wait(0.5)


def check_log(app, clicks):
    find = app.scene.find
    assert (clicks, find("tally").text) == (["leaves"] * 3, "3 of 200 caught")
    caught = np.flatnonzero(find("leaves").colors[:, 0] == 1)
    assert set(caught) <= set(app.select([(0, 0), (250, 120)])[find("leaves")]), "they have flown to the corner"
    assert find("flag").material.shader.uniforms["mark"] == pytest.approx(app.pick(520, 260).uv, abs=0.15)
