import numpy as np
import pytest

BREAKAGES = [
    ("call dropped", "history.pop().undo()", "history.pop()"),
    ("wrong sign", "[-np.linalg.inv(section", "[np.linalg.inv(section"),
]


def record(mouse, finger):
    finger.tap("Ring gear")
    finger.pull("y", (0, -80))
    finger.tap("rotate")
    finger.pull("x", (0, -30))
    finger.tap("undo")
    mouse.type("w")
    finger.tap("section")
    finger.pull("z", (-22, 24))
    finger.tap("measure")
    finger.tap("Sun gear")
    finger.tap("Output wheel")
    mouse.tap("translate")
    finger.tap("Output wheel")
    finger.pull("y", (0, -70))


def check_log(app, clicks):
    assert clicks[:4] == ["Ring gear", "rotate", "undo", "section"]
    assert clicks[4:] == ["measure", "Sun gear", "Output wheel", "translate", "Output wheel"]
    find = app.scene.find
    ring, ends = find("Ring gear"), find("ends").positions
    assert ring.translation[1] > 0.8, "it was lifted"
    assert ring.rotation == pytest.approx((0, 0, 0, 1)), "its turn was undone"
    assert 0 < find("plane").translation[2] < 1
    cut, kept = (app.pick(*app.project(find(bolt).local_to_world((0.15, 0.2, 0)))) for bolt in ("Bolt 2", "Bolt 3"))
    assert (cut, kept.node.name) == (None, "Bolt 3")
    assert ends[1, 1] > 1, "the ruler's end rose with the wheel"
    assert float(find("distance").text) == pytest.approx(np.linalg.norm(ends[0] - ends[1]), abs=1e-3)
