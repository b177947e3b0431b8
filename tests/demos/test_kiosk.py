"""The kiosk, worked by the driver. Its recorded log is in test_every_demo.py."""

import numpy as np
import pytest

import pickframe as pf
from pickframe.testing import Driver
from pickframe_demos import kiosk
from pickframe_demos._creature import NOTES

by_mouse_and_finger = pytest.mark.parametrize("device", ["mouse", "touch"])


@pytest.fixture
def driver(make_app):
    app = make_app(pf.Scene(), size=(960, 600), draw=False)
    kiosk.build(app)
    app.step()
    return Driver(app)


def find(app, name):
    return next(node for view in app.views if (node := view.scene.find(name)))


def drawn_at(app, joint):
    return app.project(find(app, joint).local_to_world((0, 0, 0)))


def card_title(app):
    return find(app, "card title").text if find(app, "card").visible else None


@by_mouse_and_finger
def test_the_skin_answers_by_its_joint_and_a_hotspot_follows_its_own(driver, device):
    app = driver.app
    x, y = drawn_at(app, "Belly")
    driver.click((x - 50, y), device=device)
    app.step(0.5)
    assert card_title(app) == "Belly"
    assert find(app, "body").morph_weights[0] > 0.9
    upright = drawn_at(app, "Head")
    driver.click("Bow row", device=device)
    app.step(0.7)
    assert drawn_at(app, "Head")[1] > upright[1] + 40
    assert find(app, "body").morph_weights == (0,), "the bow took over from the puff"
    driver.click(drawn_at(app, "Head"), device=device)
    assert [event.target.name for event in driver.events if event.type == "click"][-1] == "Head hotspot"
    assert card_title(app) == "Head"
    driver.click((20, 20), device=device)
    assert card_title(app) is None


@pytest.mark.parametrize(("size", "device"), [((960, 600), "mouse"), ((390, 844), "touch"), ((844, 390), "touch")])
def test_an_eye_and_a_hotspot_each_open_their_card_and_set_off_a_move(driver, size, device):
    app = driver.app
    app.size = size
    app.step()
    driver.click(drawn_at(app, "left pupil"), device=device)
    app.step(0.5)
    assert card_title(app) == "Eyes"
    assert find(app, "Head").rotation[1] > 0.2, "it looks round"
    driver.click(drawn_at(app, "Belly"), device=device)
    app.step(0.5)
    assert [event.target.name for event in driver.events if event.type == "click"] == ["left pupil", "Belly hotspot"]
    assert card_title(app) == "Belly"
    assert find(app, "body").morph_weights[0] > 0.9


@pytest.mark.parametrize("size", [(320, 568), (844, 390)])
def test_a_card_holds_still_and_is_whole_during_a_dance(driver, size):
    app = driver.app
    driver.tap("Neck hotspot")
    driver.tap("Dance row")
    app.size = size
    app.step(0.4)
    left, top, right, bottom = np.round(find(app, "card").bounds)[:, :2].astype(int).ravel()
    stage_width, stage_height = kiosk.stage_rect(*size)[2:]
    assert 0 <= left < right <= stage_width
    assert drawn_at(app, "Foot")[1] < top < bottom <= stage_height
    assert find(app, "card words").text == NOTES["Neck"].text
    assert find(app, "card words").extent[1] < bottom - top

    inside = np.s_[top + 1 : bottom - 1, left + 1 : right - 1]
    before, head = app.snapshot()[inside], drawn_at(app, "Head")
    app.step(0.5)
    assert abs(drawn_at(app, "Head")[0] - head[0]) > 20
    assert before[..., 0].min() < 80 < 220 < np.median(before[..., 0]), "dark letters show on the paper"
    assert np.array_equal(app.snapshot()[inside], before)


@by_mouse_and_finger
def test_swipes_turn_pages_and_scroll_lists_and_choose_nothing(driver, device):
    app, coat = driver.app, find(driver.app, "body").material
    coral = coat.color
    driver.drag("Bow row", by=(-200, 0), device=device, steps=3)
    app.step(1)
    driver.drag("Moss row", by=(0, -250), device=device, steps=3)
    app.step(1)
    assert find(app, "pager").offset == find(app, "pager").size[0]
    assert (find(app, "Moves list").offset, coat.color) == (0, coral)
    driver.click("Snow row", device=device)  # the last, which was out of sight
    driver.click("Notes", device=device)
    app.step(1)
    driver.click("Foot row", device=device)
    assert coat.color == pytest.approx(pf.Material(kiosk.COATS["Snow"]).color)
    assert card_title(app) == "Foot"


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
    app.step(kiosk.IDLE_SECONDS - 1)
    driver.click("Foot hotspot")
    driver.hover(np.add(drawn_at(app, "Head"), (45, 0)).tolist())  # the head sways in and out under the resting mouse
    used = state()
    for _ in range(kiosk.IDLE_SECONDS - 1):
        app.step(1)
    assert (state() == used).all()
    assert (state() != fresh)[:5].all()
    assert card_title(app) == "Foot"
    for _ in range(3):
        app.step(1)
    assert state() == pytest.approx(fresh)
    assert card_title(app) is None


def test_the_reset_does_not_fly_the_camera_through_the_creature(driver):
    app, camera = driver.app, driver.app.scene.camera
    driver.drag((20, 300), by=(580, 0), device="touch", steps=2)
    assert camera.translation[2] < -5, "the visitor has walked round to its back"
    app.step(kiosk.IDLE_SECONDS - 1)
    for _ in range(12):
        app.step(0.25)
        assert np.linalg.norm(camera.translation) == pytest.approx(np.linalg.norm(kiosk.CAMERA_HOME))
    assert camera.translation == pytest.approx(kiosk.CAMERA_HOME)


def test_in_a_tall_window_the_panel_goes_below_and_keeps_its_page(driver):
    app = driver.app
    driver.tap("Notes")
    app.step(1)
    app.size = (400, 800)
    app.step()
    assert driver.locate("Head row")[1] > drawn_at(app, "Foot")[1]
    driver.tap("Head row")
    assert card_title(app) == "Head"
