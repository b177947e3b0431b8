import numpy as np
import pytest

import pickframe as pf

BREAKAGES = [
    ("tool off", "inertia=True", "inertia=False"),
    ("tool off", "min_scale=0.75,", "rotate=False, min_scale=0.75,"),
]


def jobs(user):
    app = user.app
    card = user.find("photo 4").find("card")
    for is_shown in (True, False):
        user.tap("photo 4")
        assert card.visible is is_shown

    photo = user.find("photo 1")
    user.zoom_in(app.project(photo.translation))
    assert photo.scale[0] > 1.4
    assert app.scene.children[-1] is photo or user.device == "mouse", "a press raises it, and the wheel does not"

    width, height = app.size
    moon = user.find("photo 7")
    for corner in ((width - 2, height - 2), (2, 2)):
        x, y = app.project(moon.translation)
        user.drag((x, y), (corner[0] - x, corner[1] - y))
        assert app.project(moon.translation) == pytest.approx(corner, abs=0.07 * min(app.size)), "no wall is unseen"

    if user.device == "touch":
        photo = user.find("photo 2")
        x, y = app.project(photo.translation)
        user.down((x - 30, y), (x + 30, y))
        for across, up in ((24, 18), (18, 24), (0, 30)):
            user.move((x - across, y + up), (x + across, y - up))
        user.wait(0.2)
        user.up()
        user.wait(0.6)
        assert photo.rotation == pytest.approx(pf.axis_angle((0, 0, 1), np.pi / 2 - 0.14), abs=0.03)


def record(mouse, finger):
    (x, y), (a, b) = finger.find("photo 1"), finger.find("photo 2")
    finger.together(((x - 25, y), (x + 14, y + 30)), ((x + 25, y), (x + 86, y + 51)), ((a, b), (a - 20, b + 20)))
    x, y = mouse.find("photo 3")
    mouse.drag((x, y), (x + 36, y + 15), steps=3)
    mouse.wait(1.2)
    finger.click("photo 3")
    mouse.wait(0.6)


def check_log(app, clicks):
    assert clicks == ["photo 3"]
    assert [node.parent.name for node in app.scene.walk() if node.name == "card" and node.visible] == clicks
    pinched, dragged, thrown = pile = [app.scene.find(f"photo {number}") for number in (1, 2, 3)]
    assert list(app.scene.children[-3:]) == pile, "each came to the top when it was touched"
    assert pinched.scale == pytest.approx((1.5,) * 3)
    assert pinched.rotation == pytest.approx(pf.axis_angle((0, 0, 1), 0.12 - np.arctan2(7, 24)))
    assert dragged.translation == pytest.approx((2.95, 1.3, 0)), "another person moved it meanwhile"
    assert thrown.translation[0] > -2.64 + 0.3, "it slid on from where it was let go"
    moon = app.scene.find("photo 7")
    edge, corner = (app.pick(*app.project(moon.local_to_world(at))) for at in ((1, 0, 0), (0.9, -0.9, 0)))
    assert (edge.node.name, corner.node.name) == ("photo 7", "photo 6"), "the round photo has no corners"
