"""The kiosk, worked by the driver. Its recorded log is in test_every_demo.py."""

import numpy as np
import pytest

import pickframe as pf
from pickframe.testing import Driver
from pickframe_demos import kiosk

by_mouse_and_finger = pytest.mark.parametrize("device", ["mouse", "touch"])


@pytest.fixture
def driver(make_app):
    app = make_app(pf.Scene(), size=(960, 600), draw=False)
    kiosk.build(app)
    app.step()
    return Driver(app)


def find(app, name):
    return app.scene.find(name) or app.views[1].scene.find(name)


def drawn_at(app, joint):
    return app.project(find(app, joint).local_to_world((0, 0, 0)))


def open_cards(app):
    return [node.name for node in app.scene.walk() if " card" in str(node.name) and node.visible]


@by_mouse_and_finger
def test_the_skin_answers_by_its_joint_and_a_hotspot_follows_its_own(driver, device):
    app = driver.app
    x, y = drawn_at(app, "Belly")
    driver.click((x - 50, y), device=device)
    app.step(0.5)
    assert open_cards(app) == ["Belly card"]
    assert find(app, "body").morph_weights[0] > 0.9
    upright = drawn_at(app, "Head")
    driver.click("Bow row", device=device)
    app.step(0.7)
    assert drawn_at(app, "Head")[1] > upright[1] + 40
    assert find(app, "body").morph_weights == (0,), "the bow took over from the puff"
    driver.click(drawn_at(app, "Head"), device=device)
    assert [event.target.name for event in driver.events if event.type == "click"][-1] == "Head hotspot"
    assert open_cards(app) == ["Head card"]
    driver.click((20, 20), device=device)
    assert open_cards(app) == []


@by_mouse_and_finger
def test_swipes_turn_pages_and_scroll_lists_and_choose_nothing(driver, device):
    app, coat = driver.app, find(driver.app, "body").material
    coral = coat.color
    driver.drag("Bow row", by=(-200, 0), device=device, steps=3)
    app.step(1)
    driver.drag("Moss row", by=(0, -250), device=device, steps=3)
    app.step(1)
    assert find(app, "pager").offset == kiosk.WIDTH
    assert (find(app, "Moves list").offset, coat.color) == (0, coral)
    driver.click("Snow row", device=device)  # the last, which was out of sight
    driver.click("Notes", device=device)
    app.step(1)
    driver.click("Foot row", device=device)
    assert coat.color == pytest.approx(pf.Material(kiosk.COATS["Snow"]).color)
    assert open_cards(app) == ["Foot card"]


def test_it_resets_once_nobody_has_touched_it_for_a_while(driver):
    app = driver.app

    def state():
        offsets = [find(app, name).offset for name in ("pager", "Coats list")]
        return np.hstack([*offsets, find(app, "body").material.color, app.scene.camera.matrix.ravel()])

    fresh = state()
    driver.tap("Coats")
    app.step(1)
    driver.tap("Moss row")
    driver.drag("Moss row", by=(0, -100), device="touch", steps=2)
    driver.drag((50, 300), by=(150, 30), device="touch", steps=2)
    app.step(kiosk.IDLE - 1)
    driver.click("Foot hotspot")
    driver.hover(np.add(drawn_at(app, "Head"), (45, 0)).tolist())  # the head sways in and out under the resting mouse
    used = state()
    for _ in range(kiosk.IDLE - 1):
        app.step(1)
    assert (state() == used).all()
    assert (state() != fresh)[:5].all()
    assert open_cards(app) == ["Foot card"]
    for _ in range(3):
        app.step(1)
    assert state() == pytest.approx(fresh)
    assert open_cards(app) == []


def test_in_a_tall_window_the_panel_goes_below_and_keeps_its_page(driver):
    app = driver.app
    driver.tap("Notes")
    app.step(1)
    app.size = (400, 800)
    app.step()
    assert driver.locate("Head row")[1] > drawn_at(app, "Foot")[1]
    driver.tap("Head row")
    assert open_cards(app) == ["Head card"]
