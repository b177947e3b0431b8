import pytest

import pickframe as pf
from pickframe_demos.assembly import GOLD
from support.hand import place

BREAKAGES = [
    ("wrong axis", "plane=(0, 1, 0)", "plane=(0, 0, 1)"),
    ("call dropped", "self.selected.clear()", "pass"),
]


def selected(app):
    gold = pf.Material(GOLD).color
    return {node.name for node in app.scene.walk() if isinstance(node, pf.Mesh) and node.material.color == gold}


def jobs(user):
    app, camera = user.app, user.app.scene.camera
    for name in ("Planet 1 shaft", "Bolt 3"):
        user.tap(name)
        assert (selected(app), user.find("status").text) == ({name}, f"{name} is selected")

    pinion, eye = user.find("Pinion"), camera.translation
    home = pinion.translation
    user.drag("Pinion", (30, -40))
    assert pinion.translation != pytest.approx(home, abs=0.2)
    assert pinion.translation[1] == pytest.approx(home[1], abs=1e-6)

    user.tap("lasso")
    user.loop("Bolt 1", 22)
    assert (selected(app), camera.translation) == ({"Bolt 1"}, eye)

    user.drag("Base plate", (40, 0))
    assert user.find("Base plate").translation == (0, 0, 0)
    assert camera.translation != pytest.approx(eye, abs=0.5)

    user.tap("reset")
    assert (selected(app), pinion.translation, camera.translation) == (set(), home, eye)


def record(mouse, finger):
    mouse.click("Bolt 1")
    mouse.pull("Pinion", (150, 30))
    finger.drag((100, 400), (160, 400))
    finger.tap("lasso")
    x, y = finger.find("Output wheel")
    finger.circle((x + 5, y - 15), 40)
    mouse.send("move", mouse.driver.locate("Planet 3"), 0.5)


def check_log(app, clicks):
    assert clicks == ["Bolt 1", "lasso"]
    assert selected(app) == {"Output wheel", "Output wheel shaft"}
    assert app.views[2].scene.find("status").text == "Planet 3"
    assert place(app, "Pinion")[0] > 3.5, "it was dragged off its shaft"
