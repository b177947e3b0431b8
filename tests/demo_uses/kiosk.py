import pytest

import pickframe as pf

BREAKAGES = [("wrong value", "color=COATS[coat]", 'color=COATS["Moss"]')]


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
    touch("Head", -36)
    finger.tap("Hop row")
    finger.pull("Bow row", (-200, 0))
    mouse.tap("Lagoon row")
    touch("Chest", -32)
    finger.pull("Moss row", (0, -120))
    mouse.tap("Notes")
    finger.tap("Neck hotspot")
    finger.wait(1)


def check_log(app, clicks):
    assert clicks == ["body", "body", "Hop row", "Lagoon row", "body", "Notes", "Neck hotspot"]
    find, panel = app.scene.find, app.views[1].scene
    assert [node.name for node in app.scene.walk() if " card" in str(node.name) and node.visible] == ["Neck card"]
    assert find("body").material.color == pytest.approx(pf.Material("#45cdb6").color)
    assert panel.find("pager").offset == panel.find("pager").max_offset
    assert (panel.find("Moves list").offset, panel.find("Coats list").offset) == pytest.approx((0, 125))
