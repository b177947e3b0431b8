import numpy as np
import pytest

import pickframe as pf
from support.hand import place

BREAKAGES = [
    ("wrong constant", "1 + at[0] / 2", "1 + at[0] / 3"),
    ("route dropped", 'pf.route(sensor.rotation_changed, craft.moons, "rotation")', "pass"),
]


def middle_of(app, name):
    """Where the middle of a control is drawn, and the pixels to one of its units."""
    console = app.views[1]
    x, y, z = console.scene.find(name).local_to_world((0, 0, 0))
    middle, above = console.project((x, y, z)), console.project((x, y + 1, z))
    return *middle, middle[1] - above[1]


def jobs(user):
    rocket = user.find("rocket")
    user.down("button")
    user.wait(0.1)
    assert user.find("flame").visible
    assert user.find("status").text == "Hold to fire the engine"
    user.up()
    user.wait(0.1)
    assert not user.find("flame").visible

    x, y, unit = middle_of(user.app, "slider")
    user.drag((x, y), (0.6 * unit, 0))
    assert rocket.scale == pytest.approx((1.3,) * 3, abs=0.02)
    x, y, unit = middle_of(user.app, "dial")
    user.drag((x, y - 0.4 * unit), (0.4 * unit, 0.4 * unit))
    assert user.find("moons").rotation == pytest.approx(pf.axis_angle((0, 0, 1), -np.pi / 2), abs=0.05)
    x, y, unit = middle_of(user.app, "trackball")
    user.drag((x, y), (0.28 * unit, 0))
    assert rocket.rotation == pytest.approx(pf.axis_angle((0, 1, 0), np.pi / 6), abs=0.05)
    user.drag("hull", (-40, 20))
    x, y, _ = user.find("craft").translation
    assert max(x, y) < -0.1

    user.tap("field")
    assert user.find("caret").visible
    for _ in "rel":
        user.press("Backspace")
    user.type("er 2")
    user.tap((12, 200))
    assert (user.find("name").text, user.find("caret").visible) == ("Kester 2", False)


def record(mouse, finger):
    x, y, unit = middle_of(mouse.app, "trackball")
    mouse.drag((x, y + 0.28 * unit), (x - 0.28 * unit, y))
    x, y, _ = middle_of(mouse.app, "slider")
    a, b, _ = middle_of(mouse.app, "dial")
    finger.together(((x, y), (x + 0.4 * unit, y)), ((a, b - 0.35 * unit), (a + 0.35 * unit, b)))
    mouse.type("ArrowLeft", "ArrowLeft")
    finger.tap("field")
    finger.type(*["Backspace"] * len("Kestrel"), *"Swift", "Enter")
    mouse.press(mouse.driver.locate("button"))
    mouse.wait(0.5)


def check_log(app, clicks):
    find = app.scene.find
    _, _, form, _, captions = (view.scene for view in app.views)
    assert find("flame").visible, "the button is still held"
    assert captions.find("status").text == "Hold to fire the engine"
    assert find("rocket").scale == pytest.approx((1.2,) * 3, abs=1e-3)
    assert find("moons").rotation == pytest.approx(pf.axis_angle((0, 0, 1), -np.pi / 2), abs=1e-3)
    # The ball's radius is 0.56, so the press and the release are each 30 degrees from its middle.
    rolled = find("rocket").world_matrix[:3, :3] / 1.2 @ (0, -0.5, 0.75**0.5)
    assert rolled == pytest.approx((-0.5, 0, 0.75**0.5), abs=0.02)
    assert place(app, "craft")[0] == pytest.approx(-0.4)
    assert (form.find("name").text, app.focus) == ("Swift", None)
