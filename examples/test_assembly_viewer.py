"""Tests of the assembly viewer, from a recorded log and by the driver: `pytest test_assembly_viewer.py`."""

from importlib import resources

import pytest

import pickframe as pf
from pickframe_demos.assembly import GOLD, build

LOG = resources.files("pickframe_demos") / "logs" / "assembly.jsonl"


def selected(app):
    gold = pf.Material(GOLD).color
    return {node.name for node in app.scene.walk() if isinstance(node, pf.Mesh) and node.material.color == gold}


def test_the_recorded_user_slides_the_pinion_orbits_and_lassos_the_wheel(pickframe_app):
    app = pickframe_app(build)
    pinion, camera = app.scene.find("Pinion"), app.scene.camera
    (x, y, _), eye = pinion.translation, camera.translation
    app.replay(LOG, check=True)
    assert pinion.translation[0] > x + 1
    assert pinion.translation[1] == pytest.approx(y), "it stayed on its plane"
    assert camera.translation[0] < eye[0] - 1
    assert selected(app) == {"Output wheel", "Output wheel shaft"}


def test_shift_adds_a_part_and_a_click_on_nothing_clears(pickframe_driver):
    driver = pickframe_driver(build)
    driver.click("Crank")
    driver.click("Bolt 2", modifiers="shift")
    assert selected(driver.app) == {"Crank", "Bolt 2"}
    driver.click((20, 300))
    assert selected(driver.app) == set()


def test_a_lasso_keeps_the_camera_still_and_then_hands_it_back(pickframe_driver):
    driver = pickframe_driver(build)
    camera, (x, y) = driver.app.scene.camera, driver.locate("Bolt 1")
    eye = camera.translation
    driver.tap("lasso")
    driver.drag((x - 20, y - 20), (x - 20, y + 20), via=[(x + 20, y - 20), (x + 20, y + 20)], device="touch")
    assert (selected(driver.app), camera.translation) == ({"Bolt 1"}, eye)
    driver.wheel((20, 300))
    assert camera.translation != eye
