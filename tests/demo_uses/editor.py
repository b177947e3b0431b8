import pytest

BREAKAGES = [
    ("call dropped", "change.undo()", "pass"),
    ("wrong sign", "plane = -np.linalg", "plane = np.linalg"),
]


def jobs(user):
    status = user.find("status")
    user.tap("Base plate")
    assert status.text == "Base plate"

    user.tap("Crank")
    crank = user.find("Crank")
    poses = [crank.matrix]
    for mode in ("translate", "rotate", "scale"):
        user.tap(mode)
        user.drag("z", (24, -24))
        assert crank.matrix != pytest.approx(poses[-1], abs=0.01)
        poses.append(crank.matrix)
    for button, pose in (("undo", 2), ("undo", 1), ("redo", 2)):
        user.tap(button)
        assert crank.matrix == pytest.approx(poses[pose])

    user.tap("section")
    (model,) = (node for node in user.app.scene.walk() if node.clip_planes)
    (before,) = model.clip_planes
    user.drag("knob", (0, 40))
    (after,) = model.clip_planes
    assert after[:3] == pytest.approx(before[:3])
    assert after[3] > before[3] + 0.2, "less is cut away"
    user.tap("section")
    assert not model.clip_planes

    user.tap("measure")
    assert "measure from" in user.find("hint").text
    user.tap("Bolt 2")
    user.tap("Bolt 3")
    assert float(status.text.split()[0]) == pytest.approx(3.9, abs=0.6), "the bolts stand 3.9 apart"
    user.tap("translate")
    assert not user.find("ends").count


def record(mouse, finger):
    finger.tap("Ring gear")
    finger.pull("y", (0, -80))
    finger.tap("rotate")
    finger.pull("x", (0, -30))
    finger.tap("undo")
    mouse.type("w")
    finger.tap("measure")
    finger.tap("Sun gear")
    finger.tap("Output wheel")
    finger.wait(0.6)
    finger.tap("section")
    finger.pull("knob", (-14, 40))
    mouse.tap("translate")
    finger.tap("Output wheel")
    finger.pull("y", (0, -70))


def check_log(app, clicks):
    assert clicks[:4] == ["Ring gear", "rotate", "undo", "measure"]
    assert clicks[4:] == ["Sun gear", "Output wheel", "section", "translate", "Output wheel"]
    find = app.scene.find
    ring = find("Ring gear")
    assert ring.translation[1] > 0.8, "it was lifted"
    assert ring.rotation == pytest.approx((0, 0, 0, 1)), "its turn was undone"
    assert 0 < find("cut").translation[2] < 1
    cut, kept = (app.pick(*app.project(find(bolt).local_to_world((0.15, 0.24, 0)))) for bolt in ("Bolt 2", "Bolt 3"))
    assert (cut, kept.node.name) == (None, "Bolt 3")
    assert not find("ends").count, "the ruler went with its tool"
    assert app.views[2].scene.find("status").text == "Output wheel"
