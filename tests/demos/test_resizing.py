"""The demos that lay themselves out afresh when the window changes."""

import numpy as np
import pytest

import pickframe as pf
from demo_uses import build_of
from demo_uses.billboards import assert_aimed_at
from demo_uses.flag import golden_leaves, leaves_in_the_middle
from pickframe.testing import Driver
from support.hand import place

WIDE, UPRIGHT, PHONE = (1280, 720), (768, 1024), (390, 844)


@pytest.fixture
def drive(make_app):
    def start(name, size):
        app = make_app(pf.Scene(), size=size, draw=False)
        build_of(name)(app)
        return Driver(app)

    return start


@pytest.mark.parametrize("size", [PHONE, UPRIGHT])
def test_in_an_upright_window_the_shapes_stand_in_two_rows_and_are_large(drive, size):
    driver = drive("shapes", WIDE)
    driver.resize(size)
    app = driver.app
    box, sphere, cylinder, cone = (app.project(place(app, name)) for name in ("box", "sphere", "cylinder", "cone"))
    assert box[1] == pytest.approx(sphere[1])
    assert cylinder[1] == pytest.approx(cone[1])
    assert cylinder[1] - box[1] > size[1] / 5
    assert sphere[0] - box[0] > size[0] / 4


@pytest.mark.slow
def test_the_photo_table_is_the_whole_window_after_each_resize(drive):
    driver = drive("photos", WIDE)
    app, moon = driver.app, driver.app.scene.find("photo 7")
    for size in (UPRIGHT, (2000, 500), PHONE):
        driver.resize(size)
        places = app.project([photo.translation for photo in app.scene.children if isinstance(photo, pf.Mesh)])
        assert ((places > 0) & (places < size)).all(), "no photo is left outside"
        for corner in ((1, 1), (size[0] - 1, size[1] - 1)):
            driver.drag(app.project(moon.translation), corner, device="touch")
            assert app.project(moon.translation) == pytest.approx(corner, abs=0.07 * min(size))


@pytest.mark.slow
def test_photos_come_back_to_their_places_from_a_window_of_any_shape(drive):
    driver = drive("photos", WIDE)
    driver.drag("photo 1", by=(200, 100))
    before = np.array([node.translation for node in driver.app.scene.children])
    for size in (PHONE, (1, 1), (3, 900), WIDE):
        driver.resize(size)
    assert np.array([node.translation for node in driver.app.scene.children]) == pytest.approx(before)


@pytest.mark.slow
def test_a_held_leaf_stays_under_its_finger_and_the_others_fill_the_new_window(drive):
    driver = drive("flag", WIDE)
    app, leaves = driver.app, driver.app.scene.find("leaves")
    leaf = leaves_in_the_middle(app)[0]
    driver.down(driver.locate(leaves, instance=leaf), device="touch")
    driver.resize(PHONE)
    driver.move((200, 600), device="touch")
    driver.wait(0.1)
    assert golden_leaves(app) == {leaf}
    assert leaf in app.select([(198, 598), (202, 602)], through=True)[leaves]
    for top in (0, 211, 422, 633):
        assert len(app.select([(0, top), (390, top + 211)])[leaves]) >= 6


@pytest.mark.slow
def test_the_telescope_keeps_its_aim_and_only_a_new_layout_moves_the_camera(drive):
    driver = drive("billboards", WIDE)
    camera = driver.app.scene.camera
    driver.click("rotate_about_up")
    driver.drag("island", by=(100, 0))
    eye = camera.translation
    driver.resize((1000, 700))
    assert camera.translation == eye
    driver.resize(PHONE)
    assert camera.translation[0] == 0
    assert_aimed_at(driver.app, "rotate_about_up")
