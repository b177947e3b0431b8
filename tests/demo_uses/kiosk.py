import pytest

import pickframe as pf
from pickframe_demos._creature import COATS

BREAKAGES = [("wrong value", "color=COATS[coat]", 'color=COATS["Moss"]')]


def jobs(user):
    card, title, body = user.find("card"), user.find("card title"), user.find("body")
    user.tap("left eye")
    assert (card.visible, title.text) == (True, "Eyes")
    user.tap("Foot hotspot")
    assert title.text == "Foot"
    user.tap((12, 100))
    assert not card.visible
    user.tap("Puff up row")
    assert body.morph_weights[0] > 0.2

    pager = user.find("pager")
    x, y = user.locate("Duck row")
    user.drag((x + 0.3 * pager.size[0], y), (-0.7 * pager.size[0], 0))
    assert pager.offset == pytest.approx(pager.size[0])
    user.tap("Lagoon row")
    assert body.material.color == pytest.approx(pf.Material(COATS["Lagoon"]).color)
    coats = user.find("Coats list")
    user.drag("Moss row", (0, -120))
    assert coats.offset > 80 or coats.offset == coats.max_offset

    user.tap("Notes")
    user.tap("Neck row")
    assert (card.visible, title.text) == (True, "Neck")
    user.drag((12, 100), (80, 0))
    assert user.app.scene.camera.translation[0] < -1


def record(mouse, finger):
    def touch(joint, aside):
        """On the skin beside a joint's hotspot, wherever that has swayed to."""
        finger.wait(0.3)
        x, y = finger.find(joint)
        finger.press((x + aside, y))
        finger.wait(0.2)
        finger.send("up", (x + aside, y))
        finger.wait(1)

    touch("Belly", -50)
    finger.tap("left pupil")
    finger.wait(1)
    finger.tap("Hop row")
    finger.pull("Bow row", (-200, 0))
    mouse.tap("Lagoon row")
    touch("Chest", -32)
    finger.pull("Moss row", (0, -40))
    mouse.tap("Notes")
    finger.tap("Neck hotspot")
    finger.wait(1)


def check_log(app, clicks):
    assert clicks == ["body", "left pupil", "Hop row", "Lagoon row", "body", "Notes", "Neck hotspot"]
    _, cards, menu, *_ = (view.scene for view in app.views)
    assert (cards.find("card").visible, cards.find("card title").text) == (True, "Neck")
    assert app.scene.find("body").material.color == pytest.approx(pf.Material(COATS["Lagoon"]).color)
    assert menu.find("pager").offset == pytest.approx(menu.find("pager").max_offset)
    assert (menu.find("Moves list").offset, menu.find("Coats list").offset) == pytest.approx((0, 40))
