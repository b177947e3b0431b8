"""The viewer on models other than its own. Its jobs and its log are in test_every_demo.py."""

import math

import numpy as np
import pytest

import pickframe as pf
from pickframe.testing import Driver, audit
from pickframe_demos.viewer import view


@pytest.fixture
def start(make_app):
    def start(model, size=(390, 844)):
        app = make_app(pf.Scene(), size=size, draw=False)
        view(app, model)
        return Driver(app), app.views[2].scene.find("status")

    return start


def slider(*names):
    """A box with an animation of each name, in which it moves along X at the speed of the animation's number."""
    box = pf.Mesh(pf.box(), name="box")
    tracks = (pf.Track(box, "translation", (0, 100), [(0, 0, 0), (n, 0, 0)]) for n in range(1, len(names) + 1))
    box.animations = [pf.Animation([track], name) for track, name in zip(tracks, names, strict=True)]
    return box


def speed(app, box):
    before = box.translation[0]
    app.step(0.1)
    return round((box.translation[0] - before) * 1000)


@pytest.mark.parametrize(("count", "extra"), [(0, []), (1, ["pause"]), (3, ["pause", "animations"])])
def test_it_has_only_the_buttons_that_the_model_needs(start, count, extra):
    driver, _ = start(slider(*[None] * count))
    shown = [node.name for node in driver.app.views[1].scene.children if node.name and node.visible]
    assert shown == ["ids", "reset", "measure", *extra]


def test_an_animation_goes_on_from_where_it_was_paused(start):
    driver, _ = start(box := slider("walk"))
    driver.app.step(50)
    driver.tap("pause")
    assert speed(driver.app, box) == 0
    driver.tap("pause")
    assert speed(driver.app, box) == 1
    assert box.translation[0] == pytest.approx(0.5, abs=0.02)


def test_a_resumed_animation_still_loops_and_can_be_paused_again(start):
    driver, _ = start(box := slider("walk"))
    for _ in range(3):
        driver.app.step(40)
        driver.app.step(20)
        place = box.translation[0]
        driver.tap("pause")
        driver.app.step(7)
        driver.tap("pause")
        assert box.translation[0] == pytest.approx(place, abs=0.02)
        assert speed(driver.app, box) == 1


@pytest.mark.parametrize("pauses", [0, 1, 2])
def test_what_only_the_last_animation_moved_fades_back_to_rest(start, pauses):
    box = slider("walk")
    box.animations = [*box.animations, pf.Animation([pf.Track(box, "scale", (0, 100), [(2, 2, 2)] * 2)])]
    driver, _ = start(box)
    driver.app.step(50)
    for _ in range(pauses):
        driver.tap("pause")
    driver.press(" ")
    driver.app.step(0.1)
    assert 0.1 < box.translation[0] < 0.4
    assert 1.2 < box.scale[0] < 1.8
    driver.app.step(100)
    driver.app.step(1)
    assert (box.translation, box.scale) == ((0, 0, 0), (2, 2, 2))


@pytest.mark.slow
@pytest.mark.parametrize("size", [(390, 844), (844, 390)])
def test_a_finger_chooses_among_forty_animations_with_any_names(start, size):
    driver, status = start(box := slider("{walk}\n" + "long " * 500 + "end", *[None] * 39), size)
    assert status.text.startswith("{walk} long")
    assert status.text.endswith("long end")
    assert len(status.text) < 100
    driver.tap("animations")
    assert audit(driver.app) == []
    menu = driver.app.views[1].scene.find("menu")
    x, y, _ = np.add(menu.translation, (100, menu.size[1] - 10, 0))
    for _ in range(10):
        driver.drag((x, y), by=(0, -220), device="touch", steps=2)
    driver.tap("row 40")
    driver.app.step(0.3)  # the fade
    assert (status.text, speed(driver.app, box), menu.visible) == ("Animation 40", 40, False)


@pytest.mark.parametrize("size", [1e-5, 1e6])
@pytest.mark.parametrize("kind", ["mesh", "cloud"])
def test_the_ruler_snaps_and_reads_at_any_scale(start, kind, size):
    corners = pf.box().positions
    model = pf.Mesh(pf.box(), scale=size) if kind == "mesh" else pf.Points(corners, scale=size)
    driver, status = start(model)
    driver.tap("measure")
    for x in (-0.5, 0.5):
        driver.tap(tuple(np.add(driver.app.project(np.multiply((x, 0.5, 0.5), size)), 4)))
    assert status.text == f"{'0.00001' if size < 1 else '1000000'} from a corner to a corner"


def test_a_skin_holds_still_to_be_measured_in_its_pose(start):
    model = pf.Node()
    joint = model.add(pf.Node())
    count = len(pf.box().positions)
    model.add(pf.DeformedMesh(pf.box(), skin=pf.Skin([joint], [[0]] * count, [[1]] * count)))
    model.animations = [pf.Animation([pf.Track(joint, "scale", (0, 10), [(1, 1, 1), (0.1, 0.1, 0.1)])])]
    driver, status = start(model)
    driver.app.step(5)
    driver.tap("measure")
    for x in (-0.5, 0.5):
        driver.tap(tuple(np.add(driver.app.project(joint.local_to_world((x, 0.5, 0.5))), 3)))
    assert float(status.text.split()[0]) == pytest.approx(joint.scale[0], abs=1e-3)
    assert joint.scale[0] < 0.6


def test_a_double_tap_flies_towards_one_point_of_a_cloud_and_reset_comes_back(start):
    driver, status = start(pf.Points([(-1, 0, 0), (1, 0, 0)], name="scan"))
    app, camera = driver.app, driver.app.scene.camera
    home = camera.matrix
    driver.double_click(app.project((1, 0, 0)), device="touch")
    app.step(1)
    assert status.text == "scan, point 1"
    assert app.project((1, 0, 0)) == pytest.approx((195, 422), abs=5)
    assert math.dist(camera.translation, (1, 0, 0)) < 0.7 * math.dist(home[:3, 3], (1, 0, 0))
    driver.double_click(app.project((1, 0, 0)), device="touch")
    driver.tap("reset")  # in mid-flight
    app.step(1)
    assert camera.matrix == pytest.approx(home)
    assert app.scene.attached(pf.OrbitControls)[0].target == pytest.approx((0, 0, 0))
