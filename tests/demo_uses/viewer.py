import math

import pytest

from support.hand import place

BREAKAGES = [
    ("wrong colour", '"#33ccff"', '"#ff33cc"'),
    ("handler dropped", 'app.scene.on("double_click").subscribe(self.fly)', "pass"),
]


def jobs(user):
    app, camera, status = user.app, user.app.scene.camera, user.find("status")
    crank, bolt = user.find("Crank"), user.find("Bolt 2")
    user.wait(0.5)
    user.tap("pause")
    turn = crank.rotation
    user.wait(0.3)
    assert crank.rotation == turn != (0, 0, 0, 1)

    user.tap("Pinion")
    assert (status.text, bool(user.find("Pinion").outline)) == ("Pinion", True)

    eye = camera.translation
    user.tap("Bolt 2", times=2)
    user.wait(0.3)
    assert math.dist(camera.translation, place(app, "Bolt 2")) < math.dist(eye, place(app, "Bolt 2")) / 3
    user.tap("reset")
    assert camera.translation == pytest.approx(eye)

    user.tap("measure")
    user.tap("Bolt 2")
    user.tap("Bolt 3")
    assert float(status.text.split()[0]) == pytest.approx(3.9, abs=0.6), "the bolts stand 3.9 apart"

    user.tap("animations")
    user.tap("row 3")
    assert not user.find("ends").count
    assert crank.rotation == (0, 0, 0, 1), "it is back at rest"
    assert bolt.translation[1] > 0


def record(mouse, finger):
    mouse.tap("Output wheel")
    position = finger.driver.locate("Planet 1")
    for phase in ("down", "up", "down", "up"):
        finger.send(phase, position)
    finger.wait(0.6)
    finger.tap("reset")
    finger.tap("animations")
    finger.tap("row 2")
    finger.wait(1.4)
    finger.tap("measure")
    finger.tap("Bolt 1")
    finger.tap("Pinion shaft")


def check_log(app, clicks):
    assert clicks[:3] == ["Output wheel", "Planet 1", "Planet 1"]
    assert clicks[3:] == ["reset", "animations", "row 2", "measure", "Bolt 1", "Pinion shaft"]
    assert place(app, "Pinion")[1] > 0.5, "it was paused while it was apart"
    apart = math.dist(place(app, "Bolt 1"), place(app, "Pinion shaft"))
    assert float(app.scene.find("distance").text) == pytest.approx(apart, abs=0.6)
