"""The editor, worked by the driver. Its recorded log is in test_every_demo.py."""

import math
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
    return [
        node.name for node in app.views[1].scene.walk() if isinstance(node, pf.Mesh) and node.material.color == gold
    ]


def said(app, line):
    return app.views[2].scene.find(line).text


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


def test_the_base_plate_is_selected_named_and_measured_and_hides_the_gears_from_below(start):
    driver, find = start()
    app = driver.app
    driver.click("measure")
    for x in (-4, 4):
        driver.click(tuple(np.add(app.project((x, 0, 2.4)), (0, -4))))
    assert (find("distance").text, said(app, "status")) == ("8", "8 from a corner to a corner")
    driver.click("measure")
    app.scene.camera.frame(find("Base plate"), (0, -1, 0.2))
    driver.click(app.project(find("Sun gear").local_to_world((0.4, 0.3, 0))))
    assert (outlined(app), said(app, "status")) == (["Base plate"], "Base plate")


def test_each_tool_has_a_key_and_other_programs_shortcuts_do_nothing(start):
    driver, _ = start()
    for key in ("Control+S", "Meta+S", "Control+R", "Alt+E", "Meta+M"):
        driver.press(key)
        assert lit(driver.app) == ["translate"]
    for key, on in {"e": ["rotate"], "R": ["scale"], "s": ["scale", "section"], "m": ["section", "measure"]}.items():
        driver.press(key)
        assert lit(driver.app) == on


def test_the_usual_keys_undo_and_redo_and_a_cancelled_drag_is_not_in_the_history(start):
    driver, find = start()
    driver.click("Crank")
    crank = find("Crank")
    home = crank.translation
    driver.drag("y", by=(0, -40), steps=2)
    lifted = crank.translation
    driver.down("x")
    driver.move(by=(40, 0), steps=2)
    driver.press("Escape")
    driver.up()
    for undo, redo in (("Control+Z", "Control+Shift+Z"), ("Meta+Z", "Meta+Shift+Z"), ("Control+Z", "Control+Y")):
        driver.press(undo)
        assert crank.translation == home
        driver.press(redo)
        assert crank.translation == lifted != home
    driver.press("Control+Z")
    driver.drag("x", by=(40, 0), steps=2)
    driver.press("Control+Y")
    assert crank.translation[1] == home[1], "a new edit leaves nothing to redo"


@pytest.mark.parametrize(("tool", "device"), [("scale", "touch"), ("rotate", "mouse"), ("measure", "mouse")])
def test_the_cut_slides_whatever_the_tool_and_what_it_cuts_away_is_not_hit(start, tool, device):
    driver, _ = start()
    app, pinion = driver.app, driver.locate("Pinion")
    driver.click(tool, device=device)
    driver.click("section", device=device)
    assert app.pick(*pinion) is None
    driver.drag("knob", by=(-40, 120), device=device, steps=3)
    assert app.pick(*pinion).node.name == "Pinion"
    driver.click("undo", device=device)
    assert app.pick(*pinion) is None
    driver.click("section", device=device)
    assert app.pick(*pinion).node.name == "Pinion"


def test_the_selected_cut_turns_and_is_not_scaled_and_its_knob_follows_the_pointer(start):
    driver, find = start()
    for name in ("section", "scale", "knob"):
        driver.click(name)
    assert (lit(driver.app), said(driver.app, "status")) == (["translate", "section"], "The cut")
    driver.click("rotate")
    driver.drag("y", by=(40, 0), steps=3)

    cut = find("cut")
    before, goal = cut.translation, cut.local_to_world((0, 0, 0.8))
    knob = np.array(find("knob").parent.translation)
    here, there = driver.app.project(cut.local_to_world([knob, knob + np.array((0, 0, 0.8))]))
    driver.down(tuple(here))
    driver.move(tuple(there), steps=3)
    assert cut.translation == pytest.approx(goal, abs=0.03)
    (plane,) = (plane for node in driver.app.scene.walk() for plane in node.clip_planes)
    assert abs(plane[0]) > 0.1
    assert cut.local_to_world(find("rim").positions[:, 0]) @ plane[:3] + plane[3] == pytest.approx(0, abs=1e-5)
    driver.press("Escape")
    driver.up()
    assert cut.translation == pytest.approx(before)
    driver.press("Control+Z")
    assert cut.rotation == pytest.approx((0, 0, 0, 1)), "the cancelled slide left nothing to undo"


@pytest.mark.parametrize(("device", "way_out"), [("mouse", "measure"), ("touch", "rotate")])
def test_the_ruler_prompts_joins_two_snapped_points_and_goes_with_its_tool(start, device, way_out):
    driver, find = start()
    app = driver.app
    before = app.snapshot()[100:-100]
    driver.click("measure", device=device)
    assert "measure from" in said(app, "hint")
    points = []
    for name, prompt in (("Crank", "measure to"), ("Bolt 1", "again"), ("Bolt 2", "measure to"), ("Bolt 3", "again")):
        driver.click(name, device=device)
        assert prompt in said(app, "hint")
        points.append(app.snap(*[event.position for event in driver.events if event.type == "click"][-1]).point)
    assert find("ends").positions == pytest.approx(np.array(points[2:]), abs=1e-5)
    assert float(find("distance").text) == pytest.approx(math.dist(*points[2:]), abs=1e-3)
    assert outlined(app) == []
    driver.click(way_out, device=device)
    app.step(1)
    assert (app.snapshot()[100:-100] == before).all()


def test_a_model_that_has_been_panned_out_of_sight_can_be_brought_back(start):
    driver, _ = start()
    camera = driver.app.scene.camera
    home = camera.matrix
    driver.drag((20, 300), by=(900, 0), button="right", steps=2)
    assert driver.app.project((0, 0, 0))[0] > 960
    driver.click("reset view")
    assert camera.matrix == pytest.approx(home)


def test_the_model_is_framed_afresh_in_a_new_window_until_the_user_has_chosen_a_view(start):
    driver, find = start()
    driver.resize((390, 844))
    corners = driver.app.project([(x, 0, z) for x in (-4, 4) for z in (-2.4, 2.4)])
    assert ((corners > 0) & (corners < (390, 844))).all()
    assert np.ptp(corners[:, 1]) > 400
    driver.drag(find("Base plate"), by=(30, 0), steps=2)
    eye = driver.app.scene.camera.translation
    driver.resize((844, 390))
    assert driver.app.scene.camera.translation == eye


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
