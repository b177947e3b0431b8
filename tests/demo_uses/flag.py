import math

import numpy as np
import pytest

BREAKAGES = [
    ("wrong text", "{len(self.caught)} of", "{len(self.caught) - 1} of"),
    ("handler dropped", ".subscribe(mark)", ".subscribe(lambda event: None)"),
]


def leaves_in_the_middle(app):
    width, height = app.size
    box = [(0.2 * width, 0.2 * height), (0.7 * width, 0.7 * height)]
    return [int(leaf) for leaf in app.select(box)[app.scene.find("leaves")]]


def golden_leaves(app):
    return set(np.flatnonzero(app.scene.find("leaves").colors[:, 0] == 1))


def jobs(user):
    app = user.app
    user.down(position := user.locate("flag"))
    user.up()
    user.wait(0.1)
    mark = user.find("flag").material.shader.uniforms["mark"]
    left, top = app.project((-2.25, 1.7, 0))
    right, bottom = app.project((2.25, -0.9, 0))
    uv = (position[0] - left) / (right - left), (position[1] - top) / (bottom - top)
    assert mark == pytest.approx(uv, abs=0.12), "within the height of the wave"

    chosen = leaves_in_the_middle(app)[: 3 if user.device == "touch" else 1]
    user.down(*(user.driver.locate("leaves", instance=leaf, device=user.device) for leaf in chosen))
    width, height = app.size
    places = [(width * (number + 1) / 4, 0.8 * height) for number in range(len(chosen))]
    user.move(*places)
    user.wait(0.5)
    assert golden_leaves(app) == set(chosen)
    assert user.find("status").text == f"{len(chosen)} of 40 caught"
    for leaf, place in zip(chosen, places, strict=True):
        assert leaf in app.select([np.subtract(place, 3), np.add(place, 3)], through=True)[user.find("leaves")]

    user.up()
    user.wait(1.5)
    assert math.dist(user.driver.locate("leaves", instance=chosen[0]), places[0]) > 20, "the wind has it again"


def record(mouse, finger):
    mouse.wait(0.5)
    for hand, leaf in zip((finger, mouse, finger), leaves_in_the_middle(mouse.app), strict=False):
        position = hand.driver.locate("leaves", instance=leaf, device=hand.device)
        hand.send("down", position)
        hand.send("up", position)
        hand.wait(0.5)
    finger.drag(finger.driver.locate("flag", device="touch"), (520, 260), steps=4)
    mouse.wait(0.5)


def check_log(app, clicks):
    assert clicks == ["leaves"] * 3
    assert len(golden_leaves(app)) == 3
    assert app.views[2].scene.find("status").text == "3 of 40 caught"
    under = app.pick(520, 260, exclude=[app.scene.find("leaves")])
    assert under.node.material.shader.uniforms["mark"] == pytest.approx(under.uv, abs=0.15)
