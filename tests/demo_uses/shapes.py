import numpy as np
import pytest

from support.hand import place

BREAKAGES = [
    ("wrong colour", 'lambda _: "white"', 'lambda _: "red"'),
    ("handler dropped", 'stand.on("click").subscribe(lambda _: hop(app, shape))', "pass"),
]


def jobs(user):
    user.down("cone")
    assert user.find("cone").outline
    user.up()
    user.wait(0.3)
    assert user.find("cone").translation[1] > 0.5
    assert user.find("status").text.startswith("You hit the cone")

    camera = user.app.scene.camera
    user.drag((12, 100), (80, 0))
    assert camera.translation[0] < -1
    distance = np.linalg.norm(camera.translation)
    user.zoom_in("sphere")
    assert np.linalg.norm(camera.translation) < 0.9 * distance


def record(mouse, finger):
    for name in ("box", "sphere", "cylinder"):
        mouse.click(name)


def check_log(app, clicks):
    assert clicks == ["box", "sphere", "cylinder"]
    assert place(app, "cylinder")[1] > 0.5, "it is in mid-hop"
    assert place(app, "box")[1] == pytest.approx(0), "it has landed"
    lit = [name for name in (*clicks, "cone") if app.scene.find(name).outline]
    assert lit == ["cylinder"]
    assert app.views[2].scene.find("status").text.startswith("You hit the cylinder at (0.8")
