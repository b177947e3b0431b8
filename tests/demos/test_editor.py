"""The editor, worked by the driver. Its recorded log is in test_every_demo.py."""

from pathlib import Path

import numpy as np
import pytest

import pickframe as pf
from pickframe.testing import Driver
from pickframe_demos import editor

MODELS = Path(__file__).parents[3] / "shared" / "data" / "gltf"
needs_models = pytest.mark.skipif(not MODELS.is_dir(), reason="the Khronos models are not in ../shared/data/gltf")
by_mouse_and_finger = pytest.mark.parametrize("device", ["mouse", "touch"])


@pytest.fixture
def start(make_app):
    def start(*path):
        app = make_app(pf.Scene(), size=(960, 600), draw=False)
        editor.build(app, *path)
        return Driver(app), app.scene.find

    return start


def outlined(app):
    return [node.name for node in app.scene.walk() if node.outline]


def lit(app):
    gold = pf.Material(editor.GOLD).color
    return [node.name for node in app.views[1].scene.walk() if isinstance(node, pf.Label) and node.background == gold]


@by_mouse_and_finger
def test_a_part_is_selected_changed_in_each_mode_and_put_back_step_by_step(start, device):
    driver, find = start()
    driver.click("Pinion", device=device)
    driver.click("Crank", device=device)
    assert outlined(driver.app) == ["Crank"]
    crank, eye, before = find("Crank"), driver.app.scene.camera.translation, []
    for mode, field in (("translate", "translation"), ("rotate", "rotation"), ("scale", "scale")):
        before.append((crank.matrix, was := getattr(crank, field)))
        driver.click(mode, device=device)
        driver.drag("x", by=(40, 30), device=device, steps=3)
        assert lit(driver.app) == [mode]
        assert getattr(crank, field) != pytest.approx(was, abs=0.01)
    assert driver.app.scene.camera.translation == eye
    for matrix, _ in (*reversed(before), before[0]):  # the last finds nothing to undo
        driver.click("undo", device=device)
        assert crank.matrix == pytest.approx(matrix)
    driver.click((20, 300), device=device)
    assert (outlined(driver.app), find("x")) == ([], None)


def test_each_button_has_a_key_and_a_cancelled_drag_is_not_in_the_history(start):
    driver, find = start()
    driver.click("Crank")
    home = find("Crank").translation
    driver.drag("y", by=(0, -40), steps=2)
    driver.down("x")
    driver.move(by=(40, 0), steps=2)
    driver.press("Escape")
    driver.up()
    driver.press("Control+Z")
    assert find("Crank").translation == home
    for key, on in {"e": ["rotate"], "R": ["scale"], "m": ["measure"], "s": ["scale", "section"]}.items():
        driver.press(key)
        assert lit(driver.app) == on


@by_mouse_and_finger
def test_what_the_section_cuts_away_is_not_hit_and_the_cut_follows_its_gizmo(start, device):
    driver, find = start()
    app, pinion = driver.app, driver.locate("Pinion")
    driver.click("section", device=device)
    assert app.pick(*pinion) is None
    driver.drag("z", by=(-90, 100), device=device, steps=3)
    assert app.pick(*pinion).node.name == "Pinion"
    driver.click("Ring gear", device=device)
    assert outlined(app) == ["Ring gear"], "a click goes through the pane"
    driver.click("undo", device=device)
    assert app.pick(*pinion) is None
    driver.click("plane", device=device)
    driver.click("rotate", device=device)
    driver.drag("y", by=(40, 0), device=device, steps=3)
    (plane,) = (plane for node in app.scene.walk() for plane in node.clip_planes)
    corners = find("plane").local_to_world(find("plane").positions[:, 0])
    assert abs(plane[0]) > 0.1
    assert corners @ plane[:3] + plane[3] == pytest.approx(0, abs=1e-5)
    driver.click("section", device=device)
    assert app.pick(*pinion).node.name == "Pinion"


@by_mouse_and_finger
def test_the_ruler_joins_two_snapped_points_and_follows_their_parts(start, device):
    driver, find = start()
    driver.click("measure", device=device)
    points = []
    for name in ("Crank", "Bolt 1", "Bolt 2", "Bolt 3"):  # the third starts afresh
        driver.click(name, device=device)
        hit = driver.app.snap(*[event.position for event in driver.events if event.type == "click"][-1])
        assert hit.feature or name == "Crank", "a bolt's head is small enough for an edge to be near"
        points.append(hit.point)
    assert find("ends").positions == pytest.approx(np.array(points[2:]), abs=1e-5)
    assert float(find("distance").text) == pytest.approx(4, abs=0.4), "the bolts stand 4 apart"
    assert outlined(driver.app) == []
    driver.click("translate", device=device)
    driver.click("Bolt 2", device=device)
    driver.drag("y", by=(0, -200), device=device, steps=3)
    moved = np.add(points[2], (0, find("Bolt 2").translation[1], 0))
    assert moved[1] > 1
    assert float(find("distance").text) == pytest.approx(np.linalg.norm(moved - points[3]), abs=1e-3)


def test_the_toolbar_follows_a_resize(start):
    driver, _ = start()
    for size in ((300, 500), (1200, 400)):
        driver.app.size = size
        driver.app.step()
        (first, _), (last, _) = driver.locate("translate"), driver.locate("undo")
        assert (first + last) / 2 == pytest.approx(size[0] / 2, abs=3)


@needs_models
def test_a_part_of_several_materials_is_selected_as_one(start):
    driver, find = start(MODELS / "Sundial" / "Sundial.glb")
    driver.click(next(child for child in find("SundialBase").children if not child.name))
    assert outlined(driver.app) == ["SundialBase"]


@needs_models
def test_a_skinned_model_moves_as_a_whole(start):
    driver, find = start(MODELS / "Fox" / "Fox.glb")
    low = find("fox").bounds[0][1]
    driver.click("fox")
    driver.drag("y", by=(0, -60), steps=2)
    assert find("fox").bounds[0][1] > low + 10
