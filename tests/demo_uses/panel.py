import numpy as np
import pytest

import pickframe as pf
from support.hand import place

BREAKAGES = [
    ("wrong constant", "1 + at[0] / 2", "1 + at[0] / 3"),
    ("route dropped", 'pf.route(dial.rotation_changed, moons, "rotation")', "pass"),
]


def record(mouse, finger):
    x, y = mouse.find("trackball")
    mouse.drag((x, y + 28), (x - 28, y))
    (x, y), (a, b) = finger.find("slider"), finger.find("dial")
    finger.together(((x, y), (x + 40, y)), ((a, b - 35), (a + 35, b)))
    mouse.type("ArrowLeft", "ArrowLeft", *"Swift", "Enter")
    mouse.press(mouse.find("button"))


def check_log(app, clicks):
    find = app.scene.find
    assert find("flame").visible, "the button is still held"
    assert find("tip").text == "Hold to fire the engine"
    assert find("rocket").scale == pytest.approx((1.2,) * 3)
    assert find("moons").rotation == pytest.approx(pf.axis_angle((0, 0, 1), -np.pi / 2), abs=1e-3)
    # The ball's radius is 56 px, so the press and the release are each 30 degrees from its middle.
    rolled = find("rocket").world_matrix[:3, :3] / 1.2 @ (0, -0.5, 0.75**0.5)
    assert rolled == pytest.approx((-0.5, 0, 0.75**0.5), abs=0.02)
    assert place(app, "craft")[0] == pytest.approx(-0.4)
    assert find("name").text == "Swift"
